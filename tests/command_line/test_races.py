"""Tests the race detector on each kind of memory, and on the rules of the memory models."""

import itertools
import os
import random
import re
from collections import defaultdict
from dataclasses import dataclass

from harness import LANEWISE, MANIFEST, CommandTest, loads_a_driver
from sanitizing import BOTH, SanitizerTest
from test_vulkan_hazards import FRAGMENT, WHOLE, VulkanTest

GLSL, OPENCL = ["s.comp"], ["s.cl"]
VULKAN_MODEL = "#pragma use_vulkan_memory_model\n"


class RaceTest(SanitizerTest):
    def finds(self, body, expected, options="", names=GLSL, declarations=""):
        """Like expect(), but at one size and on several threads. Returns what was printed."""
        for name in names:
            self.shader(name, body, declarations=declarations)
            words = ("run", name, "--sanitize", "-b", "data=iota:4096", *options.split())
            done = self.outcome_of(LANEWISE, *words, LANEWISE_THREADS="4")
            found = set()
            for finding in re.split(r"(?m)^(?=\S+ error: )", done.stderr)[1:]:
                rule = re.search("error: (.*?):", finding)[1].replace(" ", "-")
                found.add((rule, *sorted(map(int, re.findall(r"(?m)^s\.\w+:(\d+): (?:error|note)", finding)))))
            wanted = {(rule, *sorted(map(self.line, marks))) for rule, *marks in map(str.split, expected)}
            self.assertEqual((found, done.returncode), (wanted, 1 if wanted else 0), done.stderr)
        return done.stderr


class Memory(RaceTest):
    def test_an_image(self):
        parts = {
            "options": "-i picture=zeros:16x16",
            "declarations": "layout(binding = 1, r32ui) uniform uimage2D picture;",
        }
        body = """imageStore(picture, ivec2(i % 16, i / 16), uvec4(i)); // write
                  FENCE; barrier();
                  data[i] = imageLoad(picture, ivec2(i / 16, i % 16)).x; // read"""
        self.finds(body.replace("FENCE", "memoryBarrierImage()"), [], **parts)
        said = self.finds(body.replace("FENCE", "memoryBarrierBuffer()"), ["data-race write read"], **parts)
        self.assertRegex(said, r"(?s)image 'picture' .* at texel \(0, 1, 0\).*memoryBarrierImage")
        self.finds("imageAtomicAdd(picture, ivec2(i % 4, 0), 1u);", [], **parts)

    def test_a_device_address(self):
        declarations = """#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Words { uint at[]; };
            layout(push_constant) uniform Push { Words words; };"""
        parts = {"options": "-b words=zeros:512 -g 2", "declarations": declarations}
        self.finds("words.at[256 * group + i] += 1;", [], **parts)
        said = self.finds("words.at[255 * group + i] += 1; // update", ["data-race update update"], **parts)
        self.assertIn("at byte 1020 of", said)

    def test_pointers_that_cannot_be_traced(self):
        body = """uint own = 0;
                  SPACE uint* places[2] = {FIRST, SECOND};
                  *places[data[1]] = i; // write"""
        for space, first, second, races in (
            ("global", "data + 1000", "data + 256 + i", False),
            ("global", "data + 1000", "data + 256 + i / 2", True),
            ("local", "tile", "tile + i / 2", True),
            ("generic", "&own", "tile + i / 2", True),
            ("generic", "tile", "&own", False),
        ):
            text = body.replace("SPACE", space).replace("FIRST", first).replace("SECOND", second)
            self.finds(text, ["data-race write write"] if races else [], "--cl-options=-cl-std=CL3.0", OPENCL)

    def test_null_and_wild_pointers_are_findings(self):
        for space in ("global", "local", "private"):
            self.finds(f"{space} uint* p = 0;\np[i] = 1; // write", ["invalid-pointer write"], names=OPENCL)
            body = f"{space} uint* p = ({space} uint*)((ulong)data[1] << 40);\ndata[256 + i] = *p; // read"
            self.finds(body, ["out-of-bounds read"], names=OPENCL)
        self.finds("constant uint* p = 0;\ndata[i] = p[i]; // read", ["invalid-pointer read"], names=OPENCL)

    @loads_a_driver
    def test_a_descriptor_whose_memory_was_freed(self):
        self.write(
            "s.comp",
            """#version 450
            layout(binding = 0) buffer Results { uint r; };
            layout(binding = 1) buffer Stale { uint word; } buffers[3];
            layout(binding = 2, r32ui) uniform uimage2D images[3];
            void main() {
              r = buffers[1].word;
              imageStore(images[1], ivec2(0), uvec4(1));
            }""",
        )
        self.tool("glslangValidator", "-g", "--target-env", "vulkan1.2", "s.comp", "-o", "s.spv")
        client = (LANEWISE.parent / "tests/untidy_client", MANIFEST, "s.spv")
        said = self.outcome_of(LANEWISE, "exec", "--sanitize", "--", *client).stderr
        self.assertRegex(said, "s.comp:6: error: invalid pointer: a read of buffer .* has been freed")
        self.assertRegex(said, "s.comp:7: error: invalid pointer: a write of image .* has been freed")

    def test_two_threads_that_touch_one_word_once(self):
        body = "if (i == 0 && group % 8 == 0) data[0] = group; // write"
        for _ in range(3):
            self.finds(body, ["data-race write write"], "-g 16")
        self.finds("if (i == 0) data[0] = 7;", [], "-g 4000")

    def test_a_race_in_shared_memory_that_only_a_later_workgroup_has(self):
        self.finds("tile[group == 30 ? i / 2 : i] = i; // write", ["data-race write write"], "-g 32", BOTH)
        self.finds("tile[i / 2] = i * uint(group == 30); // write", ["data-race write write"], "-g 32")

    def test_a_load_into_a_volatile_variable_is_made(self):
        body = "data[i] = 1; // write\n{} uint seen = data[255 - i]; // read"
        self.finds(body.format("volatile"), ["data-race write read"], names=OPENCL)
        self.finds(body.format(""), [], names=OPENCL)

    def test_the_interpreter(self):
        self.finds("data[i / 2] = i; // write", ["data-race write write"], "--target interp", BOTH)


class Barriers(RaceTest):
    EXCHANGE = """{0}[i] = i; // write
                  {1};
                  data[256 + i] = {0}[255 - i]; // read"""
    RACE = ("data-race write read",)

    def test_glsl_names_only_shared_memory(self):
        self.finds(self.EXCHANGE.format("tile", "barrier()"), [])
        self.finds(self.EXCHANGE.format("data", "barrier()"), self.RACE)
        self.finds(self.EXCHANGE.format("data", "memoryBarrierBuffer(); barrier()"), [])
        self.finds(self.EXCHANGE.format("data", "barrier(); memoryBarrierBuffer()"), self.RACE)

    def test_a_fence_serves_only_the_invocations_that_pass_it(self):
        self.finds(self.EXCHANGE.format("data", "if (i < 256 + group) groupMemoryBarrier(); barrier()"), [])
        self.finds(self.EXCHANGE.format("data", "if (i < 255 + group) groupMemoryBarrier(); barrier()"), self.RACE)

    def test_opencl_names_its_memory(self):
        for memory, own, other in (("data", "GLOBAL", "LOCAL"), ("tile", "LOCAL", "GLOBAL")):
            for call in (
                "work_group_barrier(CLK_{}_MEM_FENCE)",
                "uint flags = CLK_{}_MEM_FENCE; work_group_barrier(flags)",
            ):
                options = "--cl-options=-cl-std=CL3.0"
                self.finds(self.EXCHANGE.format(memory, call.format(own)), [], options, OPENCL)
                body = "tile[i] = 0; barrier();\n" + self.EXCHANGE.format(memory, call.format(other))
                self.finds(body, self.RACE, options, OPENCL)

    def test_a_subgroup_barrier_orders_only_the_lanes_that_reach_it(self):
        body = """data[i] = i; // write
                  if (lane < 8) subgroupBarrier();
                  if (lane < 8) data[256 + i] = data[i ^ {}]; // read"""
        self.finds(body.format(7), [])
        self.finds(body.format(8), self.RACE)


class ReleasesAndAcquires(RaceTest):
    # Workgroup 1 waits for a flag from workgroup 0, and reads what that wrote.
    MESSAGE = """if (i == 0 && group == 0) {{
                   message = 5; // write
                   {release};
                 }}
                 if (i == 0 && group == 1) {{
                   while ({acquire} != 9) {{}}
                   data[100] = message; // read
                 }}"""

    def send(self, is_ordered, release, acquire, qualifier="coherent", model=""):
        declarations = f"""{model}layout(binding = 1) {qualifier} buffer Message {{ uint message; }};
            #define B gl_StorageSemanticsBuffer
            #define RELEASE(at, scope, more) atomicStore(data[at], 9u, gl_Scope##scope, B, gl_SemanticsRelease | more)
            #define ACQUIRE(at, scope, more) atomicLoad(data[at], gl_Scope##scope, B, gl_SemanticsAcquire | more)
            #define RELAXED(at) atomicLoad(data[at], gl_ScopeDevice, 0, 0)"""
        body = self.MESSAGE.format(release=release, acquire=acquire)
        self.finds(body, [] if is_ordered else ["data-race write read"], "-g 2 -b 0.1=zeros:1", GLSL, declarations)

    def test_both_sides_are_needed(self):
        self.send(True, "RELEASE(0, Device, 0)", "ACQUIRE(0, Device, 0)")
        self.send(False, "RELEASE(0, Device, 0)", "RELAXED(0)")
        self.send(False, "atomicExchange(data[0], 9)", "ACQUIRE(0, Device, 0)")

    def test_the_acquire_must_read_the_release(self):
        self.send(False, "RELEASE(1, Device, 0); atomicExchange(data[0], 9)", "ACQUIRE(0, Device, 0)")

    def test_only_an_update_continues_a_release_sequence(self):
        start = "atomicStore(data[0], 8u, gl_ScopeDevice, B, gl_SemanticsRelease); "
        self.send(True, start + "atomicAdd(data[0], 1)", "ACQUIRE(0, Device, 0)")
        self.send(False, start + "atomicStore(data[0], 9u, gl_ScopeDevice, 0, 0)", "ACQUIRE(0, Device, 0)")

    def test_a_fence_needs_the_scope_and_the_storage_class(self):
        for fence, is_ordered in (
            ("memoryBarrierBuffer", True),
            ("groupMemoryBarrier", False),
            ("memoryBarrierImage", False),
        ):
            self.send(is_ordered, f"{fence}(); atomicExchange(data[0], 9)", "atomicOr(data[0], 0)")

    def test_a_read_that_is_not_coherent_needs_a_fence_of_its_own(self):
        self.send(False, "memoryBarrierBuffer(); atomicExchange(data[0], 9)", "atomicOr(data[0], 0)", "")

    def test_availability_and_visibility(self):
        available, visible = (
            "RELEASE(0, Device, gl_SemanticsMakeAvailable)",
            "ACQUIRE(0, Device, gl_SemanticsMakeVisible)",
        )
        self.send(True, available, visible, "nonprivate", VULKAN_MODEL)
        self.send(False, available, visible, "", VULKAN_MODEL)
        self.send(False, "RELEASE(0, Device, 0)", visible, "nonprivate", VULKAN_MODEL)
        self.send(False, available, "ACQUIRE(0, Device, 0)", "nonprivate", VULKAN_MODEL)
        self.send(True, "RELEASE(0, Device, 0)", "ACQUIRE(0, Device, 0)", "devicecoherent", VULKAN_MODEL)

    def test_equal_stores_are_a_warning_in_the_vulkan_model(self):
        self.shader("s.comp", "data[0] = 7;", declarations=VULKAN_MODEL)
        done, _ = self.check("s.comp", "--sizes 32")
        self.assertEqual((done.returncode, "warning: data race" in done.stderr), (0, True), done.stderr)
        self.assertEqual(self.call("run s.comp -b data=zeros:1 -o data --sanitize"), "data: 7\n")
        self.assertIn("warning", self.call("run s.comp -b data=zeros:1 --sanitize", 1, LANEWISE_STRICT="1"))

    def test_a_relaxed_atomic_excuses_nothing(self):
        body = """volatile global uint* counter = data;
                  if (i == 0) atomic_inc(counter); // atomic
                  if (i == 1) counter[1] = counter[0]; // read"""
        self.finds(body, ["data-race atomic read"], names=OPENCL)

    def test_the_last_of_many_workgroups_sums_up_and_resets_the_counter(self):
        body = """if (i < 4) partial[4 * group + i] = i; // write
                  FENCE; barrier();
                  if (i == 0) tile[0] = atomicAdd(data[0], 1); // count
                  barrier();
                  if (tile[0] != gl_NumWorkGroups.x - 1) return;
                  for (uint k = i; k < 4 * gl_NumWorkGroups.x; k += 256) data[1 + i] += partial[k]; // read
                  if (i == 0) data[0] = 0; // reset"""
        parts = {
            "options": "-g 2000 -b partial=zeros:8000",
            "declarations": "layout(binding = 1) coherent buffer Partial { uint partial[]; };",
        }
        self.finds(body.replace("FENCE", "memoryBarrierBuffer()"), [], **parts)
        self.finds(body.replace("FENCE", ""), ["data-race write read", "data-race count reset"], **parts)

    def test_a_chain_through_every_workgroup(self):
        body = """if (i != 0) return;
                  while (atomic_load_explicit((global atomic_uint*)data, memory_order_acquire, memory_scope_device) != group) {}
                  data[1] += group;
                  atomic_store_explicit((global atomic_uint*)data, group + 1, memory_order_release, memory_scope_device);"""
        self.finds(body, [], "-g 300 --cl-options=-cl-std=CL3.0", OPENCL)


class Draws(VulkanTest):
    def findings(self, vertex="", fragment=""):
        buffer = "layout(binding = 0) buffer B { uint words[]; };\n"
        self.write("s.vert", f"#version 450\n{buffer}void main() {{ gl_Position = {WHOLE}; {vertex}; }}")
        own = "uint own = uint(gl_FragCoord.y) * 8 + uint(gl_FragCoord.x);"
        self.write("s.frag", f"{FRAGMENT}{buffer}void main() {{ colour = vec4(1); {own} {fragment}; }}")
        script = "fill a\nbarrier <ALL>/<WRITE> <ALL>/<READ|WRITE>\nrender p <CLEAR> <STORE>\ndraw s.vert s.frag buffer=a\nend"
        return self.run_script(script)[1]

    def test_fragments(self):
        self.assertEqual(self.findings(fragment="words[own] += 1"), [])
        self.assertEqual(self.findings(fragment="atomicAdd(words[0], 1)"), [])
        # These two fragments are in different blocks, so one lane shades both.
        self.assertEqual(self.findings(fragment="if (own % 32 == 0) words[0] += 1"), ["data-race"])

    def test_vertices(self):
        self.assertEqual(self.findings(vertex="words[gl_VertexIndex] = gl_VertexIndex"), [])
        self.assertEqual(self.findings(vertex="words[0] = gl_VertexIndex"), ["data-race"])

    def test_between_the_stages(self):
        self.assertEqual(
            self.findings("gl_Position.z = min(words[5], 1u) / 2.0", "if (own == 0) words[5] = 0"), ["data-race"]
        )


INVOCATIONS, GROUPS, SUBGROUP = 64, 2, 8
TYPES = {"uchar": 1, "ushort": 2, "uint": 4, "uint4": 16}
BARRIERS = {"barrier": INVOCATIONS, "sub_group_barrier": SUBGROUP}


@dataclass
class Statement:
    """Is one access, or a barrier. `condition` and `index` read the same in Python as in C."""

    kind: str
    space: str
    type: str = "uint"
    condition: str = ""
    index: str = ""

    @staticmethod
    def random(rng):
        space = rng.choice(("global", "local"))
        kind = rng.choice(("read", "read", "write", "write", "atomic", *BARRIERS))
        index = f"{rng.choice((0, 1, 1, 1, 2, 3, 17))} * (i ^ {rng.choice((0, 0, 0, 1, 7, 9))}) + {rng.choice((0, 0, 1, 64))}"
        if space == "global":
            index += f" + {rng.choice((0, 64, 64, 256))} * g"
        condition = rng.choice(("i < 64", "i < 64", "i == 3", "i < 8", "i % 2 == 1", "i + g == 9"))
        return Statement(kind, space, "uint" if kind == "atomic" else rng.choice(list(TYPES)), condition, index)

    def text(self, line):
        if self.kind in BARRIERS:
            return f"{self.kind}(CLK_{self.space.upper()}_MEM_FENCE);"
        place = f"(({self.space} {self.type}*)in_{self.space})[{self.index}]"
        action = {
            "read": f"sum += (uint4)({place});",
            "write": f"{place} = ({self.type})(0x01010101u * ((64 * g + i + 128 * {line}) % 251));",
            "atomic": f"atomic_inc(&{place});",
        }
        return f"if ({self.condition}) {action[self.kind]}"


def races_in(statements):
    """Returns the pairs of statements that race, by comparing every two accesses to each byte."""
    accesses = defaultdict(list)
    for line, it in enumerate(statements):
        if it.kind in BARRIERS:
            continue
        place = eval(f"lambda g, i: {it.index} if {it.condition} else None")
        for g, i in itertools.product(range(GROUPS), range(INVOCATIONS)):
            if (index := place(g, i)) is not None:
                for byte in range(index * TYPES[it.type], (index + 1) * TYPES[it.type]):
                    accesses[it.space, g if it.space == "local" else 0, byte].append((line, g, i))
    races = set()
    for (space, _, _), sharers in accesses.items():
        for (first, g, i), (second, h, j) in itertools.combinations(sharers, 2):
            if {statements[first].kind, statements[second].kind} in ({"read"}, {"atomic"}) or (g, i) == (h, j):
                continue
            between = [
                BARRIERS[it.kind] for it in statements[first:second] if it.kind in BARRIERS and it.space == space
            ]
            if g != h or all(i // size != j // size for size in between):
                races.add((first, second))
    return races


class RandomPrograms(CommandTest):
    HEAD = """kernel void test(global uint4* in_global, global uint4* sums) {
        local uint4 in_local[1200];
        uint i = get_local_id(0), g = get_group_id(0);
        uint4 sum = 0;
        for (uint k = i; k < 1200; k += 64) in_local[k] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        """

    def test_against_brute_force(self):
        """Each program is sound, except that with an odd seed its last statement races."""
        first_line = self.HEAD.count("\n") + 1
        for seed in range(int(os.environ.get("LANEWISE_TEST_SEEDS", "16"))):
            rng, statements = random.Random(seed), []
            while len(statements) < 12 + seed % 2:
                longer = [*statements, Statement.random(rng)]
                races = races_in(longer)
                if bool(races) == (len(longer) > 12) and races != {(12, 12)}:
                    statements = longer
            text = self.HEAD + "\n".join(it.text(line) for line, it in enumerate(statements))
            self.write("s.cl", text + "\nsums[64 * g + i] = sum; }")
            words = f"-b in_global=zeros:8192 -b sums=zeros:512 -g {GROUPS} --subgroup-size {SUBGROUP}".split()
            said = self.outcome_of(LANEWISE, "run", "s.cl", "--sanitize", *words).stderr
            lines = [int(line) - first_line for line in re.findall(r"(?m)^s.cl:(\d+): (?:error: data race|note)", said)]
            found = {tuple(sorted(pair)) for pair in zip(lines[::2], lines[1::2], strict=True)}
            self.assertTrue(found <= races and bool(found) == bool(races) == bool(said), f"seed {seed}\n{text}\n{said}")
