// Recognises OpenCL C's functions by their mangled names.

#include "frontend/clang/call.h"

#include <llvm/Demangle/Demangle.h>

#include "support/error.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;

// Returns the function's name and, if the symbol is mangled, its parameters' types.
std::pair<std::string, std::vector<std::string>> demangle(llvm::StringRef symbol) {
  const std::string whole = llvm::demangle(symbol);
  const auto [name, rest] = llvm::StringRef(whole).split('(');
  llvm::SmallVector<llvm::StringRef> parameters;
  rest.rtrim(')').split(parameters, ", ", -1, false);
  return {name.str(), {parameters.begin(), parameters.end()}};
}

}  // namespace

const llvm::Value* Call::source(size_t i) const {
  if (i >= size()) fail("'{}' is declared with too few parameters", parts.str());
  return site.getArgOperand(static_cast<unsigned>(i));
}

Operands Call::arguments_from(size_t first) const {
  Operands operands;
  for (size_t i = first; i < size(); ++i) operands.add((*this)[i]);
  return operands;
}

std::optional<uint64_t> Call::constant(size_t i) const {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(source(i));
  return known != nullptr ? std::optional(known->getZExtValue()) : std::nullopt;
}

const spirv::Combiner& Call::combiner(const std::string& name) const {
  if (name == "add") return spirv::combiner_for(choose(0, Op::iadd, Op::iadd, Op::fadd));
  if (name == "mul") return spirv::combiner_for(choose(0, Op::imul, Op::imul, Op::fmul));
  if (name == "min") return spirv::combiner_for(choose(0, Op::smin, Op::umin, Op::fmin));
  if (name == "max") return spirv::combiner_for(choose(0, Op::smax, Op::umax, Op::fmax));
  return spirv::combiner_for(name == "and" ? Op::iand : (name == "or" ? Op::ior : Op::ixor));
}

Id Call::perform(spv::Op op, const Operands& operands) const {
  writer.perform(op, operands);
  return 0;
}

Id Call::boolean_of(size_t i) const {
  return writer.emit(OpINotEqual, boolean(), {(*this)[i], writer.number(type(i), 0)});
}

Id Call::from_boolean(Id boolean) const {
  return emit(OpSelect,
              {boolean, writer.number(result(), result()->isVectorTy() ? -1 : 1), writer.number(result(), 0)});
}

std::optional<Id> write_built_in(Writer& writer, const llvm::CallInst& site) {
  static const auto kBuiltIns = [] {
    std::vector<std::pair<std::regex, decltype(BuiltIn::write)>> all;
    for (const auto family : {group_built_ins, general_built_ins, atomic_built_ins, image_built_ins}) {
      for (const BuiltIn& each : family()) all.emplace_back(std::regex(each.name.begin(), each.name.end()), each.write);
    }
    return all;
  }();
  const llvm::Function& callee = *site.getCalledFunction();
  if (callee.isIntrinsic()) return write_intrinsic({writer, site});
  const auto [name, parameters] = demangle(callee.getName());
  const bool is_mangled = name != callee.getName();
  if (!is_mangled && name != "printf" && !name.starts_with("__")) return std::nullopt;
  Call call{writer, site, parameters};
  for (const auto& [pattern, write] : kBuiltIns) {
    if (std::regex_match(name, call.parts, pattern)) return write(call);
  }
  return write_standard(call, name);
}

}  // namespace lanewise::clang
