// Creates programs and answers queries about them.

#include "driver/opencl/program/program.h"

#include <fmt/ranges.h>

#include <cstring>

#include "runtime/host.h"
#include "support/error.h"

namespace lanewise::opencl {
namespace {

using Origin = Program::Origin;

// Checks a module, and returns the types of its specialisation constants. No build log exists yet, so the cause of a
// failure goes to the standard error.
std::map<uint32_t, Type> check_spirv(std::span<const std::byte> bytes, cl_int if_wrong) {
  std::map<uint32_t, Type> types;
  const auto note = [&](const SpecializationConstant& constant) {
    types[constant.id] = constant.type.type;
    return std::optional<Bits>();
  };
  require(spirv::has_magic_number(bytes), if_wrong);
  try {
    spirv::Program({.name = std::string(kProgramName), .specialize = note}).add(bytes);
  } catch (const InputError& error) {
    log(error.what());
    throw Failure{if_wrong};
  }
  return types;
}

cl_program create_with_source(cl_context context, cl_uint count, const char** strings, const size_t* lengths) {
  const Ref<Program> program = Program::create(context, Origin::source);
  require(count != 0 && strings != nullptr, CL_INVALID_VALUE);
  for (cl_uint i = 0; i < count; ++i) {
    require(strings[i] != nullptr, CL_INVALID_VALUE);
    // Many programs count the terminator in the length.
    program->source.append(strings[i],
                           strnlen(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : SIZE_MAX));
  }
  return program->publish();
}

cl_program create_with_il(cl_context context, const void* il, size_t size) {
  const Ref<Program> program = Program::create(context, Origin::il);
  const std::span<const std::byte> bytes = list_of(static_cast<const std::byte*>(il), size);
  program->constant_types = check_spirv(bytes, CL_INVALID_VALUE);
  program->il.spirv.assign(bytes.begin(), bytes.end());
  return program->publish();
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* sizes,
                              const unsigned char** binaries, cl_int* statuses) {
  const Ref<Program> program = Program::create(context, Origin::binary);
  require(count != 0 && sizes != nullptr && binaries != nullptr, CL_INVALID_VALUE);
  check_devices(count, devices);
  cl_int worst = CL_SUCCESS;
  for (cl_uint i = 0; i < count; ++i) {
    const cl_int status = attempt([&] {
      require(sizes[i] != 0 && binaries[i] != nullptr, CL_INVALID_VALUE);
      program->build.binary = Binary::from_bytes(std::as_bytes(std::span(binaries[i], sizes[i])));
      for (const Binary::Unit& unit : program->build.binary.units) check_spirv(unit.spirv, CL_INVALID_BINARY);
    });
    if (statuses != nullptr) statuses[i] = status;
    worst = std::min(worst, status);
  }
  require(worst == CL_SUCCESS, worst);
  return program->publish();
}

void set_constant(cl_program handle, cl_uint id, size_t size, const void* value) {
  const Ref<Program> program = Program::find(handle);
  require(program->origin == Origin::il, CL_INVALID_PROGRAM);
  const auto found = program->constant_types.find(id);
  require(found != program->constant_types.end(), CL_INVALID_SPEC_ID);
  const bool is_boolean = found->second == Type::i1;
  require(value != nullptr && size == (is_boolean ? 1 : byte_size(found->second)), CL_INVALID_VALUE);
  Bits bits = 0;
  std::memcpy(&bits, value, size);
  const std::scoped_lock lock(program->mutex);
  program->il.constants[id] = is_boolean ? std::min<Bits>(bits, 1) : bits;
}

std::vector<std::byte> bytes_of(Program& program) {
  const std::scoped_lock lock(program.mutex);
  return program.build.binary.to_bytes();
}

std::string kernel_names(const Executable& executable) {
  std::vector<std::string_view> names;
  for (const Executable::Entry& entry : executable.entries()) names.push_back(entry.name);
  return fmt::format("{}", fmt::join(names, ";"));
}

Answer answer(Program& program, cl_program_info name) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return program.references();
    case CL_PROGRAM_CONTEXT: return program.context->handle();
    case CL_PROGRAM_NUM_DEVICES: return cl_uint{1};
    case CL_PROGRAM_DEVICES: return the_device().handle();
    case CL_PROGRAM_SOURCE: return program.source;
    case CL_PROGRAM_IL: return program.il.spirv;
    case CL_PROGRAM_BINARY_SIZES: return bytes_of(program).size();
    case CL_PROGRAM_NUM_KERNELS: return program.executable()->entries().size();
    case CL_PROGRAM_KERNEL_NAMES: return kernel_names(*program.executable());
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return false;
    default: throw Failure{CL_INVALID_VALUE};
  }
}

void get_info(cl_program handle, cl_program_info name, size_t capacity, void* out, size_t* size_out) {
  const Ref<Program> program = Program::find(handle);
  if (name != CL_PROGRAM_BINARIES) {
    answer(*program, name).give(capacity, out, size_out);
    return;
  }
  // In this query, `out` holds a pointer to the place where the binary should be written.
  require(out == nullptr || capacity >= sizeof(std::byte*), CL_INVALID_VALUE);
  std::byte* place = out != nullptr ? *static_cast<std::byte**>(out) : nullptr;
  if (place != nullptr) std::ranges::copy(bytes_of(*program), place);
  give(size_out, sizeof(std::byte*));
}

Answer build_info(cl_program handle, cl_device_id device, cl_program_build_info name) {
  const Ref<Program> program = Program::find(handle);
  Device::find(device);
  const std::scoped_lock lock(program->mutex);
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return program->build.status;
    case CL_PROGRAM_BUILD_OPTIONS: return program->build.options.value_or("");
    case CL_PROGRAM_BUILD_LOG: return program->build.log;
    case CL_PROGRAM_BINARY_TYPE: return program->build.binary.type;
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return size_t{0};
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

Ref<Program> Program::create(cl_context context, Origin origin) {
  Ref<Program> program = make();
  program->context = Context::find(context);
  program->origin = origin;
  return program;
}

Ref<Executable> Program::executable() {
  const std::scoped_lock lock(mutex);
  require(build.executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return build.executable;
}

void add_program_functions(Table& table) {
  table.clCreateProgramWithSource = kGuarded<create_with_source>;
  table.clCreateProgramWithIL = kGuarded<create_with_il>;
  table.clCreateProgramWithBinary = kGuarded<create_with_binary>;
  table.clSetProgramSpecializationConstant = kGuarded<set_constant>;
  table.clGetProgramInfo = kGuarded<get_info>;
  table.clGetProgramBuildInfo = kGuarded<build_info>;
}

}  // namespace lanewise::opencl
