#pragma once

#include <span>

#include "target/xe/simulator/step.h"

namespace lanewise::xe::sim {

// Code that has been decoded and checked. An invalid instruction only records its problem in its step.
struct Program {
  Program(std::span<const std::byte> bytes, const Gpu& target, Rules strictness);

  Fault fault(const Step& step, std::string_view cause) const;

  Gpu gpu;
  Rules rules;
  std::vector<std::byte> code;
  std::vector<Step> steps;  // one for each instruction, and a last one that reports running past the end
  bool has_barrier = false;
};

}  // namespace lanewise::xe::sim
