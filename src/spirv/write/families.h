// Declares a writer for each family of instructions. Each writer declares its variables when they are first used.
#pragma once

#include "analysis/uniformity.h"
#include "spirv/write/writer.h"

namespace lanewise::to_spirv {

class ArithmeticWriter {
 public:
  explicit ArithmeticWriter(Writer& writer) : w_(writer) {}

  void write(const Pack& pack);

 private:
  Object apply(const Spelling& spelling, Shape result, std::span<const Object> operands);
  Id zero_safe_function(spv::Op op, Shape operand);

  Writer& w_;
  std::map<std::pair<spv::Op, Shape>, Id> helpers_;
};

class PortWriter {
 public:
  explicit PortWriter(Writer& writer) : w_(writer) {}

  // Writes an input, or a query about where the invocation is.
  void write_query(const Instruction& query);
  // Outputs are held back until flush_outputs(), so that a port's components can be stored together.
  void note_output(const Instruction& output);
  void flush_outputs();
  void write_entry_point(Id function);

 private:
  Home home_of(const std::vector<Port>& ports, Storage storage, PortComponent at);
  Id declare(const std::vector<Port>& ports, Storage storage, const Port& port);
  Home built_in(spv::BuiltIn number, Shape shape);

  Writer& w_;
  std::map<std::tuple<Storage, BuiltIn, uint32_t>, Id> ports_;
  std::map<spv::BuiltIn, Id> built_ins_;
  std::map<uint32_t, Value> outputs_;
};

// Declares and indexes the descriptor variables of both buffers and images.
class Descriptors {
 public:
  explicit Descriptors(Writer& writer);

  // Declares a variable for the resource, whose descriptors each hold a `type`.
  Id declare(uint32_t resource, Storage storage, Id type, std::string_view name);
  // Returns the path to one descriptor of such a variable. An index that is not a constant requires the capability
  // `dynamic`, and one that is not uniform requires `varying` too.
  Path path_to(Id variable, Storage storage, Value element, uint32_t resource, spv::Capability dynamic,
               spv::Capability varying);
  // Returns whether other invocations may read what the shader writes while it runs.
  bool needs_coherence() const { return needs_coherence_; }

 private:
  Writer& w_;
  std::optional<Uniformity> uniformity_;
  bool needs_coherence_;
};

class ImageWriter {
 public:
  ImageWriter(Writer& writer, Descriptors& descriptors) : w_(writer), descriptors_(descriptors) {}

  void write(const Instruction& instruction);
  // Returns the pointer that an atomic needs, for the base that an image_texel gave.
  std::pair<Id, Shape> pointer_to_texel(Value base);

 private:
  // Holds the SPIR-V type and variable that were declared for an image resource.
  struct Declared {
    ImageInfo info;
    Id type = 0;
    Id variable = 0;
    bool is_combined = false;
  };
  // Refers to one image: its declaration, and the way to it from the declared variable.
  struct Handle {
    const Declared& declared;
    Path path;
  };

  ImageInfo info_of(uint32_t resource) const;
  Declared declare(uint32_t resource);
  const Instruction& descriptor_of(Value handle) const;
  Handle handle_of(Value image);
  Id load(const Path& path, Id type);
  Id load_image(const Handle& handle);
  Id load_sampled_image(const Handle& handle, Value sampler);
  Object texel_coordinates(const ImageInfo& info, std::span<const Value> operands);
  void write_size(const Instruction& query);
  void write_texel_access(const Instruction& access);
  Operands sampling_options(const Instruction& sampling, uint32_t axes);
  void write_sampling(const Instruction& sampling);

  Writer& w_;
  Descriptors& descriptors_;
  std::map<uint32_t, Declared> images_;
  std::map<uint32_t, Id> samplers_;
};

class UniformWriter {
 public:
  UniformWriter(Writer& writer, Descriptors& descriptors) : w_(writer), descriptors_(descriptors) {}

  void write(const Instruction& load);

 private:
  // Identifies one scalar of a uniform block by its member and its index within that member.
  struct Cell {
    uint32_t member;
    uint32_t scalar;
  };
  // Holds the layout of one uniform block, and the SPIR-V variables that declare it.
  struct Block {
    std::vector<BlockMember> members;  // those that std140 can place
    std::map<uint32_t, Cell> cells;    // by byte
    Id variable = 0;
    std::map<Type, Id> views;  // by scalar type: a variable that declares the whole block as an array of vectors
  };

  Block& block_of(uint32_t resource);
  Id declare_members(uint32_t resource, const Block& block);
  std::optional<Home> named_home(const Instruction& buffer, uint32_t byte, std::optional<Value> index);
  Home raw_home(const Instruction& buffer, uint32_t byte, std::optional<Value> index, Type type);
  Path path_to(Id variable, const Instruction& buffer);
  Id sum(std::optional<Value> index, uint32_t constant);

  Writer& w_;
  Descriptors& descriptors_;
  std::map<uint32_t, Block> blocks_;
  std::map<std::pair<Value, uint32_t>, Id> sums_;  // the indices computed for the current load
};

class MemoryWriter {
 public:
  MemoryWriter(Writer& writer, Descriptors& descriptors, ImageWriter& images);

  void write_access(const Instruction& access);
  void write_size(const Instruction& query);
  void write_barrier(const Instruction& barrier);

 private:
  // Records how a storage buffer is used.
  struct Use {
    std::set<Shape> shapes;
    bool is_written = false;
    bool is_volatile = false;
    bool may_change = false;
  };

  Shape shape_of(const Instruction& access) const;
  Id index_of(const Instruction& access);
  Path view_of(uint32_t resource, Value element, Shape shape);
  Id array_for(uint32_t variable, Shape shape);
  Id push_constants();
  std::pair<Id, Shape> pointer_for(const Instruction& access);
  void write_fence(const Attributes& attributes, Ordering ordering);
  void write_atomic(const Instruction& atomic, Id pointer, Shape shape);

  Writer& w_;
  Descriptors& descriptors_;
  ImageWriter& images_;
  std::map<uint32_t, Use> uses_;
  std::map<std::pair<uint32_t, Shape>, Id> views_;
  std::map<Id, Id> blocks_;  // the block type of each view's variable
  std::map<uint32_t, Id> arrays_;
  Id push_constants_ = 0;
};

// Declares a buffer's block as a struct that holds one array.
Id block_of_array(Writer& w, Id array, std::string_view name, std::string_view member);
void write_across_lanes(Writer& w, const Instruction& instruction);
void write_print(Writer& w, const Instruction& print);

}  // namespace lanewise::to_spirv
