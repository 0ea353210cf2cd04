#include "spirv/read/inlined_calls.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <unordered_map>

#include "ir/limits.h"
#include "support/error.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Kind = NonSemanticShaderDebugInfo100Instructions;

// An OpExtInst's own operands follow its type, its result, its set and its kind.
constexpr size_t kFirst = 4;
// Damaged debug information may have a cycle, so a walk up the scopes stops after this many.
constexpr uint32_t kDeepestScope = 1024;

// Holds the debug information that precedes one instruction.
class Scopes {
 public:
  Scopes(const Binary& binary, uint32_t offset) {
    for (const Words& words : binary.instructions()) {
      if (words.offset >= offset) break;
      note(words);
    }
  }

  void add_calls(std::vector<InlinedCall>& calls) const {
    // DebugScope holds a scope and then, if it was inlined, a DebugInlinedAt. That holds a line and the same two again.
    std::span<const uint32_t> scope = current_ != nullptr ? current_->from(kFirst) : std::span<const uint32_t>();
    while (scope.size() > 1 && calls.size() < kMaxCallDepth) {
      const Words& call = definition(scope[1]);
      const uint32_t line = definition(call[kFirst])[2];
      if (line == 0) return;
      calls.push_back({function_around(scope[0]), file_of(call[kFirst + 1]), line});
      scope = call.from(kFirst + 1);
    }
  }

 private:
  static bool is(const Words& words, Kind kind) { return words.op == OpExtInst && words.as<Kind>(3) == kind; }

  void note(const Words& words) {
    if (words.op == OpExtInstImport && words.text(1).starts_with("NonSemantic.Shader.DebugInfo.")) set_ = words[0];
    if (words.op == OpString) definitions_[words[0]] = &words;
    if (words.op == OpConstant) definitions_[words.result()] = &words;
    if (words.op == OpLabel) current_ = nullptr;
    if (words.op != OpExtInst || words[2] != set_) return;
    definitions_[words.result()] = &words;
    if (is(words, NonSemanticShaderDebugInfo100DebugScope)) current_ = &words;
    if (is(words, NonSemanticShaderDebugInfo100DebugNoScope)) current_ = nullptr;
  }

  const Words& definition(Id id) const {
    const auto found = definitions_.find(id);
    if (found == definitions_.end()) fail("id {} is unknown here", id);
    return *found->second;
  }

  // A DebugFunction starts with its name, its type and its source. A DebugLexicalBlock starts with its source, its
  // line, its column and its parent.
  std::string function_around(Id scope) const {
    for (uint32_t depth = 0; depth < kDeepestScope; ++depth) {
      const Words& words = definition(scope);
      if (is(words, NonSemanticShaderDebugInfo100DebugFunction)) return definition(words[kFirst]).text(1);
      scope = words[kFirst + 3];
    }
    fail("the scopes nest too deeply");
  }

  std::string file_of(Id scope) const {
    const Words& words = definition(scope);
    const Id source = words[is(words, NonSemanticShaderDebugInfo100DebugFunction) ? kFirst + 2 : kFirst];
    return definition(definition(source)[kFirst]).text(1);
  }

  Id set_ = 0;
  std::unordered_map<Id, const Words*> definitions_;
  const Words* current_ = nullptr;
};

}  // namespace

std::vector<InlinedCall> inlined_calls_at(const Binary& binary, uint32_t offset) {
  std::vector<InlinedCall> calls;
  try {
    Scopes(binary, offset).add_calls(calls);
  } catch (const InputError&) {
    return calls;
  }
  return calls;
}

}  // namespace lanewise::spirv
