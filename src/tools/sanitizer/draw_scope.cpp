#include "tools/sanitizer/draw_scope.h"

#include "tools/sanitizer/races/scope.h"

namespace lanewise::sanitizer {
namespace {

RaceScope*& scope_of_this_thread() {
  thread_local RaceScope* scope = nullptr;
  return scope;
}

}  // namespace

DrawScope::DrawScope() : races_(std::make_unique<RaceScope>()) { scope_of_this_thread() = races_.get(); }
DrawScope::~DrawScope() { scope_of_this_thread() = nullptr; }

RaceScope* DrawScope::current() { return scope_of_this_thread(); }

}  // namespace lanewise::sanitizer
