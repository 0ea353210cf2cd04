"""Tests the sanitizer's checks of subscripts, alignment, uniform operands and asynchronous copies."""

from sanitizing import SanitizerTest

GLSL, OPENCL = ["s.comp"], ["s.cl"]


class RuleTest(SanitizerTest):
    def twins(self, body, faulty, repaired, expected, names, options="", **parts):
        """Puts each of two texts in place of the `$`, and returns what is said of the faulty one."""
        options = f"--sizes 32 {options}"
        self.expect(body.replace("$", repaired), [], options, names, **parts)
        return self.expect(body.replace("$", faulty), expected, options, names, **parts).stderr


class Subscripts(RuleTest):
    BIN = "struct Bin { uint slots[4]; uint count; };"

    def test_the_next_member_or_row_of_a_variable(self):
        body = """uint rows[2][3] = {{1, 2, 3}, {4, 5, 6}};
                  BIN bin; bin.count = 0;
                  for (uint k = 0; k < 4 + $; ++k) bin.slots[k] = k; // member
                  data[i] = bin.count + rows[0][i % (3 + $)]; // row
                  int column = INT(i % 2) - $;
                  data[i] += rows[1][column]; // before"""
        for names, macros in (
            (GLSL, "#define BIN Bin\n#define INT int"),
            (OPENCL, "#define BIN struct Bin\n#define INT"),
        ):
            expected = [f"out-of-bounds {mark}" for mark in ("member", "row", "before")]
            said = self.twins(body, "1", "0", expected, names, declarations=f"{self.BIN}\n{macros}")
            self.assertIn("index 4 is outside an array of 4 elements", said)
        self.assertIn("index -1 is outside an array of 3 elements", said)

    def test_the_next_member_of_a_buffer(self):
        block = "layout(binding = 1) buffer Bins { Bin bins[]; };"
        body = "atomicAdd(bins[0].slots[i % $], 1); // atomic"
        expected = ["out-of-bounds atomic"]
        self.twins(body, "5", "4", expected, GLSL, "-b bins=zeros:10", declarations=self.BIN + block)
        self.twins(
            "global struct Bin* bins = (global void*)data;" + body, "5", "4", expected, OPENCL, declarations=self.BIN
        )

    def test_an_overrun_is_reported_once(self):
        body = "uint rows[2][3] = {{1, 2, 3}, {4, 5, 6}};\ndata[i] = rows[1][i % $]; // load"
        self.assertEqual(self.twins(body, "4", "3", ["out-of-bounds load"], GLSL + OPENCL).count("error:"), 1)

    def test_what_c_allows(self):
        self.expect(
            """struct Bin bin = {{1, 2, 3, 4}, 5};
            uint sum = (&bin.slots[4])[-1] + ((global struct Open*)data)->rest[i + 300];
            for (uint* p = bin.slots; p != &bin.slots[4]; ++p) sum += *p;
            uint rows[2][2] = {{1, 2}, {3, 4}};
            data[i] = sum + ((uint*)rows)[i % 4];""",
            [],
            "--sizes 32",
            OPENCL,
            declarations=self.BIN + "struct Open { uint count; uint rest[1]; };",
        )

    def test_hlsl(self):
        self.write(
            "s.hlsl",
            """RWStructuredBuffer<uint> data;
            groupshared uint rows[2][4];
            [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
              rows[0][data[i] + SHIFT] = i;
              data[i] = rows[0][i + SHIFT];
            }""",
        )
        self.assertEqual(self.check("s.hlsl", "--sizes 32 -D SHIFT=0")[1], set())
        self.assertEqual(self.check("s.hlsl", "--sizes 32 -D SHIFT=1")[1], {("out-of-bounds", 4), ("out-of-bounds", 5)})


class Alignment(RuleTest):
    def test_pointers_that_are_cast(self):
        body = """tile[i] = i; barrier();
                  global char* bytes = (global char*)(data + 512);
                  uint sum = *(global uint*)(bytes + 4 * i + 4 - 2 * $); // scalar
                  sum += ((global uint4*)(data + 516 - $))[i % 8].w; // vector
                  local uint2* pairs = (local uint2*)(tile + 2 - $);
                  sum += pairs[i % 8].x; // local
                  sum += vloada_half4(0, (global half*)bytes + 4 - $).x; // halves
                  sum += *(global uint*)((ulong)bytes + data[1000] - $); // untraced
                  data[i] = sum;"""
        marks = ("scalar", "vector", "local", "halves", "untraced")
        said = self.twins(body, "1", "0", [f"misaligned-access {mark}" for mark in marks], OPENCL)
        self.assertRegex(said, "a read of buffer 'data' .* must be aligned to 16 bytes, but is off by 12")

    def test_a_device_address(self):
        declarations = """#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Quads { uvec4 at[]; };
            layout(push_constant) uniform Push { Quads quads; };"""
        for offset, expected in ((16, []), (4, ["misaligned-access load"])):
            options = f"--sizes 32 -b more=iota:64:u32 -p quads=@more+{offset}"
            self.expect(
                "uvec4 quad = quads.at[i % 8]; // load\ndata[i] = quad.y;",
                expected,
                options,
                GLSL,
                declarations=declarations,
            )

    def test_what_needs_less_alignment(self):
        self.expect(
            "data[i] = vload4(i % 8, data + 513).y + ((global struct Packed*)(data + 512))[i].wide;",
            [],
            "--sizes 32",
            OPENCL,
            declarations="struct __attribute__((packed)) Packed { char narrow; uint wide; };",
        )


class Constants(RuleTest):
    def test_a_write_to_one(self):
        body = "uint own[2]; own[i % 2] = i;\nif (i == 0) ((uint*)(ulong)$)[data[1]] = 1; // store\ndata[i + 2] = table[1];"
        self.expect(body.replace("$", "own"), [], "--sizes 32", OPENCL, declarations="constant uint table[2] = {1, 2};")
        self.shader("s.cl", body.replace("$", "table"), declarations="constant uint table[2] = {1, 2};")
        self.assertEqual([line for _, line in self.check("s.cl", "--sizes 32")[1]], [self.line("store")])


class UniformOperands(RuleTest):
    EXTENSIONS = "\n".join(
        f"#extension GL_{name} : require"
        for name in ("EXT_nonuniform_qualifier", "KHR_shader_subgroup_quad", "KHR_shader_subgroup_rotate")
    )

    def test_an_index_into_descriptors(self):
        declarations = f"""{self.EXTENSIONS}
            layout(binding = 1) readonly buffer Table {{ uint value; }} tables[2];
            layout(binding = 2) uniform utexture2D pictures[2];
            layout(binding = 3) uniform sampler nearest;"""
        options = "-b tables[0]=values:1 -b tables[1]=values:2 -i pictures[0]=zeros:1x1 -i pictures[1]=zeros:1x1"
        body = """data[i] = tables[$].value; // buffer
                  data[i] += texelFetch(usampler2D(pictures[$], nearest), ivec2(0), 0).x; // image
                  data[i] += texelFetch(nonuniformEXT(usampler2D(pictures[i & 1], nearest)), ivec2(0), 0).x;
                  for (uint k = 0; k < 2; ++k) if ((i & 1) == k) data[i] += tables[i & 1].value;"""
        expected = ["not-uniform buffer", "not-uniform image"]
        for repaired in ("nonuniformEXT(i & 1)", "i / 128"):
            said = self.twins(body, "i & 1", repaired, expected, GLSL, options, declarations=declarations)
        self.assertRegex(said, r"the index into buffer 'tables' .* is 1 here and 0 in another lane")

    def test_an_index_into_descriptors_in_hlsl(self):
        for index, expected in (("i & 1", {("not-uniform", 3)}), ("NonUniformResourceIndex(i & 1)", set())):
            self.write(
                "s.hlsl",
                f"""RWStructuredBuffer<uint> data; StructuredBuffer<uint> tables[2];
                [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {{
                  data[i] = tables[{index}][0] + WaveReadLaneAt(i, i ^ 1);
                }}""",
            )
            self.assertEqual(
                self.check("s.hlsl", "--sizes 32 -b tables[0]=values:1 -b tables[1]=values:2")[1], expected
            )

    def test_lanes_in_glsl(self):
        body = """uint n = data[$];
                  data[256 + i] = subgroupBroadcast(i, n % 4); // broadcast
                  data[256 + i] += subgroupQuadBroadcast(i, (n + i / 4) % 4); // quad
                  data[256 + i] += subgroupRotate(i, n); // rotation
                  data[256 + i] += uint(subgroupInverseBallot(uvec4(n, 0, 0, 0))); // ballot"""
        expected = [f"not-uniform {mark}" for mark in ("broadcast", "quad", "rotation", "ballot")]
        self.twins(body, "i", "i / 32", expected, GLSL, declarations=self.EXTENSIONS)

    def test_lanes_in_opencl(self):
        body = """uint n = data[$] % 4, sum = sub_group_broadcast(i, n); // all
                  sum += sub_group_non_uniform_broadcast(i, n); // active
                  if (n == 0) sum += sub_group_reduce_add(i); // reduce
                  data[256 + i] = sum;"""
        self.twins(body, "i", "i / 32", [f"not-uniform {mark}" for mark in ("all", "active", "reduce")], OPENCL)
        body = "data[i] = work_group_broadcast(7, $); // broadcast"
        self.twins(body, "i / 128", "3", ["not-uniform broadcast"], OPENCL)


class AsyncCopies(RuleTest):
    def found(self, body):
        """Leaves out races and unwritten memory, which most faulty copies also cause."""
        self.shader("s.cl", body)
        return {tuple(lines) for rule, *lines in self.check("s.cl", "--sizes 32")[1] if rule == "async-copy"}

    def copy_twins(self, body, faulty, repaired, *expected):
        self.expect(body.replace("$", repaired), [], "--sizes 32", OPENCL)
        found = self.found(body.replace("$", faulty))
        self.assertEqual(found, {tuple(map(self.line, marks.split())) for marks in expected})

    def test_arguments_that_differ(self):
        body = """event_t done = async_work_group_copy(tile, data + 256 + $, 256, 0); // copy
                  wait_group_events(1, &done);
                  data[i] = tile[i];"""
        self.copy_twins(body, "i / 128", "1", "copy")

    def test_a_copy_that_only_some_make(self):
        body = """event_t done = async_work_group_copy(tile, data + 256, 128, 0);
                  if (i < $) async_work_group_copy(tile + 128, data + 512, 128, done); // copy
                  wait_group_events(1, &done);"""
        self.copy_twins(body, "1", "256", "copy")

    def test_a_barrier_does_not_complete_a_copy(self):
        body = """event_t done = async_work_group_copy(tile, data + 256, 256, 0); // copy
                  $;
                  data[i] = tile[i]; // read
                  data[256 + i] = 1; // write
                  wait_group_events(1, &done);"""
        self.copy_twins(body, "barrier()", "wait_group_events(1, &done)", "read copy", "write copy")

    def test_two_halves_of_a_tile_in_turn(self):
        body = """event_t done = async_work_group_copy(tile, data + 256, 128, 0);
                  for (uint k = 0; k < 3; ++k) {
                    event_t next = async_work_group_copy(tile + 128 * (~k & 1), data + 384 + 128 * k, 128, 0); // copy
                    wait_group_events(1, &done);
                    data[i] += tile[128 * ($ & 1) + i % 128]; // read
                    barrier();
                    done = next;
                  }
                  wait_group_events(1, &done);"""
        self.copy_twins(body, "~k", "k", "read copy")

    def test_the_gaps_of_a_strided_copy_are_free(self):
        body = """tile[i] = i; barrier();
                  event_t done = async_work_group_strided_copy(data, tile, 256, 2, 0); // copy
                  data[2 * i + $] = 1; // write
                  wait_group_events(1, &done);"""
        self.copy_twins(body, "0", "1", "write copy")

    def test_the_wait(self):
        body = """event_t events[2];
                  events[0] = async_work_group_copy(tile, data, 128, 0);
                  events[1] = async_work_group_copy(tile + 128, data, 128, 0); // second
                  wait_group_events($); // wait"""
        self.copy_twins(body, "1, events", "2, events", "second")
        self.copy_twins("event_t none = 0;\nif ($) wait_group_events(1, &none); // wait", "1", "0", "wait")

    def test_the_source_needs_a_barrier(self):
        body = """tile[i] = i; // write
                  $;
                  event_t done = async_work_group_copy(data, tile, 256, 0); // copy
                  wait_group_events(1, &done);"""
        self.expect(body.replace("$", "barrier()"), [], "--sizes 32", OPENCL)
        self.shader("s.cl", body.replace("$", ""))
        self.assertIn("data-race", {rule for rule, *_ in self.check("s.cl", "--sizes 32")[1]})
