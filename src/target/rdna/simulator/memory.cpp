// Loads, stores and atomics. Their names are regular enough to say what they do:
//
//   global_load_sbyte_d16_hi    buffer_atomic_umin_x2    ds_write2st64_b64    ds_max_rtn_f32

#include <algorithm>
#include <map>
#include <vector>

#include "target/machine/simulation/floats.h"
#include "target/rdna/simulator/addressing.h"
#include "target/rdna/simulator/semantics.h"

namespace lanewise::rdna::sim {
namespace {

class Name {
 public:
  explicit Name(std::string_view text) {
    for (size_t start = 0; start < text.size(); start += words_.back().size() + 1)
      words_.push_back(text.substr(start, text.find('_', start) - start));
  }
  std::string_view operator[](size_t index) const { return words_[index]; }
  std::string_view last() const { return words_.back(); }
  bool has(std::string_view word) const { return std::ranges::find(words_, word) != words_.end(); }

 private:
  std::vector<std::string_view> words_;
};

struct Update {
  uint64_t old;
  uint64_t data;
  uint64_t expected;
  uint32_t bits;

  bool data_is_lower() const { return sign_extend(data, bits) < sign_extend(old, bits); }

  template <class F>
  uint64_t as_floats(F function) const {
    if (bits == 64) return std::bit_cast<uint64_t>(function(std::bit_cast<double>(old), std::bit_cast<double>(data)));
    return std::bit_cast<uint32_t>(
        function(std::bit_cast<float>(field(old, 0, 32)), std::bit_cast<float>(field(data, 0, 32))));
  }
};

using Atomic = decltype(MemoryOperation::atomic);

template <class F>
Atomic updating(F) {
  return [](uint64_t old, uint64_t data, uint64_t expected, uint32_t bits) {
    return F()(Update{old, data, expected, bits});
  };
}

Atomic atomic_named(std::string_view name) {
  static const std::map<std::string_view, Atomic> kAtomics = {
      {"swap", updating([](Update x) { return x.data; })},
      {"cmpswap", updating([](Update x) { return x.old == x.expected ? x.data : x.old; })},
      {"add", updating([](Update x) { return x.old + x.data; })},
      {"sub", updating([](Update x) { return x.old - x.data; })},
      {"and", updating([](Update x) { return x.old & x.data; })},
      {"or", updating([](Update x) { return x.old | x.data; })},
      {"xor", updating([](Update x) { return x.old ^ x.data; })},
      {"inc", updating([](Update x) { return x.old >= x.data ? 0 : x.old + 1; })},
      {"dec", updating([](Update x) { return x.old == 0 || x.old > x.data ? x.data : x.old - 1; })},
      {"umin", updating([](Update x) { return std::min(x.old, x.data); })},
      {"umax", updating([](Update x) { return std::max(x.old, x.data); })},
      {"smin", updating([](Update x) { return x.data_is_lower() ? x.data : x.old; })},
      {"smax", updating([](Update x) { return x.data_is_lower() ? x.old : x.data; })},
      {"fadd", updating([](Update x) { return x.as_floats(std::plus()); })},
      {"fmin",
       updating([](Update x) { return x.as_floats([](auto a, auto b) { return extremum(a, b, true, true); }); })},
      {"fmax",
       updating([](Update x) { return x.as_floats([](auto a, auto b) { return extremum(a, b, false, true); }); })},
  };
  const auto found = kAtomics.find(name);
  return found == kAtomics.end() ? nullptr : found->second;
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
  const Atomic atomic = atomic_named(verb);
  if (atomic == nullptr) return {};
  const bool is_wide = name.last() == "x2" || name.last().ends_with("64");
  return {.bytes = is_wide ? 8U : 4U, .atomic = atomic, .compares = verb == "cmpswap", .is_float = verb[0] == 'f'};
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
