"""Tests how a finding leads to its place: the chain of calls, and what is shown when a shader has no lines."""

import json
import struct

from harness import LANEWISE, loads_a_driver
from sanitizing import BOTH, SanitizerTest

HELPERS = """
void put(uint at) {
  tile[at] = 1; // store
}
void put_next(uint at) {
  put(at + 1); // inner call
}"""
OPENCL_HELPERS = (
    HELPERS.replace("(uint at)", "(local uint* tile, uint at)").replace("put(at", "put(tile, at")
    + "\n#define put_next(at) put_next(tile, at)"
)
CALLS = """put_next(i / 2 + (i & 1) * 127);
  barrier();
  put_next(i); // outer call
  barrier();
  data[i] = tile[1];"""
OVERRUN = """uint sum = 0;
  for (uint k = 0; k < 4; ++k) sum += data[4 * i + k + 1] * 3;
  tile[i] = sum;
  barrier();
  if (tile[255 - i] == 1) data[0] = 1;"""


class Places(SanitizerTest):
    def compile(self, *flags):
        self.tool("glslangValidator", "--target-env", "vulkan1.1", *flags, "s.comp", "-o", "s.spv")

    def findings(self, name):
        return self.call(f"run {name} -b 0=iota:1024 --sanitize", status=1)

    def marked_lines(self, text):
        return [line for line in text.splitlines() if line.startswith("    > |")]

    def chain(self, name):
        return (
            f"      in 'put', called from {name}:{self.line('inner call')}\n"
            f"      in 'put_next', called from {name}:{self.line('outer call')}\n"
        )

    def test_the_chain_is_that_of_the_call_that_fails(self):
        for name, helpers in zip(BOTH, (HELPERS, OPENCL_HELPERS), strict=True):
            self.shader(name, CALLS, declarations=helpers)
            done, found = self.check(name, "--sizes 32")
            self.assertEqual(found, {("out-of-bounds", self.line("store"))})
            self.assertIn(self.chain(name), done.stderr)
            (result,) = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]
            frames = [frame["location"] for frame in result["stacks"][0]["frames"]]
            self.assertEqual(
                [frame["physicalLocation"]["region"]["startLine"] for frame in frames],
                [self.line(mark) for mark in ("store", "inner call", "outer call")],
            )
            self.assertEqual([frame["logicalLocations"][0]["name"] for frame in frames[:2]], ["put", "put_next"])

    def test_calls_that_an_optimiser_inlined(self):
        self.shader("s.comp", CALLS, declarations=HELPERS)
        self.compile("-gVS")
        self.tool("spirv-opt", "--inline-entry-points-exhaustive", "s.spv", "-o", "inlined.spv")
        self.assertIn(self.chain("s.comp"), self.findings("inlined.spv"))

    def test_a_stuck_loop_has_its_own_line_even_if_its_condition_folds_away(self):
        body = """uint sum = 0;
          for (uint k = 32; k >= 0; k /= 2) { // stuck
            sum += data[k];
          }
          data[64 + i] = sum;"""
        self.expect(body, ["timeout stuck"], "--sizes 32 --timeout 0.1")

    def test_a_module_without_lines_is_shown_as_glsl(self):
        self.shader("s.comp", OVERRUN)
        self.compile()
        text = self.findings("s.spv")
        (marked,) = self.marked_lines(text)
        self.assertIn("data[((4u * i) + k) + 1u]", marked)
        self.assertIn("| void main()\n", text)
        self.assertIn("for (uint k = 0u; k < 4u; k++)", text)

    def test_a_store_is_marked_in_its_function(self):
        self.shader("s.comp", CALLS, declarations=HELPERS)
        self.compile()
        self.assertRegex(self.findings("s.spv"), r"\| void put\(uint at\)\n    > \| +tile\[at\] = 1u;\n")

    def test_a_stripped_module_keeps_its_entry_point(self):
        self.shader("s.comp", OVERRUN)
        self.compile("-g0", "-e", "gather", "--source-entrypoint", "main")
        text = self.findings("s.spv")
        self.assertIn("in entry point 'gather'", text)
        self.assertIn("(set 0, binding 0)", text)
        self.assertEqual(len(self.marked_lines(text)), 1)

    def test_a_module_that_spirv_cross_refuses_is_still_reported(self):
        self.shader("s.comp", OVERRUN)
        self.compile()
        # SPIRV-Cross needs the header's bound on ids, which Lanewise ignores.
        module = bytearray((self.folder / "s.spv").read_bytes())
        struct.pack_into("<I", module, 12, 2)
        (self.folder / "s.spv").write_bytes(module)
        text = self.findings("s.spv")
        self.assertIn("error: out of bounds", text)
        self.assertEqual(self.marked_lines(text), [])

    @loads_a_driver
    def test_a_programs_finding_names_its_dispatch_and_pipeline(self):
        self.shader("s.comp", "if (group == 2) data[1024 + i] = 1;")
        self.compile("-g0")
        dispatch = {"do": "dispatch", "kernel": "fill \x1b rows", "memories": [0], "addresses": [], "numbers": []}
        plan = {
            "modules": {dispatch["kernel"]: "s.spv"},
            "memories": [{"size": 1024, "words": [0] * 1024}],
            "commands": [dispatch | {"groups": [2, 1]}, {"do": "barrier"}, dispatch | {"groups": [3, 2]}],
            "result": 0,
        }
        self.write("plan.json", json.dumps(plan))
        player = LANEWISE.parent / "tests/play_plan"
        for command in (["check", "--sizes", "32"], ["exec", "--sanitize"]):
            done = self.outcome(*command, "--report", "out.sarif", "--", player, "plan.json", "result.json")
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertIn(
                "in dispatch 2, 3 x 2 workgroups of 256, entry point 'main' of pipeline 'fill ? rows'\n", done.stderr
            )
            self.assertEqual(len(self.marked_lines(done.stderr)), 1)
            (result,) = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]
            self.assertEqual(set(result["locations"][0]["properties"]), {"command", "excerpt"})
