// Writes the module. The write_*.cpp files each handle one family of instructions.
#pragma once

#include <set>

#include "spirv/common/assembler.h"
#include "spirv/write/vectorize.h"

namespace lanewise::to_spirv {

using spirv::Id;
using spirv::Operands;
using Section = spirv::Assembler::Section;
using Storage = spv::StorageClass;

// A shape is the type of a scalar or a vector. An address is a 64-bit integer.
struct Shape {
  Type type = Type::i32;
  bool is_signed = true;
  uint32_t size = 1;

  Shape(Type of = Type::i32, bool with_sign = true, size_t count = 1)  // NOLINT(google-explicit-constructor)
      : type(of == Type::ptr ? Type::i64 : of),
        is_signed(with_sign || !is_integer(type)),
        size(static_cast<uint32_t>(count)) {}
  Shape resized(size_t count) const { return {type, is_signed, count}; }
  auto operator<=>(const Shape&) const = default;
};

// Refers to a SPIR-V value that has been written, with its scalar or vector type.
struct Object {
  Id id = 0;
  Shape shape;

  bool operator==(const Object&) const = default;
};

// A path is a variable, with the indices that lead into it.
struct Path {
  Storage storage = Storage::Max;
  Id variable = 0;
  std::vector<Id> indices;
  bool varies = false;  // its descriptor may differ between invocations

  bool operator==(const Path&) const = default;
};

// Says where a scalar of the IR can be found: in a component of a SPIR-V value, or in memory that does not change while
// the scalar is needed. Memory is loaded again for each use, so that the GLSL shows the variable's name there and not a
// temporary.
struct Home {
  Object vector;
  uint32_t lane = 0;
  Path path;

  bool is_beside(const Home& other) const { return vector == other.vector && path == other.path; }
};

// Holds the SPIR-V module that is being written, and the state that all families of instructions share.
class Writer {
 public:
  Writer(const Shader& for_shader, Audience for_audience);

  const Shader& shader;
  const Module& module;
  const Function& function;
  const Audience audience;
  Formulas formulas;
  const Vectors vectors;
  spirv::Assembler out;
  std::vector<Id> interface;  // the inputs and outputs

  // Declarations.
  void require(spv::Capability capability, std::string_view extension = "");
  Id instruction_set(const std::string& name);
  Id type(Shape shape);
  Id array_type(Id element, uint32_t count, uint32_t stride = 0);  // of no fixed size if `count` is 0
  Id pointer_type(Storage storage, Id pointee) { return out.type(spv::Op::OpTypePointer, {storage, pointee}); }
  Id variable(Storage storage, Id pointee, std::string_view name, const Operands& initializer = {});
  void name(Id id, std::string_view name);
  void name_member(Id structure, uint32_t member, std::string_view name);
  Object constant(Shape shape, Bits bits);  // Each lane gets these bits.
  Id number(uint32_t value) { return constant({}, value).id; }
  // Returns an unsigned constant, which is how a scope, a mask or a cluster's size is passed.
  Id word(auto value) { return constant({Type::i32, false}, static_cast<uint32_t>(value)).id; }

  // Instructions.
  void emit(spv::Op op, const Operands& operands);
  Id emit_typed(spv::Op op, Id type, const Operands& operands);
  Object emit(spv::Op op, Shape shape, const Operands& operands) {
    return {emit_typed(op, type(shape), operands), shape};
  }
  Object call(GLSLstd450 function, Shape shape, const Operands& operands);
  Id pointer_to(const Path& path, Id pointee);
  Object extract(Object vector, uint32_t lane);
  Object cast(Object object, Sign sign);
  Id begin_entry_point(Id label);
  // Runs `write` with its instructions going to a function before the entry point.
  void write_helper(const std::function<void()>& write);

  // Values.
  void define(std::span<const Value> lanes, Object object);
  void define(Value value, Object object) { define({&value, 1}, object); }
  void define(Value value, Home home) { homes_[value] = std::move(home); }
  // Declares a local variable, and records it as the Home of these values, so that each use loads from it. Returns the
  // variable, which the caller must store to.
  Id keep_in_variable(std::span<const Value> lanes, Shape shape);
  Object gather(std::span<const Value> lanes, Sign sign = Sign::either);
  Object operator[](Value value) { return gather({&value, 1}); }
  // Returns the sign of the first integer value that is not a constant, or signed if there is none.
  Sign sign_of(std::span<const Value> values) const;

  // Adds the preamble, which comes first in the module but is known only at the end.
  Compiled finish();

 private:
  Object load(const Home& home);
  Object piece_of(std::span<const Value> lanes, Sign sign);

  ValueMap<Home> homes_;
  std::set<std::string_view> extensions_;
  std::map<std::string, Id> instruction_sets_;
  std::map<std::array<uint32_t, 3>, Id> arrays_;
  Section section_ = Section::functions;
  uint32_t instruction_count_ = 0;
};

inline Sign sign_of(const Shape& shape) { return shape.is_signed ? Sign::signed_ : Sign::unsigned_; }

inline bool is_one_value(std::span<const Value> lanes) {
  return std::ranges::count(lanes, lanes[0]) == std::ssize(lanes);
}

// Reduces a name to letters, digits and underscores.
std::string identifier(std::string_view name);

Compiled write_module(const Shader& shader, Audience audience);

}  // namespace lanewise::to_spirv
