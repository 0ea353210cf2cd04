"""Tests what the sweep compares, and what it says when it cannot."""

import json
import shlex

from harness import LANEWISE, MANIFEST
from sanitizing import SanitizerTest

RUN = f"{shlex.quote(str(LANEWISE))} run s.comp -b data=iota:1024"
TWO_SIZES = ("check", "--sizes", "32,64", "--report", "out.sarif")
# This factor is slightly off at one subgroup size, as a sum taken in another order would be.
NOISE = "(gl_SubgroupSize == 64 ? 1.0000002 : 1.0)"


class SweepTest(SanitizerTest):
    def verdict(self, *words):
        """Gives what the table says of size 64, after checking that the status and the report agree with it."""
        self.done = self.outcome(*TWO_SIZES, *words)
        rows = [line for line in self.done.stdout.splitlines() if line.startswith("  64  none")]
        self.assertEqual(len(rows), 1, self.done.stdout + self.done.stderr)
        verdict = rows[0][44:].removeprefix("2 ").removesuffix(" from size 32")
        rules = {"not compared": ["nothing-compared"]}.get(verdict, ["different-results"] * ("different" in verdict))
        errors = [it["ruleId"] for it in self.results() if it["level"] == "error"]
        self.assertEqual(errors, rules, self.done.stdout)
        self.assertEqual(self.done.returncode, len(rules))
        return "different" if "different" in verdict else verdict

    def results(self):
        return json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]


class Floats(SweepTest):
    def of(self, value, type="float"):
        self.shader(
            "s.comp", f"v[i] = {type}({value});", declarations=f"layout(binding = 1) buffer V {{ {type} v[]; }};"
        )
        return self.verdict("s.comp", "-b", "v=zeros:256")

    def test_large_values_hide_nothing(self):
        for value in (
            "i == 0 ? 1e30 : gl_SubgroupSize",
            "i == 0 ? gl_SubgroupSize : 1e9",
            "i == 0 ? gl_SubgroupSize : 1e30 * i",
            f"i == 0 ? 1e30 * {NOISE} : gl_SubgroupSize",
            "i == 0 ? 1e9 : gl_SubgroupSize / 64",
            "i == 0 ? gl_SubgroupSize : uintBitsToFloat(0x7f800000 + i % 2)",
        ):
            self.assertEqual(self.of(value), "different", value)
        self.assertEqual(self.of("i == 0 ? 1e300LF : gl_SubgroupSize", "double"), "different")
        self.assertEqual(self.of("i == 0 ? 65504 : gl_SubgroupSize / 1024.0", "float16_t"), "different")
        self.assertIn("element 1 of buffer 'v' (set 0, binding 1) is 0.0625, not 0.03125", self.done.stdout)

    def test_what_is_not_finite(self):
        for at_32, at_64, expected in (
            (0x7FC00000, 0xFFC00001, "same"),
            (0x7F800000, 0xFF800000, "different"),
            (0x7F7FFFFF, 0x7F800000, "different"),
            (0x7FC00000, 0, "different"),
            (0, 0x80000000, "same"),
        ):
            value = f"uintBitsToFloat(gl_SubgroupSize == 32 ? {at_32}u : {at_64}u) * (1 + i % 1)"
            self.assertEqual(self.of(value), expected, value)

    def test_a_sum_that_cancels_keeps_the_errors_of_its_terms(self):
        self.assertEqual(self.of(f"100 * {NOISE} - i"), "same")
        self.assertEqual(self.of(f"i == 100 ? 100 * {NOISE} - i : i"), "same")

    def test_each_member_has_its_own_type_and_scale(self):
        declarations = "struct S { float large, small; uint count; }; layout(binding = 1) buffer V { S v[]; };"
        for small, count, expected in (
            ("1", "1000000", "same"),
            ("1", "1000000 + gl_SubgroupSize", "different"),
            ("i == 7 ? gl_SubgroupSize : 1", "1", "different"),
            ("uintBitsToFloat(0x40000000 + i + gl_SubgroupSize)", "1", "different"),
            ("1", f"floatBitsToUint(i * {NOISE})", "same"),
        ):
            self.shader("s.comp", f"v[i] = S(1e12 * i * {NOISE}, {small}, {count});", declarations=declarations)
            self.assertEqual(self.verdict("s.comp", "-b", "v=zeros:3072:u8"), expected, small + count)


class Stores(SweepTest):
    def test_through_any_pointer_of_a_kernel(self):
        for pointer in (
            "global uint* p = odd ? a : b",
            "uint* p = odd ? (uint*)a : (uint*)own",
            "global uint* p = (global uint*)((ulong)a + odd - 1)",
        ):
            for value, expected in (("get_max_sub_group_size()", "different"), ("7", "same")):
                self.write(
                    "k.cl",
                    f"""kernel void k(global uint* a, global uint* b, int odd) {{
                    uint own[64];
                    {pointer};
                    p[get_global_id(0)] = {value};
                    b[get_global_id(0)] = 1;
                }}""",
                )
                self.assertEqual(
                    self.verdict("k.cl", "-b", "a=zeros:64", "-b", "b=zeros:64", "-p", "odd=1"), expected, pointer
                )

    def test_that_only_one_size_makes(self):
        for size, text in ((32, "is 3, not 900"), (64, "is 900, not 3")):
            self.shader("s.comp", f"if (gl_SubgroupSize == {size} && i == 3) data[i] = data[900];")
            self.assertEqual(self.verdict("s.comp", "-b", "data=iota:1024"), "different")
            self.assertIn(f"element 3 of buffer 'data' (set 0, binding 0) {text}", self.done.stdout)

    def test_to_images(self):
        for format, value, expected in (
            ("rgba8", "vec4(0, 0, i == 5 ? gl_SubgroupSize / 255.0 : 0, 0)", "different"),
            ("rgba8", "vec4(gl_SubgroupSize == 32 ? 0.49999 : 0.50001)", "same"),
            ("rgba32f", f"vec4(1e30, {NOISE}, 0, 0)", "same"),
            ("rgba16f", "vec4(60000, 0, i == 5 ? gl_SubgroupSize / 32 : 1, 0)", "different"),
        ):
            declarations = f"layout(binding = 1, {format}) uniform image2D picture;"
            self.shader("s.comp", f"imageStore(picture, ivec2(i % 2, i / 2), {value});", declarations=declarations)
            self.assertEqual(self.verdict("s.comp", "-i", "picture=zeros:2x128"), expected, value)
            if expected == "different":
                self.assertIn("channel B of texel (1, 2, 0) of image 'picture'", self.done.stdout)


class UntidyProgram(SweepTest):
    """These tests run untidy_client, whose source says what it binds."""

    def of(self, body):
        self.write(
            "s.comp",
            f"""#version 450
            #extension GL_EXT_buffer_reference : require
            #extension GL_KHR_shader_subgroup_basic : require
            layout(local_size_x = 64) in;
            layout(buffer_reference, buffer_reference_align = 4) buffer Words {{ uint at[]; }};
            layout(buffer_reference, buffer_reference_align = 8) buffer Table {{ Words words; }};
            layout(push_constant) uniform Push {{ Table table; uint noise; }};
            layout(binding = 0) buffer Results {{ Words kept; uint zero, r[]; }};
            layout(binding = 1) buffer Buffers {{ uint at[]; }} buffers[3];
            layout(binding = 2, r32ui) uniform uimage2D images[3];
            void main() {{ uint i = gl_LocalInvocationIndex; {body} }}""",
        )
        self.tool("glslangValidator", "--target-env", "vulkan1.2", "s.comp", "-o", "s.spv")
        return self.verdict("--", LANEWISE.parent / "tests/untidy_client", MANIFEST, "s.spv")

    def test_addresses_and_unread_bytes_may_differ(self):
        self.assertEqual(self.of("r[i] += table.words.at[i]++; if (i == 0) kept = table.words;"), "same")
        self.assertEqual(self.of("table.words.at[i] = gl_SubgroupSize;"), "different")
        difference = "element 0 of buffer 'counting', which it reaches by address, is 64, not 32"
        self.assertIn(f"in 'frame' > 'first pass': {difference}", self.done.stdout)
        self.assertEqual(self.of("r[i] = table.words.at[gl_SubgroupSize];"), "different")

    def test_bytes_that_are_read_may_not(self):
        for noise in ("noise", "r[252]"):
            self.assertEqual(self.of(f"r[i] = {noise};"), "same on its own inputs")
            self.assertIn("its inputs differ", self.done.stdout)

    def test_noise_that_changes_no_result_hides_no_difference(self):
        self.assertEqual(self.of("r[i] = noise == 0 ? 0 : 1;"), "same")
        self.assertEqual(self.of("r[i] = noise == 0 ? 0 : gl_SubgroupSize;"), "different")

    def test_stale_descriptors_are_left_alone(self):
        body = "imageStore(images[zero], ivec2(i, 0), uvec4(++buffers[zero].at[i] + {}));"
        self.assertEqual(self.of(body.format("imageLoad(images[zero], ivec2(i, 0)).x")), "same")
        self.assertEqual(self.of(body.format("gl_SubgroupSize")), "different")


class NothingToCompare(SweepTest):
    def test_when_the_program_chooses_by_the_size(self):
        self.shader("s.comp", "data[256 * group + i] += gl_SubgroupSize;")
        for script, cause in (
            (f"{RUN} -g $((LANEWISE_SUBGROUP_SIZE / 32))", "the program chose"),
            (RUN.replace("iota:1024", "random:1024:u32:$LANEWISE_SUBGROUP_SIZE"), "its inputs differ"),
            (f"{RUN} --subgroup-size 8", "it had subgroups of 8 both times"),
        ):
            self.assertEqual(self.verdict("--", "sh", "-c", script), "not compared")
            self.assertIn(f"size 64, not compared: dispatch 1 of s.comp: {cause}", self.done.stdout)
            self.assertIn("fixed seeds", self.done.stdout)

    def test_versions_for_each_size_that_agree_are_the_same(self):
        self.write(
            "s.comp",
            """#version 450
            layout(local_size_x = SIZE) in;
            layout(binding = 0) buffer Data { uint data[]; };
            void main() { data[gl_GlobalInvocationID.x] *= 3; }""",
        )
        script = f"{RUN} -D SIZE=$LANEWISE_SUBGROUP_SIZE -g $((1024 / LANEWISE_SUBGROUP_SIZE))"
        self.assertEqual(self.verdict("--", "sh", "-c", script), "same")

    def test_malloc_leaves_no_noise_in_padding(self):
        self.shader("s.comp", "data[i] += 1;")
        self.assertEqual(self.verdict("--", "sh", "-c", f'test "$MALLOC_PERTURB_" = 255 && {RUN}'), "same")

    def test_one_dispatch_that_is_compared_is_enough(self):
        self.shader("s.comp", "data[i] += 1;")
        done = self.outcome(*TWO_SIZES, "--", "sh", "-c", f"{RUN}; {RUN.replace('1024', '512')} --subgroup-size 8")
        self.assertEqual(done.returncode, 0)
        self.assertIn("1 same, 1 not compared", done.stdout)
        self.assertIn("checked in 2 runs: dispatches (4), results between sizes (1)", done.stdout)
        self.assertIn("not checked: results between sizes (1)", done.stdout)

    def test_a_program_that_only_draws_passes_and_says_so(self):
        self.write("s.vert", "#version 450\nlayout(location = 0) in vec4 at;\nvoid main() { gl_Position = at; }")
        self.write("s.frag", "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(1); }")
        self.tool("glslangValidator", "-V", "s.vert", "s.frag")
        done = self.outcome(
            *TWO_SIZES, "--", LANEWISE.parent / "tests/draw_pair", MANIFEST, "vert.spv", "frag.spv", "out"
        )
        self.assertEqual((done.returncode, self.results()), (0, []), done.stdout)
        self.assertIn("draws were checked, but their results were not compared", done.stdout)

    def test_one_size_passes_and_says_so(self):
        self.shader("s.comp", "data[i] = gl_SubgroupSize;")
        self.assertIn("not compared, as there is only one size", self.call("check s.comp -b data=iota:1024 --sizes 8"))
