// Emits the `trace` instruction, which appends records to the thread's TraceBuffer. A run of lanes whose addresses step
// evenly takes four scalar stores. Other addresses are stored as a vector.

#include "abi/trace.h"

#include <llvm/IR/MDBuilder.h>

#include "abi/arguments.h"
#include "support/bits.h"
#include "target/cpu/memory.h"

namespace lanewise::cpu {
namespace {

using Form = TraceRecord::Form;

// With more runs than this, one record with a vector of addresses is less code, and less for the host to read.
constexpr size_t kMostRuns = 4;
// With longer steps than this, the 32-bit offsets of a run's inactive lanes might wrap around.
constexpr int64_t kLongestStride = 1 << 16;

// Emits the records of one instruction for all the lanes of a gang.
class RecordWriter {
 public:
  RecordWriter(const Emitter& emitter, const Instruction& trace, Code start)
      : gang_(emitter.gang),
        ir_(emitter.gang.ir),
        values_(emitter.values),
        trace_(trace),
        base_(values_[trace.base()]),
        offset_(values_[trace.offset()]),
        first_invocation_(emitter.schedule->first_invocation()),
        start_(start) {}

  // Returns the number of bytes that were written.
  Code write() {
    const size_t runs = std::max(base_.firsts.size(), offset_.firsts.size());
    const auto by_runs = [&] { return write_all(Form::strided, gang_.width / runs); };
    const auto by_lanes = [&] { return write_all(base_.is_uniform() ? Form::offsets : Form::addresses, gang_.width); };
    if (base_.firsts.empty() || offset_.firsts.empty() || runs > kMostRuns || !has_short_stride()) return by_lanes()[0];
    Code holds = gang_.both(base_.holds, offset_.holds);
    return (holds != nullptr ? gang_.either(holds, by_runs, by_lanes) : by_runs())[0];
  }

 private:
  bool has_short_stride() const {
    const auto is_short = [](int64_t stride) { return stride >= -kLongestStride && stride <= kLongestStride; };
    return is_short(base_.stride) && is_short(offset_.stride);
  }

  void put(uint64_t place, Code value) {
    ir_.CreateAlignedStore(value, ir_.CreatePtrAdd(start_, ir_.getInt64(place)), llvm::Align(1));
  }

  Codes write_all(Form form, uint32_t span) {
    const uint32_t lanes = std::min(span, TraceRecord::kMaxLanes);
    uint32_t size = 0;
    for (uint32_t first = 0; first < gang_.width; first += lanes) size += write_one(size, form, first, lanes);
    return {ir_.getInt64(size)};
  }

  void write_addresses(uint32_t place, Form form, uint32_t first, uint32_t lanes) {
    const uint64_t base_place = place + offsetof(TraceRecord, base);
    if (form == Form::strided) {
      put(base_place, address_at(gang_, values_.lane(base_, first), values_.lane(offset_, first), 0));
      return;
    }
    Code offsets = gang_.slice(values_.vector(offset_), first, lanes);
    if (form == Form::offsets) {
      put(base_place, base_.firsts[0]);
      put(place + sizeof(TraceRecord), offsets);
    } else {
      put(place + sizeof(TraceRecord),
          ir_.CreateGEP(ir_.getInt8Ty(), gang_.slice(values_.vector(base_), first, lanes), offsets));
    }
  }

  uint32_t write_one(uint32_t place, Form form, uint32_t first, uint32_t lanes) {
    write_addresses(place, form, first, lanes);
    uint32_t size = TraceRecord::start_of_values(form, lanes);
    for (const Value value : trace_.data()) {
      Code vector = gang_.slice(values_.vector(value), first, lanes);
      put(place + size, vector);
      size += lanes * vector->getType()->getScalarSizeInBits() / 8;
    }
    size = align_up<uint32_t>(size, alignof(TraceRecord));

    const TraceRecord::Shape shape{trace_.attributes.index, static_cast<uint16_t>(size), static_cast<uint8_t>(lanes),
                                   form};
    put(place + offsetof(TraceRecord, shape), ir_.getInt64(std::bit_cast<uint64_t>(shape)));
    Code active = ir_.CreateTrunc(ir_.CreateLShr(gang_.to_bits(gang_.active_lanes()), first), ir_.getIntNTy(lanes));
    put(place + offsetof(TraceRecord, active), ir_.CreateZExt(active, ir_.getInt64Ty()));
    put(place + offsetof(TraceRecord, first_invocation), ir_.CreateAdd(first_invocation_, ir_.getInt32(first)));
    if (form == Form::strided)
      put(place + offsetof(TraceRecord, stride), ir_.getInt32(static_cast<uint32_t>(base_.stride + offset_.stride)));
    return size;
  }

  Gang& gang_;
  llvm::IRBuilder<>& ir_;
  Values& values_;
  const Instruction& trace_;
  Lanes& base_;
  Lanes& offset_;
  Code first_invocation_;
  Code start_;
};

}  // namespace

void emit_trace(const Emitter& emitter, const Instruction& trace) {
  static_assert(offsetof(TraceBuffer, used) == 0);
  Gang& gang = emitter.gang;
  llvm::IRBuilder<>& ir = gang.ir;
  Code buffer = ir.CreateLoad(ir.getPtrTy(),
                              ir.CreatePtrAdd(emitter.schedule->arguments(), ir.getInt64(offsetof(Arguments, trace))));
  Code used = ir.CreateLoad(ir.getInt64Ty(), buffer);
  Code start = ir.CreatePtrAdd(ir.CreatePtrAdd(buffer, used), ir.getInt64(offsetof(TraceBuffer, bytes)));
  used = ir.CreateAdd(used, RecordWriter(emitter, trace, start).write());
  ir.CreateStore(used, buffer);

  llvm::BasicBlock* full = gang.new_block("full");
  llvm::BasicBlock* next = gang.new_block("traced");
  ir.CreateCondBr(ir.CreateICmpULE(used, ir.getInt64(TraceBuffer::kLimit)), next, full,
                  llvm::MDBuilder(ir.getContext()).createLikelyBranchWeights());
  ir.SetInsertPoint(full);
  call_print(emitter, TraceBuffer::kIsFull, buffer);
  ir.CreateBr(next);
  ir.SetInsertPoint(next);
}

}  // namespace lanewise::cpu
