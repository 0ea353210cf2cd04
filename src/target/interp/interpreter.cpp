#include "target/interp/interpreter.h"

#include <algorithm>
#include <cstring>
#include <list>

#include "ir/constants.h"
#include "target/interp/subgroup.h"

namespace lanewise {
namespace {

class InterpretedKernel final : public Kernel {
 public:
  InterpretedKernel(Module module, VariableLayout layout, uint32_t subgroup_size)
      : Kernel(module.interface, {.scratch_size = layout.size(Space::shared), .polls = true}),
        module_(std::move(module)),
        layout_(std::move(layout)),
        constants_(layout_.size(Space::constant)),
        subgroup_size_(subgroup_size) {
    const Constants initial(module_, layout_);
    std::ranges::copy(initial.bytes, constants_.data());
    for (const uint32_t place : initial.relocations) {
      Bits distance = 0;
      std::memcpy(&distance, &initial.bytes[place], sizeof(distance));
      const Bits address = std::bit_cast<Bits>(constants_.data()) + distance;
      std::memcpy(constants_.data() + place, &address, sizeof(address));
    }
  }

 protected:
  void run_row(const Arguments& arguments, std::byte* scratch, const Row& row) const override {
    for (uint32_t x = row.x_begin; x < row.x_end; ++x) {
      run_workgroup({module_, layout_, arguments, constants_.data(), scratch, {x, row.y, row.z}, subgroup_size_});
    }
  }

 private:
  // Subgroups take turns. A barrier opens when every unfinished subgroup has reached one.
  void run_workgroup(const interp::Workgroup& workgroup) const {
    std::list<interp::Subgroup> running;
    std::list<interp::Subgroup> waiting;
    for (uint32_t id = 0; id * subgroup_size_ < module_.interface.invocations(); ++id)
      running.emplace_back(workgroup, id);
    while (!running.empty()) {
      switch (running.front().run()) {
        case interp::Stop::finished: running.pop_front(); break;
        case interp::Stop::paused: running.splice(running.end(), running, running.begin()); break;
        case interp::Stop::at_barrier: waiting.splice(waiting.end(), running, running.begin()); break;
      }
      if (running.empty()) running.swap(waiting);
    }
  }

  Module module_;
  VariableLayout layout_;
  Pages constants_;
  uint32_t subgroup_size_;
};

class Interpreter final : public Engine {
 public:
  Interpreter() : Engine({.name = "interp", .description = "interpreter"}) {}

  std::unique_ptr<Kernel> make_kernel(Module module, const CompileRequest& request) const override {
    if (request.target.bounds_checks != BoundsChecks::none || module.interface.has_images())
      run_passes(module, {kPreparation, pass::lower_images}, request.target, request.passes);
    VariableLayout layout(module);
    return std::make_unique<InterpretedKernel>(std::move(module), std::move(layout), request.target.subgroup_size);
  }
};

}  // namespace

std::shared_ptr<const Engine> interp::make_engine() { return std::make_shared<Interpreter>(); }

}  // namespace lanewise
