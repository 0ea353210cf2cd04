// Declares what every file of the driver needs: helpers for the API's conventions on errors, queries and property
// lists.
#pragma once

#include <CL/cl_icd.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include "support/float_mode.h"

namespace lanewise::opencl {

// A function throws this to return an error code to the program.
struct Failure {
  cl_int code;
};

inline void require(bool condition, cl_int otherwise) {
  if (!condition) throw Failure{otherwise};
}

// Returns the error code for the exception that is being handled, and logs the exception's message if it has one.
cl_int code_of_exception() noexcept;

// Runs the action in the default floating-point mode, and turns any exception into an error code.
cl_int attempt(const std::invocable auto& action) noexcept {
  try {
    const DefaultFloatMode mode;
    action();
    return CL_SUCCESS;
  } catch (...) {
    return code_of_exception();
  }
}

// Wraps a function that throws, giving it the form that the API has. If the function returns nothing, the wrapper
// returns the error code. If it returns a pointer, the wrapper has a last parameter for the code.
template <auto kFunction>
struct Guard;

// Wraps an API function that returns an error code, so that an exception becomes that code.
template <class... Parameters, void (*kFunction)(Parameters...)>
struct Guard<kFunction> {
  static cl_int call(Parameters... arguments) noexcept {
    return attempt([&] { kFunction(arguments...); });
  }
};

// Wraps an API function that returns a pointer, and reports its error code through a last parameter.
template <class Result, class... Parameters, Result* (*kFunction)(Parameters...)>
struct Guard<kFunction> {
  static Result* call(Parameters... arguments, cl_int* code_out) noexcept {
    Result* result = nullptr;
    const cl_int code = attempt([&] { result = kFunction(arguments...); });
    if (code_out != nullptr) *code_out = code;
    return result;
  }
};

template <auto kFunction>
inline constexpr auto kGuarded = &Guard<kFunction>::call;

// Stores a result through a pointer that the program may have left null.
template <class Value>
void give(Value* out, std::type_identity_t<Value> value) {
  if (out != nullptr) *out = value;
}

// Holds the bytes that a clGet*Info query returns.
class Answer {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a query returns its value as it is
  template <class Value>
    requires(std::is_scalar_v<Value> && !std::convertible_to<Value, const char*>)
  Answer(Value value) : Answer(std::array{value}) {}
  Answer(bool value) : Answer(static_cast<cl_bool>(value)) {}

  template <std::ranges::contiguous_range Values>
    requires(!std::convertible_to<Values, std::string_view>)
  Answer(const Values& values) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
    bytes_.assign(bytes.begin(), bytes.end());
  }

  Answer(const std::convertible_to<std::string_view> auto& text) : Answer(std::as_bytes(view_of(text))) {
    bytes_.emplace_back();
  }
  // NOLINTEND(google-explicit-constructor)

  void give(size_t capacity, void* out, size_t* size_out) const {
    require(out == nullptr || capacity >= bytes_.size(), CL_INVALID_VALUE);
    if (out != nullptr) std::ranges::copy(bytes_, static_cast<std::byte*>(out));
    opencl::give(size_out, bytes_.size());
  }

 private:
  static std::span<const char> view_of(std::string_view text) { return text; }

  std::vector<std::byte> bytes_;
};

// A function that returns an Answer gets the three parameters with which every query ends.
template <class... Parameters, Answer (*kFunction)(Parameters...)>
struct Guard<kFunction> {
  static cl_int call(Parameters... arguments, size_t capacity, void* out, size_t* size_out) noexcept {
    return attempt([&] { kFunction(arguments...).give(capacity, out, size_out); });
  }
};

// Checks an array and its count, of which the program must give both or neither.
template <class Item>
std::span<Item> list_of(Item* items, size_t count, cl_int if_wrong = CL_INVALID_VALUE) {
  require((items == nullptr) == (count == 0), if_wrong);
  return {items, count};
}

// Visits each name and value in a property list, and returns a copy that includes the final 0. It fails if a name is
// repeated.
template <class Word>
std::vector<Word> read_properties(const Word* list, cl_int if_repeated, const std::invocable<Word, Word> auto& visit) {
  if (list == nullptr) return {};
  size_t end = 0;
  for (; list[end] != 0; end += 2) {
    for (size_t earlier = 0; earlier < end; earlier += 2) require(list[earlier] != list[end], if_repeated);
    visit(list[end], list[end + 1]);
  }
  return {list, list + end + 1};
}

using Table = cl_icd_dispatch;
const Table& dispatch_table();

// Each of these puts the functions of one file into the dispatch table.
void add_platform_functions(Table& table);
void add_device_functions(Table& table);
void add_context_functions(Table& table);
void add_queue_functions(Table& table);
void add_event_functions(Table& table);
void add_memory_functions(Table& table);
void add_image_functions(Table& table);
void add_sampler_functions(Table& table);
void add_buffer_transfers(Table& table);
void add_image_transfers(Table& table);
void add_program_functions(Table& table);
void add_build_functions(Table& table);
void add_kernel_functions(Table& table);
void add_kernel_queries(Table& table);
void add_launch_functions(Table& table);
void add_absent_functions(Table& table);

}  // namespace lanewise::opencl
