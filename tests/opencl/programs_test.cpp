#include <fmt/format.h>

#include <spirv-tools/libspirv.hpp>

#include "opencl/device.h"

namespace lanewise::test {
namespace {

using Programs = OpenCl;

constexpr const char* kCount = "kernel void k(global uint* out) { out[get_global_id(0)] = get_global_id(0) + FIRST; }";

// Returns the SPIR-V of a kernel that writes the value of specialisation constant 7.
std::vector<char> intermediate_language() {
  std::vector<uint32_t> words;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_2)
                  .Assemble(R"(
    OpCapability Kernel
    OpCapability Addresses
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpDecorate %value SpecId 7
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %pointer = OpTypePointer CrossWorkgroup %uint
    %signature = OpTypeFunction %void %pointer
    %value = OpSpecConstant %uint 5
    %k = OpFunction %void None %signature
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    OpStore %out %value
    OpReturn
    OpFunctionEnd)",
                            &words));
  const auto* bytes = reinterpret_cast<const char*>(words.data());
  return {bytes, bytes + (words.size() * sizeof(uint32_t))};
}

TEST_F(Programs, TakeOptionsAndTextAsEditorsSaveIt) {
  EXPECT_EQ(result_of(build(std::string("\xef\xbb\xbf// a\r\n") + kCount, "-D \"FIRST=1 + 2\" -cl-mad-enable"), 3),
            iota(3, 3));
  EXPECT_CODE(CL_INVALID_BUILD_OPTIONS, build(kCount, "-DFIRST=0 -load plugin.so"));
}

constexpr auto kLanguages = std::to_array<std::string_view>(
    {"", "-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"});

TEST_F(Programs, HaveTheMacroAndThePragmaOfEveryExtensionInEveryLanguage) {
  std::string source;
  for (const cl_name_version& extension : device.getInfo<CL_DEVICE_EXTENSIONS_WITH_VERSION>()) {
    const std::string_view name = extension.name;
    if (name == "cl_khr_icd" || name == "cl_khr_il_program") continue;  // they add nothing to the language
    source += fmt::format("#ifndef {0}\n#error {0}\n#endif\n#pragma OPENCL EXTENSION {0} : enable\n", name);
  }
  for (const std::string_view language : kLanguages) {
    const cl::Program program(context, source + "kernel void k() {}");
    EXPECT_CODE(CL_SUCCESS, program.build(fmt::format("-Werror {}", language).c_str()));
    EXPECT_EQ(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device), "") << language;
  }
}

TEST_F(Programs, HaveTheFunctionsOfEverySubgroupExtensionInEveryLanguage) {
  const std::string source = R"(kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global uint* out) {
    const uint i = get_sub_group_local_id();
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    const uint all[] = {get_enqueued_num_sub_groups(),          sub_group_reduce_add(i),
                        sub_group_broadcast((uint2)(i), 2).y,   sub_group_non_uniform_all_equal(i) + 7,
                        sub_group_ballot(i & 1).x,              sub_group_non_uniform_reduce_mul(i + 1),
                        sub_group_shuffle_xor(i, 3),            sub_group_shuffle_down(i, 1),
                        sub_group_clustered_reduce_add(i + 4, 2)};
    for (uint n = 0; n < 9 && i == 0; ++n) out[n] = all[n];
  })";
  for (const std::string_view language : kLanguages) {
    const cl::Buffer out = buffer_of(Words(9));
    queue.enqueueNDRangeKernel(kernel_with(build(source, std::string(language).c_str()), out), cl::NullRange, 4, 4);
    EXPECT_EQ(contents(out), (Words{1, 6, 2, 7, 10, 24, 3, 1, 9})) << language;
  }
}

TEST_F(Programs, ThatFailHaveALog) {
  for (const auto& [source, part] :
       {std::pair{"\n\nkernel void k() { oops; }", ":3:19: error: use of undeclared identifier 'oops'"},
        {"void f(void);\nkernel void k() { f(); }", ":2: the function 'f' is not defined"},
        {"#pragma clang __debug crash", "clang crashed"}}) {
    const cl::Program program(context, source);
    EXPECT_CODE(CL_BUILD_PROGRAM_FAILURE, program.build());
    EXPECT_EQ(program.getBuildInfo<CL_PROGRAM_BUILD_STATUS>(device), CL_BUILD_ERROR);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
    EXPECT_CODE(CL_INVALID_PROGRAM_EXECUTABLE, kernel_with(program));
  }
}

TEST_F(Programs, AreCompiledApartAndLinked) {
  const cl::Program header(context, "extern constant uint base; uint twice(uint n);");
  const cl::Program user(context, "#include \"lib/twice.h\"\nkernel void k(global uint* out) { *out = twice(base); }");
  const char* name = "lib/twice.h";
  ASSERT_EQ(clCompileProgram(user(), 0, nullptr, nullptr, 1, &header(), &name, nullptr, nullptr), CL_SUCCESS);
  const cl::Program definitions(context, "constant uint base = 21; uint twice(uint n) { return 2 * n; }");
  definitions.compile();
  const cl::Program library = cl::linkProgram({definitions}, "-create-library");
  EXPECT_EQ(library.getBuildInfo<CL_PROGRAM_BINARY_TYPE>(device), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(result_of(cl::linkProgram(user, library), 1), Words{42});

  for (const std::vector<cl_program>& inputs : {std::vector{user()}, {user(), library(), definitions()}}) {
    cl_int code = CL_SUCCESS;
    const cl::Program failed(
        clLinkProgram(context(), 0, nullptr, nullptr, inputs.size(), inputs.data(), nullptr, nullptr, &code));
    EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "defined", failed.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
}

TEST_F(Programs, ComeFromSpirvWithConstants) {
  cl::Program program(context, intermediate_language(), true);
  EXPECT_EQ(result_of(program, 1), Words{5});
  EXPECT_CODE(CL_INVALID_SPEC_ID, program.setSpecializationConstant(8, 1));
  EXPECT_CODE(CL_INVALID_VALUE, program.setSpecializationConstant(7, 1L));
  program.setSpecializationConstant(7, 99);
  program.build();
  EXPECT_EQ(result_of(program, 1), Words{99});
  EXPECT_CODE(CL_INVALID_VALUE, cl::Program(context, std::vector<char>(64)));
}

// This spells out the stored format of a program binary, which every later build must still open.
TEST_F(Programs, ComeFromBinariesOfVersion1) {
  const std::vector<char> spirv = intermediate_language();
  const Words head = {0x656e614c, 0x65736977, 1, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, 1, 1,
                      7,          123,        0, static_cast<cl_uint>(spirv.size())};
  const auto* head_bytes = reinterpret_cast<const unsigned char*>(head.data());
  std::vector<unsigned char> binary(head_bytes, head_bytes + (head.size() * sizeof(cl_uint)));
  binary.insert(binary.end(), spirv.begin(), spirv.end());
  const cl::Program program(context, {device}, {binary});
  program.build();
  EXPECT_EQ(result_of(program, 1), Words{123});
  EXPECT_EQ(program.getInfo<CL_PROGRAM_BINARIES>()[0], binary);
  for (binary.pop_back(); !binary.empty(); binary.pop_back())
    EXPECT_CODE(CL_INVALID_BINARY, cl::Program(context, {device}, {binary}));
}

TEST_F(Programs, FromSourceSurviveAsBinaries) {
  const cl::Program program(context, {device}, build(kCount, "-DFIRST=4").getInfo<CL_PROGRAM_BINARIES>());
  program.build();
  EXPECT_EQ(result_of(program, 5), iota(5, 4));
}

TEST_F(Programs, CannotBeRebuiltUnderAKernel) {
  const cl::Program program = build(kCount, "-DFIRST=1");
  cl::Kernel kernel = kernel_with(program);
  EXPECT_CODE(CL_INVALID_OPERATION, program.build("-DFIRST=2"));
  kernel = cl::Kernel();
  program.build("-DFIRST=2");
  EXPECT_EQ(result_of(program, 1), Words{2});
}

TEST_F(Programs, DescribeTheirArguments) {
  const cl::Kernel kernel = kernel_with(
      build("kernel void k(global const uint4* restrict in, write_only image2d_t to) {}", "-cl-kernel-arg-info"));
  EXPECT_EQ(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(0), "in");
  EXPECT_EQ(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(0), "uint4*");
  EXPECT_EQ(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(0), CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(1), CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
  EXPECT_CODE(CL_INVALID_ARG_INDEX, kernel.getArgInfo<CL_KERNEL_ARG_NAME>(2));
}

}  // namespace
}  // namespace lanewise::test
