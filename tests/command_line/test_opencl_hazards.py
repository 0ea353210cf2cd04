"""Tests the hazards between OpenCL's commands, and the memory that they leave unwritten."""

from harness import LANEWISE, loads_a_driver
from scripting import ScriptTest

KERNELS = """kernel void add(global const uint* from, global uint* to) {
  uint value = from[get_global_id(0)];
  to[get_global_id(0)] = value + 1;
}
kernel void count(global uint* total) { atomic_inc(total); }
kernel void bytes(global uchar* to) { to[2 * get_global_id(0) - get_global_offset(0)] = 1; }
"""
READ, WRITE, INVALIDATE = 1, 2, 4


@loads_a_driver
class OpenClTest(ScriptTest):
    def client(self, script):
        self.write("script", script)
        self.write("kernels.cl", KERNELS)
        return LANEWISE.parent / "tests/scripted_opencl", "script", "kernels.cl"


class Hazards(OpenClTest):
    def test_a_finding_names_both_kernels_and_lines(self):
        self.twins(
            """kernel add a b queue=loose event=first
            - kernel add b c queue=loose
            + kernel add b c queue=loose after=first""",
            "<program>:2: error: hazard: read after write: this reads byte 0 of buffer 2 through buffer 'from'",
            "out-of-order queue: the later needs the earlier's event in its wait list",
            "<program>:3: note: earlier, this writes it through buffer 'to'",
            "dispatch 1",
            "dispatch 2",
        )

    def test_each_way_to_order_two_queues(self):
        for repair in (
            "barrier queue=other after=first",
            "marker event=second\n+ marker queue=other after=second",
            "finish",
            "wait first",
            "poll first",
            "callback first",
            "read unrelated blocking=1",
        ):
            self.twins(
                f"fill a event=first\n+ {repair}\nread a queue=other",
                "clEnqueueReadBuffer: error: hazard: read after write",
                "nothing orders queue 2 after queue 1",
                "clEnqueueFillBuffer: note",
            )

    def test_markers_and_barriers_in_an_out_of_order_queue(self):
        for fault, repair in (
            ("marker queue=loose", "barrier queue=loose"),
            ("barrier queue=loose after=other", "barrier queue=loose after=other,first"),
            ("marker queue=loose after=other event=m\n- wait m", "marker queue=loose event=m\n+ wait m"),
            ("read b queue=loose blocking=1 after=other", "finish queue=loose"),
        ):
            self.twins(
                f"""copy a c queue=loose event=first
                fill b queue=loose event=other
                - {fault}
                + {repair}
                write a queue=loose""",
                "write after read",
            )

    def test_a_wait_counts_only_for_commands_enqueued_after_it(self):
        self.twins(
            """user_event gate
            fill a event=first
            fill a queue=other after=gate
            - complete gate
            wait first
            + complete gate""",
            "write after write",
        )

    def test_the_bytes_really_touched_decide(self):
        self.twins(
            "kernel bytes a queue=loose\n- kernel bytes a queue=loose first=2\n+ kernel bytes a queue=loose first=1",
            "write after write: this writes byte 2 of",
        )
        self.twins("kernel add a b\n- fill b:252:4 queue=other\n+ fill b:256:4 queue=other", "byte 252 of")

    def test_atomics_conflict_only_with_other_accesses(self):
        self.twins(
            "kernel count a queue=loose\nkernel count a queue=loose\n+ barrier queue=loose\nread a queue=loose",
            "atomically writes",
        )

    def test_a_write_waits_for_every_reader(self):
        readers = "".join(f"read a queue=loose event=e{i} host=h{i}\n" for i in range(200))
        others = ",".join(f"e{i}" for i in range(1, 200))
        self.twins(
            f"{readers}- fill a queue=loose after={others}\n+ fill a queue=loose after=e0,{others}",
            "command 1 of queue 1",
        )

    def test_the_hosts_memory_is_shared_too(self):
        self.twins("read a host=h event=first\n+ wait first\nwrite b host=h queue=other", "the host's memory")

    def test_maps(self):
        self.twins(f"fill a\n+ finish\nmap a {READ} queue=other\nunmap a queue=other", "the mapping reads")
        self.twins(f"map a {WRITE}\n+ unmap a\nkernel add a b\n- unmap a", "it must be unmapped first")
        self.twins(f"map a:0:512 {READ}\ncopy a b\n- fill a:508:4\n+ fill a:512:4\nunmap a", "still mapped")

    def test_pinned_memory_is_no_hazard(self):
        done = self.clean(f"map new {WRITE}\nstore new\nwrite new2 host=new\nkernel add new2 b\nread b host=new")
        self.assertIn("host reads of mapped memory", done.stdout + done.stderr)


class UnwrittenMemory(OpenClTest):
    def test_each_way_to_write_it(self):
        for writer in (
            "fill new:{}",
            "write new:{}",
            "copy a:{0} new:{0}",
            f"map new {WRITE}\nstore new:{{}}\nunmap new",
            f"fill new\nmap new {INVALIDATE}\nstore new:{{}}\nunmap new",
        ):
            short, whole = (
                writer.format(f"0:{size}").replace("\n", f"\n{sign} ") for size, sign in ((252, "-"), (256, "+"))
            )
            self.twins(f"- {short}\n+ {whole}\ncopy new new2\nkernel add new2 b", "<program>:2", rule="uninitialised")
