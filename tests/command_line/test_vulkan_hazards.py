"""Tests the hazards between Vulkan's commands, and the memory that they leave unwritten.

Khronos's validation layer is the second judge. It must have no complaint about a repaired script, and must find the
hazard in a faulty one wherever it can see it.
"""

import re

from harness import LANEWISE, MANIFEST, loads_a_driver
from scripting import ScriptTest

# A script writes these as <NAME>, or as <NAME|NAME> for several flags.
CONSTANTS = {
    "NONE": 0, "TOP": 0x1, "INDIRECT": 0x2, "VERTEX_INPUT": 0x4, "VERTEX": 0x8, "FRAGMENT": 0x80, "EARLY": 0x100,
    "LATE": 0x200, "OUTPUT": 0x400, "COMPUTE": 0x800, "TRANSFER": 0x1000, "BOTTOM": 0x2000, "GRAPHICS": 0x8000,
    "ALL": 0x10000, "COPY": 1 << 32, "RESOLVE": 1 << 33, "BLIT": 1 << 34,
    "INDIRECT_READ": 0x1, "INDEX_READ": 0x2, "ATTRIBUTE_READ": 0x4, "UNIFORM_READ": 0x8, "INPUT_READ": 0x10,
    "SHADER_READ": 0x20, "SHADER_WRITE": 0x40, "COLOUR_READ": 0x80, "COLOUR_WRITE": 0x100, "DEPTH_READ": 0x200,
    "DEPTH_WRITE": 0x400, "TRANSFER_READ": 0x800, "TRANSFER_WRITE": 0x1000, "READ": 0x8000, "WRITE": 0x10000,
    "SAMPLED_READ": 1 << 32, "STORAGE_READ": 1 << 33,
    "UNDEFINED": 0, "GENERAL": 1, "SOURCE": 6, "TARGET": 7, "PRESENT": 1000001002,
    "LOAD": 0, "CLEAR": 1, "ANY": 2, "STORE": 0, "DISCARD": 1, "STORE_NONE": 1000301000,
    "OUTSIDE": 0xFFFFFFFF, "BY_REGION": 1, "SUSPEND": 2, "RESUME": 4,
}  # fmt: skip
TRANSFERRED = "<TRANSFER>/<TRANSFER_WRITE>"
TO_TRANSFER = "<TRANSFER>/<TRANSFER_READ|TRANSFER_WRITE>"
COMPUTED = "<COMPUTE>/<SHADER_WRITE>"
DRAWN = "<OUTPUT>/<COLOUR_WRITE>"
TO_OUTPUT = "<OUTPUT>/<COLOUR_READ|COLOUR_WRITE>"

COMPUTE = """#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words words; uint first; };
#define i (gl_LocalInvocationIndex + first)
#define xy ivec2(i % 8, i / 8)
"""
TARGET = "layout(binding = 1) writeonly buffer To { uint to[]; };\n"
FRAGMENT = "#version 450\nlayout(location = 0) out vec4 colour;\n"
WHOLE = "vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1)"
SHADERS = {
    "add.comp": COMPUTE + TARGET + "layout(binding = 0) readonly buffer From { uint from[]; };\n"
    "void main() {\n  uint value = from[i];\n  to[i] = value + 1;\n}",
    "uniform.comp": COMPUTE + TARGET + "layout(binding = 0) uniform U { uint u; }; void main() { to[i] = u + 1; }",
    "sample.comp": COMPUTE + TARGET + "layout(binding = 0) uniform sampler2D s;\n"
    "void main() { to[i] = uint(texelFetch(s, xy, 0).x); }",
    "paint.comp": COMPUTE + "layout(binding = 0) writeonly uniform image2D p;\n"
    "void main() { imageStore(p, xy, vec4(1)); }",
    "pointer.comp": COMPUTE + "void main() { words.at[i] += 1; }",
    "count.comp": COMPUTE + "layout(binding = 0) buffer C { uint total; }; void main() { atomicAdd(total, 1); }",
    "whole.vert": f"#version 450\nvoid main() {{ gl_Position = {WHOLE}; }}",
    "fetch.vert": "#version 450\nlayout(location = 0) in vec4 position; void main() { gl_Position = position; }",
    "read.vert": "#version 450\nlayout(binding = 0) readonly buffer B { vec4 shift; };\n"
    f"void main() {{ gl_Position = {WHOLE} + shift; }}",
    "plain.frag": FRAGMENT + "void main() { colour = vec4(1); }",
    "empty.frag": "#version 450\nvoid main() {}",
    "sample.frag": FRAGMENT + "layout(binding = 0) uniform sampler2D s; void main() { colour = texture(s, vec2(0)); }",
    "input.frag": FRAGMENT + "layout(binding = 0, input_attachment_index = 0) uniform subpassInput s;\n"
    "void main() { colour = subpassLoad(s); }",
}
DRAW = "draw whole.vert plain.frag"
LAYER_NAMES = {"read after write": "READ.AFTER.WRITE|READ.RACING", "write after read": "WRITE.AFTER.READ"}


def flags_of(match):
    return str(sum(CONSTANTS[name] for name in match[1].split("|")))


@loads_a_driver
class VulkanTest(ScriptTest):
    validates = False

    def setUp(self):
        super().setUp()
        for name, text in SHADERS.items():
            self.write(name, text)

    def client(self, script):
        self.write("script", re.sub(r"<([A-Z_|]+)>", flags_of, script))
        return LANEWISE.parent / "tests/scripted_vulkan", MANIFEST, "script", str(int(self.validates))


class SeenByTheLayer(VulkanTest):
    validates = True

    def run_script(self, script):
        return super().run_script(
            script, VK_LAYER_ENABLES="VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
        )

    def compare(self, faulty, repaired):
        kind = re.search(r"hazard: (\w+ after \w+)", faulty.stderr)[1]
        self.assertRegex(faulty.stdout, f"SYNC-HAZARD-({LAYER_NAMES.get(kind, 'WRITE.(AFTER|RACING).WRITE')})")
        self.assertNotIn("Validation Error", repaired.stdout)

    def test_a_finding_names_both_commands_and_the_barrier(self):
        self.twins(
            f"""label frame
            label first
            dispatch add.comp buffer=a buffer=b
            label
            + old_barrier {COMPUTED} <COMPUTE>/<SHADER_READ>
            label second
            dispatch add.comp buffer=b buffer=c""",
            "add.comp:11: error: hazard: read after write: this reads byte 0 of buffer 'b' through buffer 'from'",
            "nothing orders the two: it needs a barrier from COMPUTE_SHADER (SHADER_STORAGE_WRITE) to COMPUTE_SHADER "
            "(SHADER_STORAGE_READ)",
            "add.comp:12: note: earlier, this writes it through buffer 'to'",
            "dispatch 1",
            "dispatch 2",
            "in 'frame' > 'first'",
            "in 'frame' > 'second'",
        )

    def test_the_three_kinds_on_buffers(self):
        self.twins(
            f"update a\n+ barrier {TRANSFERRED} {TO_TRANSFER}\ncopy a b", "read after write", "vkCmdUpdateBuffer"
        )
        self.twins("copy a b\n+ barrier <TRANSFER>/0 <TRANSFER>/0\nfill a", "write after read", "from COPY to CLEAR")
        self.twins(f"fill a\n+ barrier {TRANSFERRED} {TO_TRANSFER}\nqueries a", "write after write", "QueryPoolResults")

    def test_the_three_kinds_on_images(self):
        self.twins(f"clear p\n+ barrier {TRANSFERRED} {TO_TRANSFER} image=p\nblit p q", "texel (0, 0) of image 'p'")
        self.twins("copy_image p q\n+ barrier <COPY>/0 <COPY>/0\nupload a p left=5 width=1", "texel (5, 0)")
        self.twins("blit p q\n+ barrier <BLIT>/<WRITE> <RESOLVE>/<WRITE>\nresolve samples q", "vkCmdResolveImage")

    def test_masks_that_fall_short(self):
        for fault, reason in (
            ("<COMPUTE>/0 <COPY>/<TRANSFER_READ>", "not made available"),
            ("<BOTTOM>/<WRITE> <COPY>/<TRANSFER_READ>", "not made available"),
            (f"{COMPUTED} <COPY>/<TRANSFER_WRITE>", "not made visible"),
            (f"{COMPUTED} <TOP>/<READ>", "not made visible"),
            (f"{COMPUTED} <BLIT>/<TRANSFER_READ>", "nothing orders"),
            ("<FRAGMENT>/<SHADER_WRITE> <COPY>/<TRANSFER_READ>", "nothing orders"),
            (f"{COMPUTED} <COPY>/<TRANSFER_READ> buffer=b:0:128", "byte 128 of buffer 'b'"),
        ):
            self.twins(
                f"""dispatch add.comp buffer=a buffer=b
                - barrier {fault}
                + barrier {COMPUTED} <COPY>/<TRANSFER_READ> buffer=b
                copy b c""",
                reason,
            )

    def test_each_kind_of_descriptor_has_its_access_flag(self):
        self.twins(
            f"""fill a
            - barrier {TRANSFERRED} <COMPUTE>/<STORAGE_READ>
            + barrier {TRANSFERRED} <COMPUTE>/<UNIFORM_READ>
            dispatch uniform.comp uniform=a buffer=b""",
            "(UNIFORM_READ)",
        )
        self.twins(
            f"""dispatch paint.comp image=p
            + barrier {COMPUTED} <COMPUTE>/<SHADER_READ>
            dispatch sample.comp sampled=p buffer=b""",
            "(SHADER_SAMPLED_READ)",
        )

    def test_an_access_scope_has_only_the_stages_named(self):
        self.twins(
            f"""declare q
            clear p
            - barrier {TRANSFERRED} <VERTEX>/<SHADER_READ>
            + barrier {TRANSFERRED} <FRAGMENT>/<SHADER_READ>
            render q <CLEAR> <STORE>
            draw whole.vert sample.frag sampled=p
            end""",
            "not made visible",
            "to FRAGMENT_SHADER",
        )

    def test_chains(self):
        self.twins(
            """copy a b
            barrier <COPY>/0 <VERTEX>/0
            - barrier <COMPUTE>/0 <TRANSFER>/0
            + barrier <FRAGMENT>/0 <TRANSFER>/0
            fill a""",
            "write after read",
        )

    def test_what_fixed_functions_read(self):
        self.twins(
            f"""fill a
            + barrier {TRANSFERRED} <INDIRECT>/<INDIRECT_READ>
            dispatch count.comp buffer=b indirect=a""",
            "vkCmdDispatchIndirect: error",
        )
        for draw, side, name in (
            (f"{DRAW} indirect=a", "<INDIRECT>/<INDIRECT_READ>", "INDIRECT_COMMAND_READ"),
            (f"{DRAW} indices=a", "<VERTEX_INPUT>/<INDEX_READ>", "INDEX_READ"),
            ("draw fetch.vert plain.frag vertices=a", "<VERTEX_INPUT>/<ATTRIBUTE_READ>", "VERTEX_ATTRIBUTE_READ"),
            ("draw read.vert plain.frag buffer=a", "<VERTEX>/<SHADER_READ>", "to VERTEX_SHADER"),
        ):
            self.twins(f"fill a\n+ barrier {TRANSFERRED} {side}\nrender p <CLEAR> <STORE>\n{draw}\nend", name)

    def test_events(self):
        sides = f"{TRANSFERRED} {TO_TRANSFER} e"
        self.twins(f"+ fill a\nset_event {sides}\n- fill a\nwait_event {sides}\ncopy a b", "read after write")

    def test_layout_transitions(self):
        for first, fault, repair, last, part in (
            ("download p a", "<TOP>/0 <ALL>/0", "<COPY>/0 <ALL>/0", "", "write after read: the layout transition"),
            ("upload a p", "<COPY>/0 <ALL>/0", f"{TRANSFERRED} <ALL>/0", "", "needs the source COPY (TRANSFER_WRITE)"),
            ("", "<TOP>/0 <COPY>/0", f"<TOP>/0 {TO_TRANSFER}", "download p a", "needs the destination COPY"),
        ):
            self.twins(
                f"{first}\n- barrier {fault} image=p to=<SOURCE>\n+ barrier {repair} image=p to=<SOURCE>\n{last}", part
            )

    def test_load_and_store_operations(self):
        one_pass = "subpass colour=0\nbegin_pass\nend"
        self.twins(
            f"clear p\nattachment p <LOAD> <STORE>\n+ dependency <OUTSIDE> 0 {TRANSFERRED} {TO_OUTPUT}\n{one_pass}",
            "the load operation reads",
        )
        self.twins(
            f"download p a\nattachment p <ANY> <STORE>\n+ dependency <OUTSIDE> 0 <TRANSFER>/0 {TO_OUTPUT}\n{one_pass}",
            "the load operation writes",
        )
        self.twins(
            f"attachment p <CLEAR> <STORE>\n+ dependency 0 <OUTSIDE> {DRAWN} {TO_TRANSFER}\n{one_pass}\ndownload p a",
            "the store operation writes",
        )

    def test_the_implicit_dependencies_of_a_render_pass(self):
        self.twins(
            f"""download p a
            attachment p <CLEAR> <STORE> from=<UNDEFINED>
            + dependency <OUTSIDE> 0 <TRANSFER>/0 {TO_OUTPUT}
            subpass colour=0
            begin_pass
            end""",
            "vkCmdBeginRenderPass: error: hazard: write after read: the layout transition",
        )
        self.twins(
            f"""attachment p <CLEAR> <STORE> to=<SOURCE>
            + dependency 0 <OUTSIDE> {DRAWN} {TO_TRANSFER}
            subpass colour=0
            begin_pass
            end
            download p a""",
            "vkCmdEndRenderPass: note: earlier, the layout transition",
        )

    def test_subpasses(self):
        self.twins(
            f"""attachment p <CLEAR> <STORE>
            attachment q <CLEAR> <STORE>
            subpass colour=0
            subpass input=0 colour=1
            + dependency 0 1 {DRAWN} <FRAGMENT|OUTPUT>/<INPUT_READ|COLOUR_WRITE>
            begin_pass
            {DRAW}
            end
            draw whole.vert input.frag input=p
            end""",
            "it needs a subpass dependency from COLOR_ATTACHMENT_OUTPUT (COLOR_ATTACHMENT_WRITE) to FRAGMENT_SHADER "
            "(INPUT_ATTACHMENT_READ)",
        )
        self.twins(
            f"""attachment p <CLEAR> <STORE>
            subpass colour=0
            subpass colour=0
            + dependency 0 1 {DRAWN} {TO_OUTPUT}
            begin_pass
            {DRAW}
            {DRAW}
            end
            {DRAW}
            end""",
            "write after write",
        )


class BeyondTheLayer(VulkanTest):
    def test_device_addresses(self):
        self.twins(
            f"dispatch pointer.comp address=a\n+ barrier {COMPUTED} {TO_TRANSFER}\ncopy a b",
            "pointer.comp:8: error: hazard: read after write: this writes byte 0 of buffer 'a' through a pointer",
            "vkCmdCopyBuffer: note: later, this reads it",
        )

    def test_the_bytes_really_touched_decide(self):
        add = "dispatch add.comp buffer=a buffer=b"
        self.twins(f"{add}\n- {add} first=63\n+ {add} first=64", "write after write: this writes byte 252")
        self.twins("upload a p width=4\n- upload a p left=3 width=4\n+ upload a p left=4 width=4", "texel (3, 0)")

    def test_shader_read_does_not_cover_uniforms(self):
        self.twins(
            f"""fill a
            - old_barrier {TRANSFERRED} <COMPUTE>/<SHADER_READ>
            + old_barrier {TRANSFERRED} <COMPUTE>/<READ>
            dispatch uniform.comp uniform=a buffer=b""",
            "not made visible",
        )

    def test_availability_and_visibility_may_be_apart(self):
        available, visible = f"barrier {TRANSFERRED} <VERTEX>/0 buffer=a", "barrier <VERTEX>/0 <COPY>/<READ>"
        self.twins(f"fill a\n+ {available}\n{visible}\n- {available}\ncopy a b", "read after write")
        self.twins(
            f"""fill a
            barrier {TRANSFERRED} <COPY>/0
            - barrier <COMPUTE>/0 <COPY>/<READ>
            + barrier <COPY>/0 <COPY>/<READ>
            copy a b""",
            "not made visible",
        )

    def test_a_write_after_a_write_needs_only_availability(self):
        self.twins(
            f"fill a\n- barrier <ALL>/0 <ALL>/<WRITE>\n+ barrier {TRANSFERRED} <ALL>/0\nfill a", "not made available"
        )

    def test_atomics_conflict_only_with_other_accesses(self):
        count = "dispatch count.comp buffer=a"
        self.twins(f"{count}\n{count}\n+ barrier {COMPUTED} {TO_TRANSFER}\ncopy a b", "atomically writes")

    def test_dynamic_rendering(self):
        depth = "render depth <CLEAR> <DISCARD>\ndraw whole.vert empty.frag\nend"
        self.twins(
            f"{depth}\n+ barrier <LATE>/<DEPTH_WRITE> <EARLY>/<DEPTH_WRITE>\n{depth}",
            "from LATE_FRAGMENT_TESTS (DEPTH_STENCIL_ATTACHMENT_WRITE) to EARLY_FRAGMENT_TESTS",
        )
        self.twins(
            f"render samples <CLEAR> <DISCARD> resolve=p\nend\n+ barrier {DRAWN} {TO_TRANSFER}\ndownload p a",
            "the resolve operation writes",
        )
        self.twins(
            f"""- render p <CLEAR> <STORE>
            + render p <CLEAR> <STORE> flags=<SUSPEND>
            {DRAW}
            end
            - render p <LOAD> <STORE>
            + render p <LOAD> <STORE> flags=<RESUME>
            {DRAW}
            end""",
            "the load operation reads",
        )
        self.twins(
            "- render p <LOAD> <STORE>\n+ render p <LOAD> <STORE_NONE>\nend\ndownload p a", "the store operation"
        )

    def test_a_subpass_that_reads_what_it_drew(self):
        sides = f"{DRAWN} <FRAGMENT>/<INPUT_READ> flags=<BY_REGION>"
        self.twins(
            f"""attachment p <CLEAR> <STORE>
            subpass input=0 colour=0
            dependency 0 0 {sides}
            begin_pass
            {DRAW}
            + old_barrier {sides}
            draw whole.vert input.frag input=p
            end""",
            "input.frag:4: error: hazard: read after write",
        )

    def test_a_subpass_dependency_orders_only_its_subpass(self):
        self.twins(
            f"""declare q
            attachment p <CLEAR> <STORE>
            fill a
            subpass colour=0
            dependency <OUTSIDE> 0 {TRANSFERRED} <VERTEX>/<SHADER_READ>
            begin_pass
            end
            + barrier <VERTEX>/0 <VERTEX>/0
            render q <CLEAR> <STORE>
            draw read.vert plain.frag buffer=a
            end""",
            "nothing orders",
        )

    def test_submissions_order_nothing_by_themselves(self):
        for repair in (
            "wait",
            "wait fence=f",
            "wait semaphore=timeline value=1",
            f"barrier {TRANSFERRED} {TO_TRANSFER}",
        ):
            self.twins(f"fill a\nsubmit fence=f signal=timeline/<ALL>/1\n+ {repair}\ncopy a b", "submission 2")

    def test_semaphores_between_queues(self):
        for signal, wait in (("<COMPUTE>", "<ALL>"), ("<ALL>", "<COMPUTE>")):
            self.twins(
                f"""fill a
                - submit signal=s/{signal}
                + submit signal=s/<TRANSFER>
                queue 1
                copy a b
                - submit wait=s/{wait}
                + submit wait=s/<COPY>""",
                "it needs a wait for a semaphore from the other queue at COPY",
            )
        self.twins(
            """submit signal=timeline/<ALL>/1
            fill a
            submit signal=timeline/<ALL>/5
            queue 1
            barrier <ALL>/<WRITE> <ALL>/<WRITE>
            fill a
            - submit wait=timeline/<ALL>/1
            + submit wait=timeline/<ALL>/2""",
            "write after write",
        )

    def test_a_wait_may_be_submitted_before_its_signal(self):
        self.clean("queue 1\ncopy a b\nsubmit wait=timeline/<ALL>/1\nqueue 0\nfill a\nsubmit signal=timeline/<ALL>/1")

    def test_host_writes_to_memory_in_use(self):
        sides = "<ALL>/0 <ALL>/0 e"
        for repair in ("wait", "wait fence=f", "wait event=e"):
            self.twins(
                f"""dispatch add.comp buffer=a buffer=b
                set_event {sides}
                submit fence=f
                store a:256:4 value=1
                + {repair}
                store a:252:4 value=1""",
                "add.comp:11: error: hazard: host write to memory in use",
                "buffer 'a'",
            )
        self.twins("copy a b\nsubmit\n+ wait\nstore a value=1\ncopy a c", "host write")
        self.twins("fill a\nsubmit fence=f\nfill b\nsubmit\nwait fence=f\n+ store a value=1\n- store b value=1", "'b'")

    def test_presentation(self):
        def frame(number, source="<TRANSFER>", wait=True):
            return f"""acquire ready{number}
                barrier {source}/0 {TO_TRANSFER} image=screen from=<UNDEFINED> to=<TARGET>
                clear screen
                barrier {TRANSFERRED} <NONE>/0 image=screen to=<PRESENT>
                submit wait=ready{number}/<TRANSFER> signal=done{number}/<ALL>
                present {f"wait=done{number}" if wait else ""}
                """

        def only(sign, text):
            return "".join(f"{sign} {line}\n" for line in text.splitlines())

        self.twins(only("-", frame(0, wait=False)) + only("+", frame(0)), "vkQueuePresentKHR: error")
        self.twins(frame(0) + frame(1) + only("-", frame(2, "<TOP>")) + only("+", frame(2)), "vkAcquireNextImageKHR")

    def test_a_long_program_with_one_barrier_missing(self):
        steps = [
            f"copy a:{4 * (i % 256)}:4 b:{4 * (i % 256)}:4\nbarrier {TRANSFERRED} {TO_TRANSFER} buffer=b"
            for i in range(5000)
        ]
        self.twins("\n".join(steps) + f"\nfill b:8:4\n+ barrier {TRANSFERRED} {TO_TRANSFER}\ncopy b c", "byte 8 of")


class UnwrittenMemory(VulkanTest):
    FULL = "barrier <ALL>/<WRITE> <ALL>/<READ|WRITE>"

    def unwritten(self, script, *parts):
        self.twins(script.replace("\n\n", f"\n{self.FULL}\n"), *parts, rule="uninitialised")

    def test_each_way_to_write_a_buffer(self):
        for writer in ("fill new:0:{}", "update new:0:{}", "store new:0:{} value=7", "copy a:0:{0} new:0:{0}"):
            self.unwritten(
                f"- {writer.format(252)}\n+ {writer.format(256)}\n\ncopy new new2\n\ndispatch add.comp buffer=new2 buffer=b",
                "add.comp:11",
            )

    def test_the_host_may_write_the_pattern_itself(self):
        done = self.clean("store new:0:256\ndispatch add.comp buffer=new buffer=b")
        self.assertIn("host reads of mapped memory", done.stdout + done.stderr)

    def test_the_host_may_write_between_submissions(self):
        add = "dispatch add.comp buffer=new buffer=b"
        self.unwritten(f"store new:0:256 value=0\n{add}\nsubmit\nwait\n+ store new:256:256 value=0\n{add} first=64")

    def test_images(self):
        read = "\n\ndispatch sample.comp sampled=p buffer=b"
        for script in (
            "- barrier <ALL>/0 <ALL>/0 image=p from=<UNDEFINED>\n+ declare p",
            "- render p <CLEAR> <DISCARD>\n+ render p <CLEAR> <STORE>\nend",
            f"render p <ANY> <STORE>\n+ {DRAW}\nend",
            "declare p\n+ clear new\n\ncopy_image new p",
            "declare p\n- upload a new width=7\n+ upload a new\n\nblit new p",
            "declare p\n+ clear samples\n\nresolve samples p",
            "- render samples <LOAD> <STORE> resolve=p\n+ render samples <CLEAR> <STORE> resolve=p\nend",
        ):
            self.unwritten(script + read, "sample.comp")

    def test_what_fixed_functions_read(self):
        for draw, part in (
            (f"{DRAW} indirect=new", "an indirect argument from byte 0 of buffer 'new'"),
            (f"{DRAW} indices=new", "an index"),
            ("draw fetch.vert plain.frag vertices=new", "a vertex attribute"),
        ):
            self.unwritten(f"declare p\n+ fill new\n\nrender p <CLEAR> <STORE>\n{draw}\nend", part)


class VertexBounds(VulkanTest):
    def test_an_attribute_past_its_buffer(self):
        self.twins(
            """render p <CLEAR> <STORE>
            - draw fetch.vert plain.frag vertices=a:992:0
            + draw fetch.vert plain.frag vertices=a:976:0
            end""",
            "element 2 of the vertex attribute at location 0, whose buffer has 2",
            rule="out-of-bounds",
        )
