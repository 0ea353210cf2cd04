// Describes a call of one of OpenCL C's built-in functions. Each family of these functions has a source file with a
// table of BuiltIn entries.
#pragma once

#include <functional>
#include <regex>

#include "frontend/clang/writer.h"
#include "spirv/common/combiners.h"

namespace lanewise::clang {

// Describes one call to an OpenCL C built-in function while it is being written as SPIR-V.
struct Call {
  Writer& writer;
  const llvm::CallInst& site;
  std::vector<std::string> parameters;  // the name of each parameter's type, demangled
  std::smatch parts;                    // the groups that BuiltIn::name matched in the callee's name

  size_t size() const { return site.arg_size(); }
  const llvm::Value* source(size_t i) const;
  Id operator[](size_t i) const { return writer.value(source(i)); }
  Operands arguments_from(size_t first) const;
  llvm::Type* type(size_t i) const { return source(i)->getType(); }
  llvm::Type* result() const { return site.getType(); }
  std::optional<uint64_t> constant(size_t i) const;

  // Returns one of the three values, according to whether argument `i` is, or points to, a signed integer, an unsigned
  // integer or a float.
  template <class T>
  T choose(size_t i, T if_signed, T if_unsigned, T if_float) const {
    const std::string& name = parameters.at(i);
    if (name.starts_with("float") || name.starts_with("double") || name.starts_with("half")) return if_float;
    return name.starts_with("unsigned") ? if_unsigned : if_signed;
  }

  // Finds the instructions for an operation such as `add` or `min`, as OpenCL C names it, on the first argument's type.
  const spirv::Combiner& combiner(const std::string& name) const;

  Id emit(spv::Op op, const Operands& operands) const { return writer.emit(op, result(), operands); }
  // Emits an instruction that has no result, and returns 0.
  Id perform(spv::Op op, const Operands& operands) const;
  llvm::Type* boolean() const { return llvm::Type::getInt1Ty(writer.context); }
  // These convert an `int` argument to a boolean, and a boolean to an `int` result. In a vector, true is -1.
  Id boolean_of(size_t i) const;
  Id from_boolean(Id boolean) const;
};

// Pairs the names of some OpenCL C built-in functions with the code that writes them as SPIR-V.
struct BuiltIn {
  std::string_view name;  // a regular expression
  std::function<Id(const Call&)> write;
};

std::vector<BuiltIn> atomic_built_ins();
std::vector<BuiltIn> general_built_ins();
std::vector<BuiltIn> group_built_ins();
std::vector<BuiltIn> image_built_ins();

// Writes the call as the OpenCL.std instruction of this name. Returns nothing if there is no such instruction.
std::optional<Id> write_standard(const Call& call, const std::string& name);
Id write_intrinsic(const Call& call);

}  // namespace lanewise::clang
