"""Tests what the sanitizer finds, and what it leaves alone."""

import re

from harness import EXAMPLES
from sanitizing import BOTH, SanitizerTest

GLSL_ONLY = ["s.comp"]


def sizes_that_differ(done):
    return sorted(int(size) for size in re.findall(r"(?m)^ *(\d+) .* different from", done.stdout))


class ReportedBugs(SanitizerTest):
    """These are mistakes that authors of real shaders have made."""

    def test_a_lane_mask_from_a_narrow_shift(self):
        body = """uint below = (1u << lane) - 1; // shift
                  data[i] = bitCount(subgroupBallot(true).x & below); // store"""
        done = self.expect(body, ["over-wide-shift shift store"], "", GLSL_ONLY)
        self.assertRegex(done.stderr, "inactive lane: over-wide shift: .*; at sizes 64, 128")

    def test_only_the_low_word_of_a_ballot(self):
        for name in BOTH:
            self.shader(
                name, "uint count = bitCount(subgroupBallot(true).x); if (lane == 0) atomicAdd(data[0], count);"
            )
            done, found = self.check(name)
            self.assertEqual((done.returncode, found, sizes_that_differ(done)), (1, set(), [64, 128]))
            self.assertRegex(done.stdout, r"size 64, .*dispatch 1 of .*element 0 of buffer 'data' .* is 128, not 256")

    def test_one_subgroup_scans_the_sums_of_all(self):
        done = self.expect(
            """uint sum = subgroupAdd(data[i]);
            if (lane == 0) tile[gl_SubgroupID] = sum;
            barrier();
            if (gl_SubgroupID == 0 && lane < gl_NumSubgroups) tile[128 + lane] = subgroupInclusiveAdd(tile[lane]);
            barrier();
            uint total = tile[128 + gl_NumSubgroups - 1]; // read
            data[i] = total; // store""",
            ["uninitialised read store"],
            "",
        )
        self.assertIn("a read of 'tile', which nothing wrote; at sizes 4, 8", done.stderr)

    def test_a_tile_for_narrow_subgroups(self):
        done = self.expect("if (gl_SubgroupID == 0) tile[lane] = i; // store", ["out-of-bounds store"], "", tile=64)
        self.assertRegex(
            done.stderr, r"at byte 256 is outside 'tile'.*invocation 64 \(lane 64 of subgroup 0\).*at size 128"
        )

    def test_a_shuffle_from_an_inactive_half(self):
        self.expect(
            """if (lane < 32) {
              uint other = subgroupShuffleXor(i, 32); // shuffle
              data[i] = other; // store
            }""",
            ["inactive-lane shuffle store"],
            "--sizes 64",
        )

    def test_a_missing_barrier(self):
        done = self.expect(
            """if (i < 128) tile[i] = i; // write
            if (i >= 128) data[i] = tile[i - 128]; // read""",
            ["data-race write read"],
            "",
        )
        self.assertIn("at sizes 4, 8, 16, 32, 64, 128", done.stderr)


class Example(SanitizerTest):
    def test_the_manuals_bug_and_its_fix(self):
        self.write("total.comp", (EXAMPLES / "total.comp").read_text())
        command = "check total.comp -b numbers=iota:256 -b total=zeros:1"
        self.assertRegex(self.call(command, status=1), "total.comp:20: error: inactive lane: .* at sizes 4, 8")
        self.assertEqual(self.call(f"{command} -D FIXED").count(" same"), 5)


class Races(SanitizerTest):
    def test_a_subgroup_barrier_orders_only_its_subgroup(self):
        body = """tile[i] = i; // write
                  subgroupBarrier();
                  atomicAdd(tile[i ^ 7], 1); // atomic"""
        self.expect(body, [], "--sizes 8,32,128")
        self.expect(body, ["data-race write atomic"], "--sizes 4")
        self.expect(body.replace("subgroupBarrier();", ""), ["data-race write atomic"])

    def test_a_write_after_other_reads(self):
        body = """if (i == 0) tile[0] = 1;
                  barrier();
                  uint seen = tile[0]; // read
                  BARRIER;
                  if (i == 255) tile[0] = seen + 1; // write"""
        self.expect(body.replace("BARRIER", ""), ["data-race read write"])
        self.expect(body.replace("BARRIER", "barrier()"), [])

    def test_lanes_that_store_together(self):
        self.expect("data[i / 2] = i; // write", ["data-race write write"])
        self.expect("data[i / 2] = 7;", [], "-g 2")

    def test_between_workgroups(self):
        body = """uint seen = data[i]; // read
                  barrier();
                  if (group == 1) data[i] = seen + 1; // write"""
        done = self.expect(body, ["data-race read write"], "-g 2 --sizes 32")
        self.assertRegex(done.stderr, r"(?s)workgroup \(1, 0, 0\).*races with this read.*workgroup \(0, 0, 0\)")

    def test_neighbouring_bytes_do_not_race(self):
        self.expect(
            "bytes[i] = uint8_t(i); barrier(); data[i] = bytes[255 - i];",
            [],
            names=GLSL_ONLY,
            declarations="shared uint8_t bytes[256];",
        )
        self.expect("((global uchar*)data)[256 * group + i] = i;", [], "-g 2", ["s.cl"])

    def test_an_atomic_needs_a_wide_enough_scope(self):
        body = "atomicAdd(data[0], 1u, gl_Scope{}, 0, 0); // atomic"
        self.expect(body.format("Workgroup"), [], names=GLSL_ONLY)
        self.expect(body.format("Workgroup"), ["data-race atomic atomic"], "-g 2", GLSL_ONLY)
        self.expect("atomicAdd(data[0], 1);", [], "-g 2")

    def test_the_last_workgroup_may_read_what_the_others_released(self):
        body = """if (i == 0) {{
              data[1 + group] = 9; // write
              {0};
              if (atomicAdd(data[0], 1) == 1) {{
                {0};
                data[5] = data[1]; // read
              }}
            }}"""
        self.expect(body.format("memoryBarrierBuffer()"), [], "-g 2", GLSL_ONLY)
        self.expect(body.format(""), ["data-race write read"], "-g 2")

    def test_a_lock_in_the_style_of_opencl_1(self):
        body = """volatile global uint* guarded = data;
            if (i == 0) {
              while (atomic_xchg(guarded, 1) != 0) {}
              guarded[1] += 1; // update
              FENCE;
              atomic_xchg(guarded, 0);
            }"""
        self.expect(body.replace("FENCE", "mem_fence(CLK_GLOBAL_MEM_FENCE)"), [], "-g 3 --sizes 32", ["s.cl"])
        self.expect(body.replace("FENCE", ""), ["data-race update update"], "-g 3 --sizes 32", ["s.cl"])

    def test_after_any_number_of_barriers(self):
        body = """for (uint k = 0; k < 9000 + data[0]; ++k) {{ {0}; }}
                  tile[i] = i; // write
                  {1};
                  atomicAdd(tile[i ^ 1], 1); // atomic"""
        for barrier in ("barrier()", "subgroupBarrier()", "if (gl_SubgroupID == 1) subgroupBarrier(); barrier()"):
            self.expect(body.format(barrier, ""), ["data-race write atomic"], "--sizes 32", GLSL_ONLY)
            self.expect(body.format(barrier, barrier), [], "--sizes 32", GLSL_ONLY)

    def test_in_a_buffer_of_half_a_gibibyte(self):
        self.shader("s.cl", "((global uchar*)data)[(1 << 29) + i / 2] = i; // write")
        said = self.call(f"run s.cl -b data=zeros:{(1 << 27) + 32} --sanitize", status=1)
        self.assertRegex(said, f"s.cl:{self.line('write')}: error: data race: .* at byte {1 << 29},")

    def test_divergent_barriers(self):
        self.expect("if (i >= 200) return;\nbarrier(); // wait", ["divergent-barrier wait"])
        self.expect("for (uint k = 0; k < 1 + i / 128; ++k) barrier(); // wait", ["divergent-barrier wait"])
        self.expect(
            "for (uint k = 0; k < 300; ++k) { tile[i] = k; barrier(); data[i] += tile[255 - i]; barrier(); }", []
        )


class UndefinedValues(SanitizerTest):
    def test_one_that_is_discarded_is_silent(self):
        self.expect(
            """uint sum = data[i];
            for (uint step = 1; step < gl_SubgroupSize; step *= 2) {
              uint other = subgroupShuffleUp(sum, step);
              if (lane >= step) sum += other;
            }
            uint unwritten = tile[i];
            data[i] = sum + (unwritten & 0u) + (i > 300 ? unwritten : 1u);""",
            [],
        )

    def test_a_bit_field_may_be_empty(self):
        self.expect(
            "data[i] = bitfieldExtract(int(data[i]), 0, int(i % 33)) + uint(subgroupInverseBallot(uvec4(5)));",
            [],
            "--sizes 32,64",
            GLSL_ONLY,
        )

    def test_a_private_variable(self):
        self.expect("uint x; if (i > 3) x = 1;\ndata[i] = x; // store", ["uninitialised store"])
        self.expect("uint x; if (i > 3) x = 1; if (i > 9) data[i] = x;", [])

    def test_a_variable_of_any_size_or_shape(self):
        self.expect(
            "uint own[30000]; own[i] = 1;\nuint x = own[i + data[1]]; // read\ndata[256 + i] = x; // store",
            ["uninitialised read store"],
            "--sizes 32",
        )
        self.expect(
            "S s; s.narrow = uint8_t(i); data[i] = s.narrow;\ndata[256 + i] = s.wide; // store",
            ["uninitialised store"],
            names=GLSL_ONLY,
            declarations="struct S { uint8_t narrow; uint wide; };",
        )

    def test_it_is_followed_through_memory_and_loops(self):
        self.expect(
            """uint own[4];
            own[i % 3] = i;
            uint x = own[i % 4]; // read
            for (uint k = 0; k < data[2]; ++k) x += k;
            tile[i] = x;
            barrier();
            if (tile[255 - i] > 5) data[300 + i] = 1; // branch""",
            ["uninitialised read branch"],
        )

    def test_as_an_address(self):
        done = self.expect("uint x = tile[i]; // read\ntile[i] = data[x % 8]; // load", ["uninitialised read load"])
        self.assertIn("reaches an address", done.stderr)


class Bounds(SanitizerTest):
    def test_buffers_and_private_arrays(self):
        self.expect("data[4 * i + 4] = 1; // store", ["out-of-bounds store"])
        self.expect("uint own[4] = {1, 2, 3, 4};\ndata[i] = own[i % 5]; // load", ["out-of-bounds load"])

    def test_a_pointer_that_cannot_be_traced(self):
        self.expect(
            "*(global uint*)((ulong)data + data[1] * 4 * (769 + i)) = 1; // store",
            ["out-of-bounds store"],
            names=["s.cl"],
        )

    def test_a_storage_image(self):
        done = self.expect(
            "if (i < 4) imageStore(picture, ivec2(4 - i, data[0]), vec4(1)); // store",
            ["out-of-bounds store"],
            "-i picture=zeros:4x1",
            GLSL_ONLY,
            declarations="layout(binding = 1, r32f) uniform image2D picture;",
        )
        self.assertIn("a write of texel (4, 0, 0) is outside image 'picture'", done.stderr)
