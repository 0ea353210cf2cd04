// Loads, stores and atomics. Their names are regular enough to say what they do:
//
//   global_load_sbyte_d16_hi    buffer_atomic_umin_x2    ds_write2st64_b64    ds_max_rtn_f32

#include <algorithm>
#include <map>
#include <vector>

#include "support/text.h"
#include "target/rdna/simulator/addressing.h"
#include "target/rdna/simulator/semantics.h"

namespace lanewise::rdna::sim {
namespace {

// Splits an opcode's mnemonic into the words between its underscores.
class Name {
 public:
  explicit Name(std::string_view text) : words_(split(text, '_')) {}
  std::string_view operator[](size_t index) const { return words_[index]; }
  std::string_view last() const { return words_.back(); }
  bool has(std::string_view word) const { return std::ranges::find(words_, word) != words_.end(); }

 private:
  std::vector<std::string_view> words_;
};

// Returns an empty operation for a name that the simulator does not know.
atomics::AtomicOperation atomic_named(std::string_view name) {
  using namespace atomics;
  static const std::map<std::string_view, AtomicOperation> kAtomics = {
      {"swap", kSwap},
      {"cmpswap", kSwapIf},
      {"add", kAdd},
      {"sub", kSubtract},
      {"and", kAnd},
      {"or", kOr},
      {"xor", kXor},
      {"inc", on_integers([](uint64_t old, uint64_t limit) { return old >= limit ? 0 : old + 1; })},
      {"dec", on_integers([](uint64_t old, uint64_t limit) { return old == 0 || old > limit ? limit : old - 1; })},
      {"umin", kUnsignedMin},
      {"umax", kUnsignedMax},
      {"smin", kSignedMin},
      {"smax", kSignedMax},
      {"fadd", kFloatAdd},
      {"fmin", on_floats([](auto a, auto b) { return extremum(a, b, true, true); })},
      {"fmax", on_floats([](auto a, auto b) { return extremum(a, b, false, true); })},
  };
  const auto found = kAtomics.find(name);
  return found == kAtomics.end() ? AtomicOperation() : found->second;
}

// Returns the atomic operation's name as the vector memory instructions would spell it.
std::string verb_of(const Name& name) {
  std::string verb(name[0] == "ds" ? name[1] : name[2]);
  const char type = name.last()[0];
  if (verb == "wrxchg") return "swap";
  if (verb == "cmpst") return "cmpswap";
  if (verb == "min" || verb == "max") return (type == 'i' ? 's' : type) + verb;
  return verb == "add" && type == 'f' ? "fadd" : verb;
}

MemoryOperation describe_atomic(const Name& name) {
  const std::string verb = verb_of(name);
  const atomics::AtomicOperation atomic = atomic_named(verb);
  if (atomic.update == nullptr) return {};
  const bool is_wide = name.last() == "x2" || name.last().ends_with("64");
  return {.bytes = is_wide ? 8U : 4U, .atomic = atomic, .is_float = verb[0] == 'f'};
}

MemoryOperation describe_move(const Name& name) {
  static const std::map<std::string_view, uint32_t> kSizes = {
      {"byte", 1},     {"ubyte", 1},  {"sbyte", 1},    {"b8", 1},        {"u8", 1},       {"i8", 1},
      {"short", 2},    {"ushort", 2}, {"sshort", 2},   {"b16", 2},       {"u16", 2},      {"i16", 2},
      {"dword", 4},    {"b32", 4},    {"dwordx2", 8},  {"b64", 8},       {"dwordx3", 12}, {"b96", 12},
      {"dwordx4", 16}, {"b128", 16},  {"dwordx8", 32}, {"dwordx16", 64},
  };
  MemoryOperation operation;
  for (const auto& [word, bytes] : kSizes)
    if (name.has(word)) operation.bytes = bytes;
  operation.is_signed = name.has("sbyte") || name.has("sshort") || name.has("i8") || name.has("i16");
  if (name.has("d16")) operation.half = name.has("hi") ? MemoryOperation::Half::high : MemoryOperation::Half::low;
  if (name[1].ends_with("2")) operation.pair_stride = operation.bytes;
  if (name[1].ends_with("2st64")) operation.pair_stride = 64 * operation.bytes;
  return operation;
}

}  // namespace

void add_memory(SemanticsTable& table) {
  const std::map<Format, decltype(Semantics::execute)> executors = {
      {Format::smem, execute_smem}, {Format::ds, execute_ds},         {Format::mubuf, execute_mubuf},
      {Format::flat, execute_flat}, {Format::global, execute_global}, {Format::scratch, execute_scratch},
  };
  table.for_each_name([&](Opcode opcode, std::string_view text) {
    if (!has(opcode, Trait::loads) && !has(opcode, Trait::stores)) return;
    const MemoryOperation operation = is_atomic(opcode) ? describe_atomic(Name(text)) : describe_move(Name(text));
    if (operation.bytes != 0) table[opcode] = {.execute = executors.at(info(opcode).format), .memory = operation};
  });
}

}  // namespace lanewise::rdna::sim
