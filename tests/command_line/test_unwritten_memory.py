"""Tests what a program's shaders may do with memory that is unwritten, read-only or write-only."""

import test_opencl_hazards
import test_vulkan_hazards

KERNELS = """#define i get_global_id(0)
kernel void copy(global const uint* from, global uint* to) { to[i] = from[i]; }
kernel void add(global const uint* from, global uint* to) { to[i] = from[i] + 1; }
kernel void low_half(global const uint* from, global uint* to) { to[i] = (from[i] & 0xffff) + 1; }
kernel void look_up(global const uint* from, global uint* to) { to[i] = to[64 + from[i] % 2]; }
kernel void branch(global const uint* from, global uint* to) { if (from[i] == 7) to[i] = 1; }
kernel void discard(global const uint* from, global uint* to) { to[i] = select(0u, from[i] + 1, (uint)(i < 63)); }
kernel void count(global uint* total) { atomic_inc(total); }
kernel void component(global uint2* to) { to[i].y = 1; }
kernel void swizzle(global uint2* to) { to[i].y = to[i].x; }
kernel void either(global uint* a, global uint* b) { (i == 9 ? a + 1 : b)[i] = 1; }
typedef struct { uchar narrow; ushort wide; } Pair;
kernel void pairs(global Pair* to) { Pair own; own.narrow = 1; own.wide = 2; to[i] = own; }
kernel void members(global const Pair* from, global uint* to) { Pair own = from[i]; to[i] = own.narrow + own.wide; }
kernel void scale(global uint* data) { data[i] *= 3; }
kernel void gather(global const uint* from, global uint* to) { to[i] += from[i]; }
"""


class Kernels(test_opencl_hazards.OpenClTest):
    def client(self, script):
        command = super().client(script)
        self.write("kernels.cl", KERNELS)
        return command

    def unwritten(self, script, *parts):
        self.twins(script, *parts, rule="uninitialised")

    def test_a_result_an_address_and_a_branch(self):
        for kernel, reached in (("add", "buffer 'to'"), ("look_up", "an address"), ("branch", "a branch")):
            self.unwritten(f"- fill new:0:252\n+ fill new:0:256\nkernel {kernel} new a", f"the value reaches {reached}")

    def test_what_is_discarded(self):
        self.clean("fill new:0:252\nkernel discard new a")
        self.unwritten("fill new:0:252\nwrite new:252:2\n- kernel add new a\n+ kernel low_half new a")

    def test_a_copy_stays_unwritten(self):
        self.unwritten("fill new:0:252\nkernel copy new a\n+ fill a:252:4\nkernel add a b", "<program>:3")

    def test_a_copy_of_nothing_is_no_padding(self):
        self.unwritten("+ fill new:0:4\nkernel copy new a", "<program>:2")

    def test_the_padding_of_a_struct(self):
        self.unwritten("kernel pairs new\nkernel members new a\n- kernel add new b", "<program>:3")

    def test_padding_may_be_updated_in_place(self):
        self.unwritten("- fill new:0:64\n+ fill new:0:208\nfill new:256:768\nkernel scale new", "<program>:15")
        self.unwritten("fill new:0:208\nfill new:256:768\nkernel scale new\n- kernel add new a", "<program>:3")
        self.unwritten("+ fill new\nkernel scale new count=1", "<program>:15")
        self.unwritten("fill new:0:252\n+ fill new:252:4\nfill new2:0:256\nkernel gather new new2", "<program>:16")

    def test_a_counter(self):
        self.unwritten("+ fill new:0:4\nkernel count new", "<program>:8")

    def test_permissions(self):
        for faulty, repaired, flag in (
            ("copy a read_only", "copy read_only a", "READ"),
            ("copy write_only a", "copy a write_only", "WRITE"),
            ("swizzle write_only", "component write_only", "WRITE"),
            ("either read_only a", "either write_only a", "READ"),
        ):
            script = f"- kernel {faulty}\n+ kernel {repaired}"
            self.twins(script, f"made with CL_MEM_{flag}_ONLY", rule="forbidden-access")


VERTEX = f"""#version 450
layout(location = 0) out vec4 passed;
void main() {{{{
  gl_Position = {test_vulkan_hazards.WHOLE};
  {{}}
}}}}"""
FRAGMENT = """#version 450
layout(location = 0) in vec4 passed;
layout(location = 0) out vec4 colour;
void main() {{
  {}
}}"""


class Shaders(test_vulkan_hazards.VulkanTest):
    def test_a_copy_through_shared_memory_stays_unwritten(self):
        self.write(
            "mirror.comp",
            """#version 450
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer From { uint from[]; };
            layout(binding = 1) buffer To { uint to[]; };
            shared uint tile[64];
            void main() {
              uint i = gl_LocalInvocationIndex;
              tile[i] = from[i]; barrier(); to[63 - i] = tile[63 - i];
            }""",
        )
        steps = (
            "fill new:0:252",
            "dispatch mirror.comp buffer=new buffer=new2",
            "+ fill new2:252:4",
            "dispatch add.comp buffer=new2 buffer=b",
        )
        self.twins("\nbarrier <ALL>/<WRITE> <ALL>/<READ|WRITE>\n".join(steps), "add.comp", rule="uninitialised")

    def test_padding_in_mapped_memory_may_be_updated_in_place(self):
        self.write(
            "scale.comp",
            """#version 450
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer Data { float data[]; };
            void main() { data[gl_LocalInvocationIndex] *= 3; }""",
        )
        script = "- store new:0:128 value=0\n+ store new:0:244 value=0\ndispatch scale.comp buffer=new:0:256"
        self.twins(script, "scale.comp:4", rule="uninitialised")

    def draws(self, faulty, repaired, *parts, rule="uninitialised"):
        """Each version has the body of a vertex shader and that of a fragment shader."""
        for name, (vertex, fragment) in (("faulty", faulty), ("repaired", repaired)):
            self.write(f"{name}.vert", VERTEX.format(vertex))
            self.write(f"{name}.frag", FRAGMENT.format(fragment))
        script = "render p <CLEAR> <STORE>\n- draw faulty.vert faulty.frag\n+ draw repaired.vert repaired.frag\nend"
        self.twins(script, *parts, rule=rule)

    def test_a_variable_in_a_draw(self):
        body = "float x; if (gl_FragCoord.x > {}) x = 1; colour = vec4(x);"
        self.draws(("passed = vec4(1);", body.format(2)), ("passed = vec4(1);", body.format(0)), "faulty.frag:5", "'x'")

    def test_an_output_matters_only_if_the_fragment_shader_uses_it(self):
        fragment = "colour = passed.x > 0 ? passed.xyxy : passed;"
        self.draws(
            ("passed.xy = vec2(0);", fragment),
            ("passed.xy = vec2(1);", fragment),
            "faulty.frag:5: error: uninitialised: a read of an input that the vertex shader did not write",
        )

    def test_arithmetic_in_a_vertex_shader(self):
        vertex = "passed = vec4(sqrt(gl_VertexIndex - {}));"
        fragment = "colour = passed;"
        self.draws(
            (vertex.format(1), fragment), (vertex.format(0), fragment), "faulty.vert:5", rule="undefined-arithmetic"
        )
