// Declares the buffers, textures and samplers of a lifted program. Each is declared when it is first used, at the
// binding that docs/latte.md gives.
#pragma once

#include <functional>

#include "frontend/latte/program.h"
#include "ir/shader.h"
#include "maths/vectors.h"

namespace lanewise::latte {

// Names the settings that the GPU keeps in its own registers, which a Vulkan program must therefore supply.
enum class Setting : uint8_t { loop, boolean, attribute_stride, divisor, stream_stride };

// Holds the IR value that refers to a declared texture, and the texture's type.
struct Texture {
  Expr handle;
  ImageInfo type;
};

class Resources {
 public:
  // A sampler usually has its texture's binding. If some texture is read with another's sampler, `are_samplers_shared`
  // must be set, and each sampler then gets a binding of its own.
  Resources(Shader& shader, const Header* header, bool are_samplers_shared)
      : shader_(shader), header_(header), are_samplers_shared_(are_samplers_shared) {}

  // These load a value and return its bits as i32. If `block` is empty, the first two read the uniform registers.
  Expr uniform(Builder& out, std::optional<uint32_t> block, uint32_t vector, uint32_t channel);
  Exprs uniform_vector(std::optional<uint32_t> block, uint32_t vector, Expr index);
  Expr setting(Builder& out, Setting setting, uint32_t number);

  // These return a buffer's address, for accesses anywhere in it.
  Value whole_block(Builder& out, uint32_t block);
  Value attributes(Builder& out, uint32_t number);
  Value stream(Builder& out, uint32_t number);

  Texture texture(Builder& out, uint32_t number, bool looks_like_a_cube);
  Expr sampler(Builder& out, uint32_t number);

  // Gives each uniform buffer that has no members, as when there is no header, a single member that is an array of
  // vectors.
  void finish();

 private:
  // Refers to a declared binding: its index among the module's resources, and its entry in the reflection.
  struct Declared {
    uint32_t resource;
    BindingInfo& info;
  };

  Declared declare(uint32_t binding, Resource::Kind kind, const std::function<BindingInfo()>& describe);
  Declared declare_uniforms(std::optional<uint32_t> block, uint32_t bytes);
  BindingInfo describe_uniforms(std::optional<uint32_t> block) const;
  const Header::Sampler* declared_sampler(uint32_t number) const;

  Shader& shader_;
  const Header* header_;
  bool are_samplers_shared_;
};

}  // namespace lanewise::latte
