"""Tests the schedules of `check`, each with a shader that relies on what a GPU need not do and with its repair."""

import re

from sanitizing import BOTH, SanitizerTest

WORKGROUPS, LANES, LOCK_STEP, RECONVERGENCE = 1, 2, 3, 4
LOAD = "atomicLoad({}, gl_ScopeDevice, 0, 0)"
STORE = "atomicStore({}, {}, gl_ScopeDevice, 0, 0)"


class ScheduleTest(SanitizerTest):
    def dependences(self, name="s.comp", options=""):
        """Runs `check`, and gives the seed and the line of each schedule dependence."""
        sizes = [] if "--sizes" in options else ["--sizes", "32"]
        self.done = self.outcome("check", name, "-b", "data=iota:1024", "--validate", *sizes, *options.split())
        found = re.findall(r":(\d+): error: schedule dependence: .* the seed is (\d+)", self.done.stderr)
        self.assertEqual(self.done.returncode, int("error:" in self.done.stderr), self.done.stdout + self.done.stderr)
        return [(int(seed), int(line)) for line, seed in found]

    def is_sound(self, name="s.comp", options=""):
        self.assertEqual((self.dependences(name, options), self.done.stderr), ([], ""))

    def relies_on(self, seed, mark, name="s.comp", options=""):
        self.assertEqual(self.dependences(name, options), [(seed, self.line(mark))], self.done.stderr)


class Workgroups(ScheduleTest):
    WAIT = f"""if (i == 0) {{
          uint place = PLACE;
          if (place > 0) while ({LOAD.format("data[place]")} != 1000 + place) {{}} // wait
          {STORE.format("data[place + 1]", "1001 + place")};
        }}"""

    def test_waiting_for_one_that_need_not_have_started(self):
        self.shader("s.comp", self.WAIT.replace("PLACE", "group"))
        for target in ("cpu", "interp"):
            self.relies_on(WORKGROUPS, "wait", options=f"-g 4 --target {target}")
        self.assertIn("hangs in this loop, in workgroup (3, 0, 0)", self.done.stderr)
        self.is_sound(options="-g 4 --schedules none")
        self.assertIn("not checked: results under a schedule, as --schedules is none", self.done.stdout)
        self.assertIn("1001 1002 1003 1004", self.call("run s.comp -b data=iota:1024 -g 4 -o data --sanitize"))

    def test_a_barrier_across_workgroups_does_not_wait_for_the_time_limit(self):
        self.shader(
            "s.comp",
            f"""if (i == 0) {{
              atomicAdd(data[0], 1);
              while ({LOAD.format("data[0]")} < gl_NumWorkGroups.x) {{}} // wait
            }}""",
        )
        said = self.call("check s.comp -b data=zeros:1 -g 2 --sizes 32 --timeout 0", status=1)
        self.assertIn(f"s.comp:{self.line('wait')}: error: schedule dependence: the dispatch hangs", said)
        self.is_sound()

    def test_a_long_queue_of_work_is_no_hang(self):
        self.shader("s.comp", "if (i == 0) while (atomicAdd(data[0], 1) < 2500000) {}")
        self.is_sound(options="-g 2")

    def test_waiting_for_an_earlier_ticket(self):
        self.shader("s.comp", self.WAIT.replace("PLACE", "atomicAdd(data[0], 1)"))
        self.is_sound(options="-g 4 --schedules 1-12")

    def test_a_wait_that_gives_up_is_no_hang(self):
        self.shader(
            "s.comp",
            f"""if (i == 0) {{
              for (uint tries = 0; tries < 200000 && {LOAD.format("data[group]")} != 9; ++tries) {{}}
              {STORE.format("data[group + 1]", "9u")};
            }}""",
        )
        self.is_sound(options="-g 3")

    def test_the_highest_id_need_not_be_the_last(self):
        body = f"""if (i == 0) {{
              atomicAdd(data[1], 5);
              if (IS_LAST) data[2] = {LOAD.format("data[1]")}; // store
            }}"""
        self.shader("s.comp", body.replace("IS_LAST", "group == 3"))
        self.relies_on(WORKGROUPS, "store", options="-g 4")
        self.assertRegex(self.done.stderr, r"(?s)element 2 .* is 6, not 21.*note: this read .* it is 6, not 21")
        self.shader("s.comp", body.replace("IS_LAST", "atomicAdd(data[0], 1) == 3"))
        self.is_sound(options="-g 4")

    def test_results_that_rightly_depend_on_the_order_of_atomics(self):
        for body in (
            "if (i % 4 == 0) data[1 + 64 * group + i / 4] = atomicAdd(data[0], 1);",
            "if (i % 8 == 0) data[1 + atomicAdd(data[0], 1)] = 256 * group + i;",
            "uint slot = atomicAdd(data[0], 1); if (slot < 100) data[1 + slot] = 256 * group + i;",
            "atomicExchange(data[0], 256 * group + i);",
            "atomicCompSwap(data[0], 0, 1 + 256 * group + i);",
            "if (i == 0) data[1 + group] = atomicExchange(data[0], group);",
            f"atomicMin(data[300 + group], {LOAD.format('data[299 + group]')});",
            """if (i == 0) tile[0] = 0;
            barrier();
            if (i % 8 == 0) tile[1 + atomicAdd(tile[0], 1)] = i;
            barrier();
            if (i < 32) data[32 * group + i] = tile[1 + i];""",
            """if (i == 0) {
              while (atomicCompSwap(data[0], 0, 1) != 0) {}
              memoryBarrierBuffer();
              data[1] = 3 * data[1] + group;
              memoryBarrierBuffer();
              atomicExchange(data[0], 0);
            }""",
        ):
            with self.subTest(body):
                self.shader("s.comp", body)
                self.dependences(options="-g 4 --schedules 1-8")
                self.assertNotIn("schedule dependence", self.done.stderr)

    def test_what_could_not_be_compared_is_said(self):
        self.shader("s.comp", "if (i == 0) data[1 + group] = atomicAdd(data[0], 1);")
        self.is_sound(options="-g 4")
        self.assertIn("results under a schedule (1), as they depend on the order of atomics", self.done.stdout)


class Lanes(ScheduleTest):
    def plane(self, size, body):
        self.shader("s.comp", body)
        self.write("s.comp", self.text.replace("local_size_x = 256", size))

    def test_neighbours_in_a_row_need_not_be_neighbouring_lanes(self):
        square = "local_size_x = 8, local_size_y = 8"
        self.plane(square, "uint other = subgroupShuffleXor(data[i], 1); // shuffle\ndata[256 + i] = other; // store")
        self.relies_on(LANES, "store")
        self.assertIn(f"s.comp:{self.line('shuffle')}: note: this subgroup operation", self.done.stderr)
        self.relies_on(LANES, "store", options="--schedules 2")
        self.is_sound(options="--schedules 1,3-6")
        self.plane(
            square, "i = gl_SubgroupID * gl_SubgroupSize + lane; data[256 + i] = subgroupShuffleXor(data[i], 1);"
        )
        self.is_sound(options="--schedules 1-12")

    def test_every_order_has_each_invocation_once(self):
        body = """uvec3 id = gl_LocalInvocationID;
            atomicAdd(data[i], subgroupAdd(0) + 1 + id.x + 10 * id.y + 100 * id.z);"""
        self.plane("local_size_x = 6, local_size_y = 4, local_size_z = 3", body)
        self.is_sound(options="--schedules 2,6,10")
        self.assertIn("results under a schedule (3)", self.done.stdout)

    def test_a_line_keeps_its_order(self):
        for size in ("local_size_x = 64", "local_size_y = 64"):
            self.plane(size, "data[256 + i] = subgroupShuffleXor(data[i], 1);")
            self.is_sound(options="--schedules 1-12")

    def test_partial_sums_may_be_of_other_invocations(self):
        self.plane(
            "local_size_x = 16, local_size_y = 8",
            "uint sum = subgroupAdd(data[i]); if (lane == 0) data[256 + gl_SubgroupID] = sum;",
        )
        self.is_sound()

    def test_a_scan_of_a_whole_workgroup_in_opencl(self):
        self.write(
            "s.cl",
            """kernel void k(global uint* data) {
              uint i = get_local_linear_id();
              data[i] = work_group_scan_inclusive_add(data[i]);
            }""",
        )
        self.is_sound("s.cl", "-l 8,8 --cl-options=-cl-std=CL3.0")


class LockStep(ScheduleTest):
    SUM = """tile[i] = data[i];
        tile[256 + i] = 0;
        barrier();
        for (uint step = 16; step > 0; step /= 2) {
          uint sum = tile[i] + (lane < step ? tile[i + step] : 0);
          WAIT;
          tile[i] = sum;
          WAIT;
        }
        if (lane == 0) data[512 + i] = tile[i]; // store"""

    def test_a_sum_without_barriers(self):
        for name in BOTH:
            self.shader(name, self.SUM.replace("WAIT", ""), tile=512)
            self.relies_on(LOCK_STEP, "store", name)
            self.shader(name, self.SUM.replace("WAIT", "subgroupBarrier()"), tile=512)
            self.is_sound(name, "--schedules 1-8")

    def test_atomics_do_not_race_but_do_not_wait_either(self):
        body = f"""tile[i] = 0;
            barrier();
            {STORE.format("tile[i]", "data[i]")};
            WAIT;
            data[256 + i] = {LOAD.format("tile[i ^ 16]")}; // store"""
        self.shader("s.comp", body.replace("WAIT", ""))
        for target in ("cpu", "interp"):
            self.relies_on(LOCK_STEP, "store", options=f"--target {target}")
        self.shader("s.comp", body.replace("WAIT", "subgroupBarrier()"))
        self.is_sound()

    def test_a_suppressed_race_covers_its_results(self):
        self.shader("s.comp", self.SUM.replace("WAIT", ""), tile=512)
        self.write("known.txt", "data race: s.comp:*")
        self.is_sound(options="--suppress known.txt")


class Reconvergence(ScheduleTest):
    APPEND = """bool keep = data[256 + i] % 3 == 0;
        if (CONDITION) {
          uvec4 keepers = subgroupBallot(keep);
          uint base = 0;
          if (subgroupElect()) base = atomicAdd(data[0], subgroupBallotBitCount(keepers));
          base = subgroupBroadcastFirst(base); // broadcast
          if (keep) data[512 + base + subgroupBallotExclusiveBitCount(keepers)] = i; // store
        }"""

    def test_in_a_branch_that_only_some_lanes_took(self):
        self.shader("s.comp", self.APPEND.replace("CONDITION", "keep"))
        for options in ("--target cpu", "--target interp", "--sizes 128"):
            self.relies_on(RECONVERGENCE, "store", options=options)
        self.assertIn(f"s.comp:{self.line('broadcast')}: note: this subgroup operation", self.done.stderr)

    def test_asking_for_it(self):
        self.shader(
            "s.comp",
            self.APPEND.replace("CONDITION", "keep"),
            declarations="#extension GL_EXT_maximal_reconvergence : require",
        )
        self.write("s.comp", self.text.replace("main()", "main() [[maximally_reconverges]]"))
        self.is_sound()

    def test_in_a_branch_that_the_whole_subgroup_took(self):
        self.shader("s.comp", self.APPEND.replace("CONDITION", "subgroupBallot(keep) != uvec4(0)"))
        self.is_sound(options="--sizes 32,8 --schedules 1-12")

    def test_a_partition_is_one_operation(self):
        self.shader(
            "s.comp",
            """if (i % 5 != 0) {
              uvec4 part = subgroupPartitionNV(i % 3);
              data[i] = subgroupAdd(part.x);
            }
            if (i == 7) data[300] = 1;
            data[512 + i] = subgroupAdd(1);""",
            declarations="#extension GL_NV_shader_subgroup_partitioned : require",
        )
        self.is_sound()
        self.assertIn("results under a schedule (1)", self.done.stdout)


class Options(ScheduleTest):
    def test_bad_seeds(self):
        self.shader("s.comp", "data[i] = 1;")
        for seeds in ("0", "3-2", "all", "1,,2", "1-4000000000"):
            self.refused(f"check s.comp -b data=iota:1024 --schedules {seeds}", "--schedules")
