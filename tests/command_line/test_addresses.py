"""Tests the buffers that `run` and `check` give a shader through device addresses."""

from harness import CommandTest

SHADER = """#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 4) in;
layout(buffer_reference) buffer Floats {{ float at[]; }};
layout(buffer_reference) buffer Table {{ Floats rows[]; }};
{declarations}
void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}
"""
PUSHED = "layout(push_constant) uniform Push { Floats data; };"


class Addresses(CommandTest):
    def shader(self, declarations, body):
        self.write("s.comp", SHADER.format(declarations=declarations, body=body))

    def test_a_buffer_with_the_name_of_its_pointer(self):
        for declarations in (
            PUSHED,
            "layout(binding = 0) uniform Block { Floats data; };",
            "layout(push_constant) uniform Push { uvec2 data; };",
        ):
            self.shader(declarations, "Floats(data).at[i] *= 1.5;" if "uvec2" in declarations else "data.at[i] *= 1.5;")
            source = "iota:4:f32" if "uvec2" in declarations else "iota:4"
            for target in ("cpu", "interp", "gfx1100"):
                self.assertEqual(
                    self.call(f"run s.comp -b data={source} -o data --target {target}"), "data: 0 1.5 3 4.5\n"
                )

    def test_tables_of_addresses(self):
        body = "table.rows[1].at[i] = table.rows[0].at[i] + 1;"
        for declarations in (
            "layout(push_constant) uniform Push { Table table; };",
            "layout(binding = 0) buffer Block { Floats rows[]; } table;",
        ):
            self.shader(declarations, body)
            inputs = "s.comp -b table=values:@Floats,@b+16 -b Floats=iota:4 -b b=zeros:8:f32"
            self.assertEqual(self.call(f"run {inputs} -o b"), "b: 0 0 0 0 1 2 3 4\n")
            self.assertRegex(self.call(f"check {inputs} --sizes 32,8"), "8  none +same\n")

    def test_an_address_in_no_buffer_is_a_finding(self):
        self.shader(PUSHED, "data.at[i] = 1;")
        for inputs in ("-b data=zeros:3", "-p data=0", "-b a=zeros:4:f32 -p data=@a+16"):
            for command in ("run", "run --sanitize", "check --sizes 32,8"):
                self.assertRegex(self.call(f"{command} s.comp {inputs}", status=1), "s.comp:9: .*a write of 4 bytes")

    def test_a_difference_names_the_buffer(self):
        self.shader(PUSHED, "data.at[i] = gl_SubgroupSize;")
        said = self.call("check s.comp -b data=zeros:4 --sizes 32,8", status=1)
        self.assertIn("s.comp:9: error: different results: element 0 of buffer 'data'", said)

    def test_an_address_whose_halves_are_apart(self):
        declarations = "layout(push_constant) uniform Push { uvec2 first, second; };"
        inputs = "s.comp -b a=zeros:4:f32 -p first=@a -p second=@a --sizes 32,8"
        self.shader(declarations, "Floats(uvec2(first.x, second.y)).at[i] = 1;")
        self.assertRegex(self.call(f"check {inputs}"), "8  none +same\n")
        self.shader(declarations, "Floats(uvec2(first.x, second.y)).at[i] = gl_SubgroupSize;")
        self.assertIn("error: different results", self.call(f"check {inputs}", status=1))

    def test_refusals(self):
        self.shader(PUSHED, "data.at[i] = 1;")
        self.refused("run s.comp", "'data' is missing")
        self.refused("run s.comp -p data=@absent", "@absent", "--buffer absent=")
        self.refused("run s.comp -b a=zeros:4 -p data=@a", "buffer 'a'", "name one")
        self.refused("run s.comp -b a=zeros:4:f32 -p data=@a+x", "@a+x")
        self.refused("run s.comp -b data=zeros:4 -b data=zeros:4", "twice")
