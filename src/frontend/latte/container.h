// Reads GFD files (.gsh), which hold programs and the headers that name their inputs.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/latte/options.h"

namespace lanewise::latte {

inline constexpr auto kProgramKindNames =
    std::to_array<std::string_view>({"vertex", "pixel", "geometry", "copy", "compute", "fetch"});
constexpr std::string_view name_of(ProgramKind kind) { return kProgramKindNames[static_cast<size_t>(kind)]; }

// Describes one program's inputs, as its file declares them. The `type` fields hold the type numbers of GX2, the Wii
// U's graphics API, which gx2_types.h decodes.
struct Header {
  // Describes a uniform block that the shader's header declares.
  struct Block {
    std::string name;
    uint32_t binding;
    uint32_t size;
  };
  // Describes a uniform variable that the shader's header declares.
  struct Uniform {
    std::string name;
    uint32_t type;  // GX2's number for it
    uint32_t count;
    uint32_t first_word;
    std::optional<uint32_t> binding;  // the binding of its block, or empty if it is in the uniform registers
  };
  // Describes a sampler that the shader's header declares.
  struct Sampler {
    std::string name;
    uint32_t type;  // GX2's number for it
    uint32_t location;
  };
  // Describes a vertex attribute that the shader's header declares.
  struct Attribute {
    std::string name;
    uint32_t type;  // GX2's number for it
    uint32_t count;
    uint32_t location;
  };

  std::vector<uint32_t> registers;  // values for the GPU's registers, in the order of the stage's GX2 structure
  std::vector<Block> blocks;
  std::vector<Uniform> uniforms;
  std::map<uint32_t, uint32_t> initial_values;  // by word of the uniform registers
  std::map<uint32_t, uint32_t> loop_constants;
  std::vector<Sampler> samplers;
  std::vector<Attribute> attributes;
};

// Refers to the machine code of one Latte program in a file, with its GX2 header if it has one.
struct Binary {
  std::optional<ProgramKind> kind;  // empty for a file that holds only machine code
  std::string_view code;
  uint32_t offset = 0;  // of the code, in its file
  std::optional<Header> header;
};

bool is_container(std::string_view file);
// Returns the programs of a container. Any other file is one bare program, unless it is named .gsh, which is an error.
// The programs point into `file`.
std::vector<Binary> read_programs(std::string_view file, const std::filesystem::path& path = {});
// Returns the program that the options select by kind and index. Fails if there is none, or if the kind is ambiguous.
Binary choose_program(std::vector<Binary> programs, const Options& options);

}  // namespace lanewise::latte
