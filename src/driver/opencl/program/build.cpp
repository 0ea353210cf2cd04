// Builds, compiles and links programs. Each function finishes its work and calls its callback before it returns.

#include <set>
#include <sstream>

#include "driver/opencl/device/device.h"
#include "driver/opencl/program/program.h"
#include "frontend/clang/clang.h"
#include "support/error.h"

namespace lanewise::opencl {
namespace {

using Build = Program::Build;
using Headers = std::map<std::string, std::string>;
using Notify = void (*)(cl_program, void*);
using Origin = Program::Origin;

void check_request(cl_uint count, const cl_device_id* devices, Notify notify, const void* data) {
  require(notify != nullptr || data == nullptr, CL_INVALID_VALUE);
  check_devices(count, devices);
}

// Runs the steps, which fill in a new build. The program is not locked meanwhile, so other threads can still query it.
cl_int rebuild(Program& program, const char* options, cl_int if_failed, const std::invocable<Build&> auto& steps) {
  Build build;
  if (options != nullptr) build.options = options;
  {
    const std::scoped_lock lock(program.mutex);
    const bool has_kernels = program.build.executable.use_count() > 1;
    require(!has_kernels && program.build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
    program.build.status = CL_BUILD_IN_PROGRESS;
    program.build.executable.reset();
    if (program.origin == Origin::binary) build.binary = program.build.binary;
    if (program.origin == Origin::il) build.binary.units = {program.il};
  }
  const cl_int code = attempt([&] {
    try {
      steps(build);
    } catch (const std::runtime_error& error) {
      build.log += fmt::format("error: {}\n", error.what());
      throw Failure{if_failed};
    }
  });
  build.status = code == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  if (code != CL_SUCCESS && program.origin != Origin::binary) build.binary = {};
  const std::scoped_lock lock(program.mutex);
  program.build = std::move(build);
  return code;
}

// clBuildProgram and clCompileProgram return different codes for the same errors.
struct ErrorCodes {
  cl_int for_options;
  cl_int for_source;
};

void compile(const Program& program, const Headers& headers, ErrorCodes codes, Build& build) {
  clang::Options options;
  try {
    options = clang::Options::parse(build.options.value_or(""));
  } catch (const InputError& error) {
    build.log = fmt::format("error: {}\n", error.what());
    throw Failure{codes.for_options};
  }
  if (program.origin != Origin::source) return;
  clang::Compiled compiled = clang::compile({std::string(kProgramName), program.source, headers}, options,
                                            the_device().settings.capabilities());
  build.log = std::move(compiled.log);
  require(!compiled.words.empty(), codes.for_source);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(compiled.words));
  build.binary.units = {{{bytes.begin(), bytes.end()}}};
}

void make_executable(Build& build, const std::string& source = "") {
  build.executable = std::make_shared<Executable>(build.binary, source);
  build.binary.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

void build_program(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
                   void* data) {
  const Ref<Program> program = Program::find(handle);
  check_request(count, devices, notify, data);
  require(program->origin != Origin::link, CL_INVALID_OPERATION);
  const cl_int code = rebuild(*program, options, CL_BUILD_PROGRAM_FAILURE, [&](Build& build) {
    compile(*program, {}, {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE}, build);
    make_executable(build, program->source);
  });
  if (notify != nullptr) notify(handle, data);
  require(code == CL_SUCCESS, code);
}

void compile_program(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                     cl_uint header_count, const cl_program* header_programs, const char** header_names, Notify notify,
                     void* data) {
  const Ref<Program> program = Program::find(handle);
  check_request(count, devices, notify, data);
  const std::span<const cl_program> programs = list_of(header_programs, header_count);
  const std::span<const char*> names = list_of(header_names, header_count);
  Headers headers;
  for (size_t i = 0; i < names.size(); ++i) {
    require(names[i] != nullptr, CL_INVALID_VALUE);
    headers.try_emplace(names[i], Program::find(programs[i])->source);
  }
  require(program->origin == Origin::source || program->origin == Origin::il, CL_INVALID_OPERATION);
  const cl_int code = rebuild(*program, options, CL_COMPILE_PROGRAM_FAILURE, [&](Build& build) {
    compile(*program, headers, {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE}, build);
    build.binary.type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  });
  if (notify != nullptr) notify(handle, data);
  require(code == CL_SUCCESS, code);
}

// Checks the linker's options. All but -create-library only permit optimisations, and are ignored.
bool asks_for_library(const char* options) {
  std::istringstream text(options != nullptr ? options : "");
  std::set<std::string> words(std::istream_iterator<std::string>{text}, {});
  const bool is_library = words.erase("-create-library") != 0;
  if (is_library) words.erase("-enable-link-options");
  for (const char* allowed :
       {"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
        "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-subgroup-ifp"}) {
    words.erase(allowed);
  }
  require(words.empty(), CL_INVALID_LINKER_OPTIONS);
  return is_library;
}

std::vector<Binary::Unit> units_of(std::span<const cl_program> inputs) {
  require(!inputs.empty(), CL_INVALID_VALUE);
  std::vector<Binary::Unit> units;
  for (cl_program handle : inputs) {
    const Ref<Program> input = Program::find(handle);
    const std::scoped_lock lock(input->mutex);
    const Binary& binary = input->build.binary;
    require(input->build.status != CL_BUILD_IN_PROGRESS && (binary.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                                                            binary.type == CL_PROGRAM_BINARY_TYPE_LIBRARY),
            CL_INVALID_OPERATION);
    units.insert(units.end(), binary.units.begin(), binary.units.end());
  }
  return units;
}

// A link that fails still returns a program, so that its log can be read.
cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint input_count, const cl_program* inputs, Notify notify, void* data, cl_int* code_out) {
  cl_program handle = nullptr;
  give(code_out, attempt([&] {
         const Ref<Program> program = Program::create(context, Origin::link);
         check_request(count, devices, notify, data);
         const bool is_library = asks_for_library(options);
         Binary joined{CL_PROGRAM_BINARY_TYPE_LIBRARY, units_of(list_of(inputs, input_count))};
         const cl_int code = rebuild(*program, options, CL_LINK_PROGRAM_FAILURE, [&](Build& build) {
           build.binary = std::move(joined);
           if (!is_library) make_executable(build);
         });
         handle = program->publish();
         if (notify != nullptr) notify(handle, data);
         require(code == CL_SUCCESS, code);
       }));
  return handle;
}

}  // namespace

void add_build_functions(Table& table) {
  table.clBuildProgram = kGuarded<build_program>;
  table.clCompileProgram = kGuarded<compile_program>;
  table.clLinkProgram = link_program;
}

}  // namespace lanewise::opencl
