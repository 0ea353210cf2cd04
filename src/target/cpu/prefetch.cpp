// Each gang skips over the other gangs' parts of a buffer, which the processor's prefetcher does not predict. So a load
// prefetches what it will need in a later workgroup: the next one if the load is in a loop, and otherwise one far
// enough ahead to hide the wait.

#include "target/cpu/memory.h"

#include "analysis/joins.h"

namespace lanewise::cpu {
namespace {

constexpr uint32_t kCacheLine = 64;
constexpr uint32_t kMostLines = 4;
constexpr uint32_t kWorkgroupsAheadOfShortOnes = 4;
// A load outside a loop is prefetched only in a function of at most this many instructions. In a longer function, the
// work between loads hides the wait.
constexpr uint32_t kLongestShortFunction = 100;

// Estimates how much an integer grows from one workgroup to the next. A wrong answer costs only time.
class Growth {
 public:
  explicit Growth(const Emitter& emitter)
      : function_(emitter.function), values_(emitter.values), ir_(emitter.gang.ir) {}

  // Returns null if no growth is found.
  Code of(Value value) {
    const Position definition = function_.info(value).definition;
    if (definition == kNowhere || function_.type(value) != Type::i32 || --budget_ < 0) return nullptr;
    const Instruction& it = function_[definition];
    switch (it.op) {
      case Op::workgroup_id: return it.attributes.index == 0 ? ir_.getInt32(1) : nullptr;
      case Op::iadd: return sum(of(it.operands[0]), of(it.operands[1]));
      // The bounds checks limit each index like this, and an index that is in bounds is below the limit.
      case Op::umin: return function_.constant(it.operands[1]) ? of(it.operands[0]) : nullptr;
      case Op::imul:
        return sum(scaled(llvm::Instruction::Mul, it.operands[0], it.operands[1]),
                   scaled(llvm::Instruction::Mul, it.operands[1], it.operands[0]));
      case Op::shl: return scaled(llvm::Instruction::Shl, it.operands[0], it.operands[1]);
      case Op::lshr: return scaled(llvm::Instruction::LShr, it.operands[0], it.operands[1]);
      case Op::loop:
        return function_.info(value).kind == ValueInfo::Kind::parameter ? of(incoming_values(function_, value)[0])
                                                                        : nullptr;
      default: return nullptr;
    }
  }

 private:
  Code sum(Code a, Code b) {
    if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
    return ir_.CreateAdd(a, b);
  }

  Code scaled(llvm::Instruction::BinaryOps op, Value growing, Value factor) {
    const bool may_be_poison = op != llvm::Instruction::Mul && function_.constant(factor).value_or(32) >= 32;
    Code growth = values_[factor].is_uniform() && !may_be_poison ? of(growing) : nullptr;
    return growth != nullptr ? ir_.CreateBinOp(op, growth, values_[factor].firsts[0]) : nullptr;
  }

  const Function& function_;
  Values& values_;
  llvm::IRBuilder<>& ir_;
  int budget_ = 32;
};

}  // namespace

void prefetch_for_next_workgroup(const Emitter& emitter, const Instruction& load) {
  Gang& gang = emitter.gang;
  const Access access = access_of(emitter, load);
  const bool loops = emitter.function.is_in_loop(load);
  const int64_t bytes = access.offset.stride * gang.width;
  if (load.attributes.space != Space::buffer || gang.plan.gangs == 1 || !access.base.is_uniform() ||
      access.offset.firsts.size() != 1 || bytes <= 0 || bytes > int64_t{kMostLines} * kCacheLine ||
      (!loops && emitter.function.size() > kLongestShortFunction)) {
    return;
  }
  Code growth = Growth(emitter).of(load.offset());
  if (growth == nullptr) return;
  llvm::IRBuilder<>& ir = gang.ir;
  Code offset =
      ir.CreateAdd(access.offset.firsts[0], ir.CreateMul(growth, ir.getInt32(loops ? 1 : kWorkgroupsAheadOfShortOnes)));
  for (uint32_t line = 0; line < bytes; line += kCacheLine) {
    Code address = address_at(gang, access.base.firsts[0], offset, access.displacement + line);
    // The operands ask for a read of data, into the second-level cache.
    ir.CreateIntrinsic(llvm::Intrinsic::prefetch, {ir.getPtrTy()},
                       {address, ir.getInt32(0), ir.getInt32(2), ir.getInt32(1)});
  }
}

}  // namespace lanewise::cpu
