"""GLSL's newer extensions. Each either gives the results that its specification defines, or is refused by name."""

import numpy as np
from harness import CommandTest

TYPES = "EXT_shader_explicit_arithmetic_types"
LANES = """
    layout(local_size_x = 128) in;
    layout(binding = 0) buffer B { uvec4 r[]; };
    void main() [[maximally_reconverges]] {
      uint i = gl_LocalInvocationIndex;
      r[i].x = subgroupRotate(i, r[0].w + 3);
      r[i].y = subgroupClusteredRotate(uvec2(0, i), 5, 4).y;
      r[i].z = uint(subgroupQuadAny(i % 7 == 0)) + 2 * uint(subgroupQuadAll(i % 7 != 0));
      barrier();
      // The lanes that leave in the same iteration are together before the break.
      for (uint turn = 0;; ++turn) {
        if (turn == i % 3) { r[i].w = subgroupAdd(1); break; }
      }
    }"""
# The extensions, declarations and statements of a shader in which `x` is 3, and what it leaves in r[0].
RUNNING = [
    ("EXT_expect_assume", "", "assumeEXT(x < 9); r[0] = expectEXT(x, 1u) + expectEXT(uvec2(x, 5), uvec2(0)).y;", 8),
    (
        "EXT_control_flow_attributes2 EXT_function_control_attributes",
        "uint next(uint i) [[noinline]] { return i + 1; }",
        "[[min_iterations(1), max_iterations(9), peel_count(1)]] for (uint i = 0; i < x; ++i) r[0] += next(i);",
        9,
    ),
    (
        f"{TYPES} EXT_integer_dot_product",
        "",
        "r[0] = dotEXT(uvec2(x, 2), uvec2(4, 5)) + dotPacked4x8EXT(0xffu, -int(x))"
        " + dotAccSatEXT(i8vec4(-1), i8vec4(x), 1000);",
        22 - 765 + 988,
    ),
    (
        "EXT_spec_constant_composites",
        "layout(constant_id = 0) const uint a = 5; const uvec3 v = uvec3(a); const uint w[2] = {a, a + 1};",
        "r[0] = v.z + w[x & 1];",
        11,
    ),
    ("", "#pragma use_replicated_composites\nconst uint t[4] = {7, 7, 7, 7};", "r[0] = uvec4(x)[x] + t[x];", 10),
    ("EXT_nontemporal_keyword", "layout(binding = 0) nontemporal buffer N { uint n; };", "n = x + 1;", 4),
]
# The extensions and statements of a shader, and the capability that its refusal names.
REFUSED = [
    (f"{TYPES} EXT_bfloat16", "r[0] = uint(float(bfloat16_t(x)));", "BFloat16TypeKHR"),
    (f"{TYPES} EXT_float_e4m3", "r[0] = uint(float(floate4m3_t(float(x))));", "Float8EXT"),
    (
        "KHR_cooperative_matrix KHR_memory_scope_semantics",
        "coopmat<uint, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> m; m[0] = x; r[0] = m[0];",
        "CooperativeMatrixKHR",
    ),
    ("EXT_long_vector", "r[0] = vector<uint, 7>(x)[x];", "LongVectorEXT"),
    ("EXT_abort", 'abortEXT("%u", x);', "AbortKHR"),
]


class GlslExtensions(CommandTest):
    def write_shader(self, name, extensions, text):
        directives = "".join(f"#extension GL_{extension} : require\n" for extension in extensions.split())
        self.write(name, f"#version 460\n{directives}{text}\n")

    def command_for(self, extensions, declarations, statements):
        buffer = "layout(binding = 0) buffer B { uint r[]; };"
        main = f"void main() {{ uint x = r[0]; {statements} }}"
        self.write_shader("s.comp", extensions, f"{buffer}\n{declarations}\n{main}")
        return "run s.comp -b 0=values:3 -o 0"

    def shade(self, extensions, text, options):
        self.write_shader("s.frag", extensions, "layout(location = 0) out float result;\n" + text)
        self.call(f"run s.frag -o result=out.npy {options}")
        return np.load(self.folder / "out.npy").flatten().tolist()

    def test_reconvergence_rotation_and_quad_votes_together(self):
        subgroups = " ".join(f"KHR_shader_subgroup_{name}" for name in ("rotate", "vote", "arithmetic"))
        self.write_shader("s.comp", f"EXT_maximal_reconvergence EXT_shader_quad_control {subgroups}", LANES)
        for target, size in (("interp", 8), ("cpu", 4), ("cpu", 32), ("cpu", 128), ("gfx1100", 64), ("dg2", 16)):
            expected = [
                [
                    i // size * size + (i + 3) % size,
                    i // 4 * 4 + (i + 5) % 4,
                    1 if any(k % 7 == 0 for k in range(i // 4 * 4, i // 4 * 4 + 4)) else 2,
                    sum(k // size == i // size and k % 3 == i % 3 for k in range(128)),
                ]
                for i in range(128)
            ]
            with self.subTest(target=target, size=size):
                self.call(f"run s.comp -b r=zeros:512 -o r=out.npy --target {target} --subgroup-size {size}")
                self.assertEqual(np.load(self.folder / "out.npy").reshape(-1, 4).tolist(), expected)

    def test_a_quad_that_branches_as_one_has_derivatives(self):
        # Only a helper beyond the picture's edge has the x that sends the second quad into the branch.
        text = """layout(full_quads) in; layout(quad_derivatives) in;
            void main() [[maximally_reconverges]] {
              result = float(subgroupQuadAll(!gl_HelperInvocation));
              if (subgroupQuadAny(gl_FragCoord.x == 3.5)) result += dFdxFine(10 * gl_FragCoord.x);
            }"""
        extensions = "EXT_maximal_reconvergence EXT_shader_quad_control KHR_shader_subgroup_vote"
        for target in ("interp", "cpu", "gfx1100", "dg2"):
            self.assertEqual(self.shade(extensions, text, f"--size 3x2 --target {target}"), [1, 1, 10] * 2, target)

    def test_discard_ends_the_invocation(self):
        text = "void main() { if (gl_FragCoord.x > 1) discard; result = subgroupAdd(1.0); }"
        self.assertEqual(self.shade("KHR_shader_subgroup_arithmetic", text, "--size 2x2 --subgroup-size 4"), [2, 0] * 2)

    def test_sampling_with_a_computed_offset_and_a_shadow_level(self):
        np.save(self.folder / "row.npy", np.float32([0.125, 0.25, 0.75, 0.875]).reshape(1, 1, 4, 1))
        for extension, sampler, value, expected in (
            (
                "EXT_texture_offset_non_const",
                "sampler2DArray",
                "textureOffset(s, vec3(0), ivec2(x, 0)).x",
                [0.125, 0.25],
            ),
            ("EXT_texture_shadow_lod", "sampler2DArrayShadow", "textureLod(s, vec4(x, 0, 0, 0.5), 0)", [0, 1]),
        ):
            main = f"void main() {{ int x = int(gl_FragCoord.x); result = {value}; }}"
            text = f"layout(binding = 0) uniform {sampler} s; {main}"
            self.assertEqual(self.shade(extension, text, "--size 2x1 -i s=row.npy"), expected)

    def test_others_run(self):
        for *shader, expected in RUNNING:
            with self.subTest(shader[0]):
                self.assertEqual(self.call(self.command_for(*shader)).split()[-1], str(expected))

    def test_the_rest_are_refused_by_name(self):
        for extensions, statements, capability in REFUSED:
            self.refused(self.command_for(extensions, "", statements), "s.comp", f"{capability} is not supported")
