"""Tests that a subgroup can wait for a texel that a later subgroup of its workgroup writes."""

from harness import CommandTest

SHADER = """#version 450
{pragma}
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Seen {{ uint seen; }};
layout(binding = 1, r32ui) uniform {qualifier} uimage2D flag;
uint peek(ivec2 at) {{ return imageLoad(flag, at).x; }}
void main() {{
  if (gl_LocalInvocationIndex == 0) {{
    uint value;
    while ((value = peek(ivec2(1, 0))) == 0) {{}}
    seen = value;
  }}
  if (gl_LocalInvocationIndex == 63) imageStore(flag, ivec2(1, 0), uvec4(9));
}}
"""


class CoherentImages(CommandTest):
    def test_each_way_of_saying_so_on_each_kind_of_target(self):
        model = "#pragma use_vulkan_memory_model"
        for pragma, qualifier in (("", "coherent"), ("", "volatile"), (model, "workgroupcoherent")):
            self.write("wait.comp", SHADER.format(pragma=pragma, qualifier=qualifier))
            for target in ("cpu", "interp", "gfx1030", "dg2"):
                with self.subTest(qualifier=qualifier, target=target):
                    printed = self.call(f"run wait.comp --target {target} -b seen=zeros:1 -i flag=zeros:2x1 -o seen")
                    self.assertEqual(printed, "seen: 9\n")

    def test_translation_keeps_the_image_coherent(self):
        self.write("wait.comp", SHADER.format(pragma="", qualifier="coherent"))
        self.assertRegex(self.call("compile wait.comp --target glsl"), r"coherent .*uimage2D")
