// This is the helper process in which clang runs, so that a crash of clang is only a failed build.

#include "frontend/clang/compiler.h"

int main(int count, const char** arguments) {
  return lanewise::clang::run_compiler(std::span(arguments, count).subspan(1)) ? 0 : 1;
}
