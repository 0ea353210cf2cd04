"""Tests OpenCL kernels on the command line, and OpenCL programs under `exec`."""

import json

from harness import CommandTest, loads_a_driver

KERNELS = """\ufeff#include "scale.h"\r
kernel void reverse(global float* data, local float* scratch, int2 add) {\r
  size_t i = get_local_id(0);\r
  scratch[i] = data[get_global_id(0)];\r
  barrier(CLK_LOCAL_MEM_FENCE);\r
  data[get_global_id(0)] = SCALE * scratch[get_local_size(0) - 1 - i] + add.y + EXTRA;\r
}\r
kernel __attribute__((reqd_work_group_size(1, 2, 1), intel_reqd_sub_group_size(8))) void shape() {\r
  if (get_global_linear_id() == 0) printf("%u %lu %u", get_work_dim(), get_global_size(0), get_max_sub_group_size());\r
}\r
"""
NAMELESS = """
OpCapability Kernel
OpCapability Addresses
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "main"
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %uint
%signature = OpTypeFunction %void %pointer %uint
%main = OpFunction %void None %signature
%out = OpFunctionParameter %pointer
%n = OpFunctionParameter %uint
%entry = OpLabel
%place = OpPtrAccessChain %pointer %out %n
OpStore %place %n
OpReturn
OpFunctionEnd
"""
CYCLIC = """
OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "main"
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %uint
%zero = OpConstant %uint 0
%first = OpSpecConstantOp %pointer Bitcast %second
%second = OpSpecConstantOp %pointer Bitcast %first
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%entry = OpLabel
OpStore %first %zero
OpReturn
OpFunctionEnd
"""
REVERSE = "run k/a.CL -e reverse -D EXTRA=0 -l 2 -b data=iota:4 -p add=0,-1 -o data"


class Kernels(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k/a.CL", KERNELS)
        self.write("k/scale.h", "#define SCALE 10")

    def test_arguments_are_given_by_name(self):
        self.assertEqual(self.call(REVERSE + " -g 2 --local scratch=8"), "data: 9 -1 29 19\n")

    def test_arguments_without_names_are_given_by_position(self):
        self.write("k.spvasm", NAMELESS)
        self.assertEqual(self.call("run k.spvasm -b 0=zeros:3 -p 1=2 -o 0"), "0: 0 0 2\n")
        self.refused("run k.spvasm -b 0=zeros:3 -p 1=3", "outside a buffer (set 0, binding 0)", status=1)

    def test_required_sizes_are_used(self):
        self.assertEqual(self.call("run k/a.CL -e shape --cl-options=-DEXTRA -g 5"), "2 5 8")
        self.refused("run k/a.CL -e shape -D EXTRA -l 4", "requires 1,2,1")
        self.refused("run k/a.CL -e shape -D EXTRA --subgroup-size 64", "requires subgroups of 8")

    def test_an_address_that_a_constant_holds_is_within_bounds(self):
        self.write(
            "k.cl",
            """constant int table[2] = {1, 2};
            constant int* constant places[2] = {table, table + 1};
            kernel void k(global int* out, int past) { out[get_global_id(0)] = places[get_global_id(0)][past]; }""",
        )
        self.assertEqual(self.call("run k.cl -l 2 -b out=zeros:2 -p past=0 -o out"), "out: 1 2\n")
        self.refused("run k.cl -l 2 -b out=zeros:2 -p past=100", "outside every buffer and variable", status=1)

    def test_an_overrun_has_its_line(self):
        self.refused(REVERSE + " -g 3 --local scratch=8", "a.CL:4", "'data'", status=1)
        self.refused(REVERSE + " --local scratch=4", "a.CL:4", "'scratch'", status=1)

    def test_mistakes_are_named(self):
        self.refused(REVERSE, "--local scratch=BYTES")
        self.refused(REVERSE + " --local data=8", "no local argument 'data'")
        self.refused(REVERSE + " --cl-options=-bad", "'-bad'")
        self.refused("run k/a.CL -D EXTRA", "reverse, shape")
        self.assertIn("a.CL:6:81: error", self.call("run k/a.CL", status=2))

    def test_compile_needs_no_arguments(self):
        self.assertGreater(
            json.loads(self.call("compile k/a.CL -e reverse -D EXTRA=1 --target cpu --stats"))["instructions"], 0
        )

    def test_constants_that_are_made_from_each_other_are_refused(self):
        self.write("cyclic.spvasm", CYCLIC)
        self.refused("compile cyclic.spvasm --target ir", "cyclic.spvasm", "in a cycle")

    @loads_a_driver
    def test_an_opencl_program_finds_the_driver(self):
        report = self.call("exec --subgroup-size 64 -- clinfo --raw")
        self.assertRegex(report, r"#PLATFORMS +1\n")
        self.assertRegex(report, r"CL_DEVICE_NAME +Lanewise")
        self.assertRegex(report, r"CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE +64")
        self.assertNotIn(": error", report)
