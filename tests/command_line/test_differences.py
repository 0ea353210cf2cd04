"""Tests how a difference between subgroup sizes is explained, and which differences are allowed."""

import re
import sys
from pathlib import Path

from harness import loads_a_driver
from sanitizing import BOTH, SanitizerTest

CHAIN = Path(__file__).with_name("kernel_chain.py")
# No shading language can choose between two bindings of images, but optimisers leave such code.
CHOSEN_IMAGE = """OpCapability Shader
OpCapability GroupNonUniform
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %Index %Size %even %odd
OpExecutionMode %main LocalSize 4 1 1
OpName %even "even"
OpName %odd "odd"
OpDecorate %Index BuiltIn LocalInvocationIndex
OpDecorate %Size BuiltIn SubgroupSize
OpDecorate %even Binding 0
OpDecorate %odd Binding 1
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%pair = OpTypeVector %uint 2
%image = OpTypeImage %uint 2D 0 0 0 2 R32ui
%input = OpTypePointer Input %uint
%bound = OpTypePointer UniformConstant %image
%procedure = OpTypeFunction %void
%uint_0 = OpConstant %uint 0
%uint_1 = OpConstant %uint 1
%Index = OpVariable %input Input
%Size = OpVariable %input Input
%even = OpVariable %bound UniformConstant
%odd = OpVariable %bound UniformConstant
%main = OpFunction %void None %procedure
%start = OpLabel
%index = OpLoad %uint %Index
%size = OpLoad %uint %Size
%parity = OpBitwiseAnd %uint %index %uint_1
%is_even = OpIEqual %bool %parity %uint_0
%first = OpLoad %image %even
%second = OpLoad %image %odd
%chosen = OpSelect %image %is_even %first %second
%place = OpCompositeConstruct %pair %index %uint_0
OpImageWrite %chosen %place VALUE
OpReturn
OpFunctionEnd
"""


class DifferenceTest(SanitizerTest):
    def sweep(self, status, *words, sizes="32,64"):
        """Gives what the table says of the last size's results."""
        self.done = self.outcome("check", "--sizes", sizes, *words)
        self.assertEqual(self.done.returncode, status, self.done.stdout + self.done.stderr)
        return re.findall(r"(?m)^ +\d+  .{36}.*?  (\S.*)$", self.done.stdout)[-1]

    def of_shader(self, status, body, *words, name="s.comp", **options):
        self.shader(name, body)
        return self.sweep(status, name, "-b", "data=iota:1024", "--validate", *words, **options)

    def assert_lines(self, *expected):
        """Each of `expected` is the start of a diagnostic and the comment that names its line."""
        found = re.findall(r"(?m)^\S+:(\d+): (\w+: .*)", self.done.stderr)
        self.assertEqual([int(line) for line, _ in found], [self.line(mark) for _, mark in expected], self.done.stderr)
        for (_, text), (start, _) in zip(found, expected, strict=True):
            self.assertTrue(text.startswith(start), text)


class Lines(DifferenceTest):
    def test_the_store_and_the_first_operation_on_its_way(self):
        body = """data[512 + i] = subgroupAdd(0u) + 0 * subgroupAdd(i);
            uint value = subgroupShuffleXor(data[i], 1);
            uint sum = subgroupInclusiveAdd(value); // scan
            tile[i] = sum;
            barrier();
            data[256 + i] = 0;
            data[256 + i] = tile[255 - i]; // store"""
        for name in BOTH:
            self.assertEqual(self.of_shader(1, body, name=name), "different from size 32")
            self.assert_lines(("error: different results: element 256", "store"), ("note: this subgroup", "scan"))

    def test_a_built_in(self):
        self.of_shader(1, "uint size = gl_SubgroupSize; // size\nif (i < size) data[i] = 7; // store", sizes="64,32")
        self.assert_lines(("error: different results: element 32", "store"), ("note: the subgroup's size", "size"))

    def test_a_wrong_address_comes_after_its_cause(self):
        body = """uint rank = subgroupInclusiveAdd(1u); // scan
            data[i] = rank; // store
            if (i < 64) data[991 + rank] = 0; // overrun"""
        self.of_shader(1, body)
        self.assert_lines(("error: different", "store"), ("note: this", "scan"), ("error: out of bounds", "overrun"))

    def test_a_suppression_covers_only_its_own_store(self):
        body = "data[i] = gl_SubgroupSize; // known\ndata[256 + i] = VALUE; // other"
        self.shader("s.comp", body)
        self.write("known.txt", f"different results: s.comp:{self.line('known')}")
        self.assertEqual(
            self.of_shader(0, body.replace("VALUE", "1"), "--suppress=known.txt"), "different, but suppressed"
        )
        self.of_shader(1, body.replace("VALUE", "subgroupAdd(1)"), "--suppress=known.txt")
        self.assert_lines(("error: different results", "other"), ("note: this", "other"))


class Allowed(DifferenceTest):
    APPEND = """for (uint k = 0; k < 2; ++k) {
          uvec4 keepers = subgroupBallot((i + k) % 3 == 0);
          uint base = 0;
          if (lane == 0) base = atomicAdd(data[0], subgroupBallotBitCount(keepers));
          base = subgroupBroadcastFirst(base) + subgroupBallotExclusiveBitCount(keepers);
          if ((i + k) % 3 == 0 && base < 1000) data[1 + base] = VALUE; // store
        }"""

    def test_an_appended_list_is_a_multiset(self):
        self.assertEqual(self.of_shader(0, self.APPEND.replace("VALUE", "2 * i + k"), sizes="32,8,128"), "same")
        self.of_shader(1, self.APPEND.replace("VALUE", "2 * lane + k"))
        self.assertRegex(self.done.stderr, f":{self.line('store')}: error: different results: .* appended values")

    def test_a_list_that_overflows_may_keep_other_values(self):
        body = self.APPEND.replace("VALUE", "2 * i + k").replace("1000", "30")
        self.assertEqual(self.of_shader(0, body, sizes="32,128"), "not compared")

    def test_a_tile_from_a_ticket_is_no_excuse(self):
        body = """if (i == 0) tile[0] = atomicAdd(data[0], 1);
            barrier();
            data[256 + 256 * tile[0] + (i ^ (gl_SubgroupSize / 64))] = i;"""
        self.assertEqual(self.of_shader(1, body, "-g", "2"), "different from size 32")

    def test_partial_sums_are_not_compared_but_the_rest_is(self):
        for place in ("gl_SubgroupID", "i / gl_SubgroupSize"):
            body = f"""uint sum = subgroupAdd(data[i]);
                if (lane == 0) data[256 + {place}] = sum; // partial
                data[512 + i] = VALUE;"""
            self.assertEqual(self.of_shader(0, body.replace("VALUE", "1")), "not compared")
            self.assertIn(f"a result for each subgroup at s.comp:{self.line('partial')}", self.done.stdout)
            self.assertIn("not checked: results between sizes (1)", self.done.stdout)
            self.of_shader(1, body.replace("VALUE", "sum"))

    def test_sharing_out_rows_by_the_subgroups_id_is_compared(self):
        body = """for (uint row = gl_SubgroupID; row < 8; row += gl_NumSubgroups) {
              uint sum = 0;
              for (uint k = lane; k < 64; k += STEP) sum += data[64 * row + k];
              sum = subgroupAdd(sum);
              if (lane == 0) data[512 + row] = sum;
            }"""
        self.assertEqual(self.of_shader(0, body.replace("STEP", "gl_SubgroupSize")), "same")
        self.of_shader(1, body.replace("STEP", "32"))

    def test_images_of_several_bindings(self):
        for value, status in (("%uint_1", 0), ("%size", 1)):
            self.write("s.spvasm", CHOSEN_IMAGE.replace("VALUE", value))
            verdict = self.sweep(status, "s.spvasm", "-i", "even=zeros:4x1", "-i", "odd=zeros:4x1")
            self.assertEqual(verdict, "different from size 32" if status else "same")
        self.assertIn("texel (0, 0, 0) of image 'even'", self.done.stderr)


class OptionsOfRun(DifferenceTest):
    def test_outputs_and_profiles_come_from_the_first_size(self):
        self.shader("s.comp", "data[i] = subgroupAdd(1);")
        inputs = "s.comp -b data=iota:256"
        self.sweep(1, *f"{inputs} -o data=out.txt --profile --profile-html page.html --sanitize".split(), sizes="8,4")
        self.assertEqual((self.folder / "out.txt").read_text().split(), ["8"] * 256)
        self.assertRegex(self.done.stdout, r" 32 +100% +14 \|")
        self.assertIn("subgroupAdd", (self.folder / "page.html").read_text())
        self.assertRegex(self.call(f"check {inputs} --subgroup-size 16 -o data"), r"(?s)^data: 16 16 .*\n  16  none")

    def test_refusals(self):
        self.shader("s.comp", "data[i] = 1;")
        self.refused("check s.comp -b data=iota:256 -o absent", "'absent'")
        self.refused("check s.comp --sizes 8 --subgroup-size 8", "--sizes", "--subgroup-size")
        self.refused("check -o data -- true", "--output")


@loads_a_driver
class Programs(DifferenceTest):
    KERNELS = """#define KERNEL(name) kernel void name(global uint* a, global uint* b, global uint* c)
        #define I get_global_id(0)
        #define LANE get_sub_group_local_id()
        KERNEL(partial_sums) {
          uint sum = sub_group_reduce_add(LANE < LIMIT ? a[I] : 0);
          if (LANE == 0) b[get_group_id(0) * get_num_sub_groups() + get_sub_group_id()] = sum; // partial
        }
        KERNEL(total) {
          uint sum = 0;
          for (uint k = 0; k < 2 * get_num_sub_groups(); ++k) sum += b[k];
          if (I == 0) c[0] = sum; // total
        }
        KERNEL(append) {
          for (uint k = 0; k < 2; ++k) {
            uint base = LANE == 0 ? atomic_add(c, get_sub_group_size()) : 0;
            b[sub_group_broadcast(base, 0) + LANE] = a[2 * I + k];
          }
        }
        KERNEL(scale) { a[I] = b[I] * (LANE < LIMIT ? 2 : 3); } // scale
        KERNEL(rank) { b[I] = I + (LANE < LIMIT ? 0 : 1000); } // rank
        KERNEL(scatter) { c[b[I]] = 1; } // scatter
        KERNEL(add_up) { atomic_add(c, LANE < LIMIT ? a[I] : 0); } // add up
        """

    def chain(self, status, limit, kernels, first="0", **options):
        self.text = self.KERNELS.replace("LIMIT", str(limit))
        self.write("k.cl", self.text)
        script = f'FIRST={first} exec "$@"'
        return self.sweep(
            status, "--", "sh", "-c", script, "sh", sys.executable, CHAIN, "k.cl", *kernels.split(), **options
        )

    def test_what_follows_partial_sums_is_compared(self):
        self.assertEqual(self.chain(0, 128, "partial_sums total"), "1 same, 1 not compared")
        self.chain(1, 32, "partial_sums total")
        self.assert_lines(("error: different results", "total"), ("note: its inputs include", "partial"))

    def test_what_follows_an_appended_list_is_compared(self):
        self.assertEqual(self.chain(0, 128, "append scale", sizes="32,128"), "1 same, 1 same on its own inputs")
        self.chain(1, 32, "append scale", sizes="32,128")
        self.assert_lines(("error: different results", "scale"), ("note: the lane's number", "scale"))

    def test_an_error_that_follows_from_a_difference_comes_after_it(self):
        for sizes in ("32,64", "64,32"):
            self.chain(1, 32, "rank scatter", sizes=sizes)
            self.assert_lines(("error: different", "rank"), ("note: the lane's", "rank"), ("error: out of", "scatter"))
            self.assertIn("it may only follow from the different results at", self.done.stderr)

    def test_inputs_that_differ_from_run_to_run(self):
        self.assertEqual(self.chain(0, 128, "add_up", "$$"), "same on its own inputs")
        self.assertEqual(self.chain(1, 32, "add_up", "$$"), "not compared")
        self.assert_lines(("warning: different results", "add up"), ("note: the lane's number", "add up"))
