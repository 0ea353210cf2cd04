// Edits Slang's SPIR-V where HLSL defines a behaviour that Slang leaves open: `precise` arithmetic, the first values of
// static variables, and `inout` arguments that alias.

#include <algorithm>
#include <set>

#include "frontend/slang/editor.h"

namespace lanewise::slang {
namespace {

using enum spv::Op;
using spirv::Id;
using spirv::Words;
using spv::StorageClass;

// Returns the module's OpTypePointer instructions by their ids.
std::map<Id, const Words*> pointer_types_of(const Editor& editor) {
  std::map<Id, const Words*> types;
  for (const Words& it : editor.instructions()) {
    if (it.op == OpTypePointer) types[it[0]] = &it;
  }
  return types;
}

// Finds the pointer arguments whose variable the callee can also reach in another way, and passes a temporary copy
// instead.
class ArgumentCopier {
 public:
  explicit ArgumentCopier(Editor& editor) : editor_(editor), pointer_types_(pointer_types_of(editor)) {
    Id function = 0;
    for (const Words& it : editor.instructions()) {
      if (it.op == OpFunction) function = it.result();
      if (it.op == OpFunction && first_function_ == nullptr) first_function_ = &it;
      if (it.op == OpVariable || it.op == OpFunctionParameter) note_pointer(it, it.result());
      if (it.op == OpAccessChain && pointers_.contains(it[2])) note_pointer(it, pointers_.at(it[2]).root);
      if (it.op == OpLoad || it.op == OpAccessChain) uses_[function].insert(it[2]);
      if (it.op == OpStore) uses_[function].insert(it[0]);
      if (it.op == OpFunctionCall) uses_[function].insert(it.from(2).begin(), it.from(2).end());
    }
  }

  void run() {
    const std::span<const Words> all = editor_.instructions();
    const Words* first_in_function = nullptr;
    for (size_t i = 0; i + 1 < all.size(); ++i) {
      if (all[i].op == OpFunction) first_in_function = nullptr;
      if (all[i].op == OpLabel && first_in_function == nullptr) first_in_function = &all[i + 1];
      if (all[i].op == OpFunctionCall && first_in_function != nullptr)
        copy_around(all[i], all[i + 1], *first_in_function);
    }
  }

 private:
  // Describes a pointer into Function or Private memory. `root` is the variable or parameter that it points into.
  struct Pointer {
    const Words* type;
    Id root;

    StorageClass storage() const { return type->as<StorageClass>(1); }
  };

  void note_pointer(const Words& definition, Id root) {
    const auto type = pointer_types_.find(definition.result_type());
    if (type == pointer_types_.end()) return;
    const Pointer pointer{type->second, root};
    if (pointer.storage() == StorageClass::Function || pointer.storage() == StorageClass::Private) {
      pointers_.emplace(definition.result(), pointer);
    }
  }

  // Says whether a function uses a variable, either itself or through the functions that it calls.
  bool reaches(Id function, Id variable, std::set<Id>& seen) const {
    if (!uses_.contains(function) || !seen.insert(function).second) return false;
    const std::set<Id>& used = uses_.at(function);
    return used.contains(variable) || std::ranges::any_of(used, [&](Id it) { return reaches(it, variable, seen); });
  }

  bool may_alias(const Words& call, const Pointer& argument) const {
    const auto shares_root = [&](Id it) { return pointers_.contains(it) && pointers_.at(it).root == argument.root; };
    std::set<Id> seen;
    return std::ranges::count_if(call.from(3), shares_root) > 1 ||
           (argument.storage() == StorageClass::Private && reaches(call[2], argument.root, seen));
  }

  void copy(const Words& before, const Pointer& like, Id from, Id to) {
    const Id value = editor_.new_id();
    editor_.insert(before, OpLoad, {(*like.type)[2], value, from});
    editor_.insert(before, OpStore, {to, value});
  }

  void copy_around(const Words& call, const Words& next, const Words& first_in_function) {
    std::vector<uint32_t> operands(call.operands.begin(), call.operands.end());
    for (uint32_t& argument : std::span(operands).subspan(3)) {
      if (!pointers_.contains(argument) || !may_alias(call, pointers_.at(argument))) continue;
      const Pointer& pointer = pointers_.at(argument);
      const Id original = std::exchange(argument, editor_.new_id());
      // If the parameter points to Private memory, the copy must be a global variable. That is safe, because shaders do
      // not recurse.
      editor_.insert(pointer.storage() == StorageClass::Private ? *first_function_ : first_in_function, OpVariable,
                     {(*pointer.type)[0], argument, pointer.storage()});
      copy(call, pointer, original, argument);
      copy(next, pointer, argument, original);
    }
    editor_.replace(call, operands);
  }

  Editor& editor_;
  std::map<Id, const Words*> pointer_types_;
  std::map<Id, Pointer> pointers_;
  std::map<Id, std::set<Id>> uses_;  // These are the pointers and the functions that each function names.
  const Words* first_function_ = nullptr;
};

}  // namespace

// Slang drops the qualifier `precise`, so in a shader that has it anywhere, no product may be fused with a sum.
void forbid_contraction(Editor& editor) {
  constexpr std::array kArithmetic = {OpFAdd,
                                      OpFSub,
                                      OpFMul,
                                      OpDot,
                                      OpVectorTimesScalar,
                                      OpMatrixTimesScalar,
                                      OpVectorTimesMatrix,
                                      OpMatrixTimesVector,
                                      OpMatrixTimesMatrix,
                                      OpOuterProduct};
  const Words* first_type = nullptr;
  for (const Words& it : editor.instructions()) {
    if (first_type == nullptr && it.op >= OpTypeVoid && it.op <= OpTypeForwardPointer) first_type = &it;
    if (first_type == nullptr || std::ranges::count(kArithmetic, it.op) == 0) continue;
    editor.insert(*first_type, OpDecorate, {it.result(), spv::Decoration::NoContraction});
  }
}

// In HLSL, a static variable without an initialiser starts as zero.
void zero_statics(Editor& editor) {
  const std::map<Id, const Words*> pointer_types = pointer_types_of(editor);
  for (const Words& it : editor.instructions()) {
    if (it.op != OpVariable || it.as<StorageClass>(2) != StorageClass::Private || it.size() != 3) continue;
    const Id zero = editor.new_id();
    editor.insert(it, OpConstantNull, {(*pointer_types.at(it.result_type()))[2], zero});
    editor.replace(it, {it[0], it[1], it[2], zero});
  }
}

// HLSL copies an `inout` argument in and out, but Slang passes its address. The results differ only if the function can
// also reach the variable in another way, so only those arguments are copied.
void copy_aliased_arguments(Editor& editor) { ArgumentCopier(editor).run(); }

}  // namespace lanewise::slang
