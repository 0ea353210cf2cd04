#pragma once

#include <span>

#include "engine/xe/step.h"

namespace lanewise::xe::sim {

// Code that has been decoded and checked. What is wrong with an instruction is kept in its step.
struct Program {
  Program(std::span<const std::byte> bytes, const Gpu& target, Rules strictness);

  Fault fault(const Step& step, std::string_view cause) const;

  Gpu gpu;
  Rules rules;
  std::vector<std::byte> code;
  std::vector<Step> steps;  // one more than the instructions: the last is a problem
  bool has_barrier = false;
};

}  // namespace lanewise::xe::sim
