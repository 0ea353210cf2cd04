"""Writes small shaders in GLSL and in OpenCL C, and checks them. A comment such as `// race` names a line."""

import json

from harness import LANEWISE, CommandTest

GLSL = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 256) in;
layout(binding = 0) buffer Data {{ uint data[]; }};
shared uint tile[{tile}];
{declarations}
void main() {{
  uint i = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, group = gl_WorkGroupID.x;
  {body}
}}
"""
OPENCL = """#define barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define subgroupBarrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#define gl_SubgroupID get_sub_group_id()
#define gl_NumSubgroups get_num_sub_groups()
#define gl_SubgroupSize get_max_sub_group_size()
#define subgroupAdd sub_group_non_uniform_reduce_add
#define subgroupInclusiveAdd sub_group_non_uniform_scan_inclusive_add
#define subgroupBallot sub_group_ballot
#define subgroupShuffleXor sub_group_shuffle_xor
#define subgroupShuffleUp sub_group_shuffle_up
#define atomicAdd(place, value) atomic_add(&(place), value)
#define bitCount popcount
{declarations}
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void test(global uint* data) {{
  local uint tile[{tile}];
  uint i = get_local_id(0), lane = get_sub_group_local_id(), group = get_group_id(0);
  {body}
}}
"""
BOTH = ("s.comp", "s.cl")


class SanitizerTest(CommandTest):
    def shader(self, name, body, tile=256, declarations=""):
        self.text = (OPENCL if name.endswith(".cl") else GLSL).format(body=body, tile=tile, declarations=declarations)
        self.write(name, self.text)

    def line(self, mark):
        return next(number for number, line in enumerate(self.text.splitlines(), 1) if line.endswith(f"// {mark}"))

    def outcome(self, *words):
        return self.outcome_of(LANEWISE, *words)

    def check(self, name, options=""):
        """Runs `check` with no schedules, and returns the finished process and the rule and line numbers of each finding."""
        words = ["-b", "data=iota:1024", "--report", "out.sarif", "--schedules", "none", *options.split()]
        done = self.outcome("check", name, *words)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.assertNotIn("exit status", done.stdout)
        results = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]
        results = [it for it in results if it["ruleId"] != "different-results"]
        return done, {
            (
                it["ruleId"],
                *(
                    place["physicalLocation"]["region"].get("startLine")
                    for place in it["locations"] + it["relatedLocations"]
                ),
            )
            for it in results
        }

    def expect(self, body, expected, options="--sizes 32,8", names=BOTH, **parts):
        """Each of `expected` is a rule followed by the comments that name its lines. Returns the last process."""
        for name in names:
            self.shader(name, body, **parts)
            done, found = self.check(name, options)
            wanted = {(rule, *sorted(map(self.line, marks))) for rule, *marks in map(str.split, expected)}
            self.assertEqual({(rule, *sorted(lines)) for rule, *lines in found}, wanted, name + "\n" + done.stderr)
            if wanted:
                self.assertEqual(done.returncode, 1)
        return done
