"""Tests which values the sanitizer takes as undefined, and how far it follows them."""

from sanitizing import SanitizerTest

GLSL, OPENCL = ["s.comp"], ["s.cl"]
ONE_SIZE = "--sizes 32"

HLSL = """RWStructuredBuffer<uint> data;
[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {{
  uint n = data[i];
  float x = float(n);
  {body}
}}
"""


class Arithmetic(SanitizerTest):
    """In each expression, `n` is the invocation's number and `x` is the same as a float."""

    def stores_of(self, expressions):
        lines = [
            f"result = (uint)(0 < {it}); // made{index}\ndata[i] = result; // store{index}"
            for index, it in enumerate(expressions)
        ]
        return "uint n = data[i], result; int s = (int)(n); float x = (float)(n);\n" + "\n".join(lines)

    def twins(self, pairs, name, rule="undefined-arithmetic"):
        def body_of(side):
            body = self.stores_of(pair[side] for pair in pairs)
            for kind in ("uint", "int", "float") if name == "s.comp" else ():
                body = body.replace(f"({kind})(", f"{kind}(")
            return body

        expected = [f"{rule} made{index} store{index}" for index in range(len(pairs))]
        done = self.expect(body_of(0), expected, ONE_SIZE, [name])
        self.expect(body_of(1), [], ONE_SIZE, [name])
        return done

    def test_what_both_languages_leave_undefined(self):
        pairs = [
            ("100 / n", "100 / (n + 1)"),
            ("100 % n", "(n == 0 ? 0 : 100 % n)"),
            ("-100 / s", "-100 / (s + 1)"),
            ("(int)(0x80000000u + n) / (s - 1 - 2 * min(s, 1) * s)", "(int)(0x80000001u + n) / (-1 - s)"),
            ("clamp(3.0f, x, 9.0f)", "clamp(3.0f, x, 255.0f)"),
            ("clamp(3, -1, 9 - s)", "clamp(3, -1, 254 - s)"),
            ("smoothstep(x, 255.0f, 3.0f)", "smoothstep(x, 256.0f, 3.0f)"),
        ]
        for name in GLSL + OPENCL:
            self.assertIn("undefined arithmetic: a division or a remainder by zero", self.twins(pairs, name).stderr)

    def test_what_only_glsl_leaves_undefined(self):
        pairs = [
            ("pow(x - 1, 2.0f)", "pow(x, 2.0f)"),
            ("pow(x, 0.0f)", "pow(x + 1, 0.0f)"),
            ("sqrt(x - 1)", "sqrt(-0.0f * x)"),
            ("log(x)", "log(x + 1)"),
            ("log2(-x - 1)", "log2(x + 1)"),
            ("asin(x / 254)", "asin(x / 256)"),
            ("acos(-x / 254)", "acos(-x / 256)"),
            ("acosh(x)", "acosh(x + 1)"),
            ("atanh(x / 128)", "atanh(x / 256)"),
            ("(s - 1) % 3", "s % 3"),
            ("(uint)(x - 1)", "(uint)(x - 0.5f)"),
            ("(int)(x * 16777216.0f)", "(int)(x * -8388608.0f)"),
        ]
        self.expect(self.stores_of(faulty for faulty, _ in pairs), [], ONE_SIZE, OPENCL)
        pairs += [
            ("inversesqrt(x)", "inversesqrt(x + 1)"),
            ("inversesqrt(x * x + abs(x))", "inversesqrt(x * x + 0.5)"),
            ("sqrt(max(x - 1, -1.0) * (x + 1))", "sqrt(max(x - 1, 0.0) * (x + 1))"),
            ("atan(x, 0.0)", "atan(x, 1.0)"),
            ("mod(1.0, x)", "mod(1.0, x + 1)"),
            ("bitfieldExtract(n, s % 32, 2)", "bitfieldExtract(n, s % 31, 2)"),
            ("bitfieldInsert(n, n, 32, s % 2)", "bitfieldInsert(n, n, 31, s % 2)"),
        ]
        self.twins(pairs, "s.comp")

    def test_a_shift(self):
        pairs = [("(1u << n)", "(1u << (n & 31))"), ("(n >> 32)", "(n >> 31)")]
        self.expect(self.stores_of(faulty for faulty, _ in pairs), [], ONE_SIZE, OPENCL)
        self.twins([*pairs, ("(n << (uint64_t(n) << 32))", "(uint64_t(n) << 32)")], "s.comp", "over-wide-shift")

    def test_a_component_that_a_vector_lacks(self):
        self.twins([("((uint4)(1, 2, 3, n))[n % 5]", "((uint4)(1, 2, 3, n))[n % 4]")], "s.cl", "out-of-bounds")

    def test_hlsl_defines_all_but_integer_division(self):
        for body, rules in (
            (
                "data[i] = (1u << n) + uint(pow(x - 1, 2.5) + log(x) + sqrt(x - 1)) + uint(x - 2) + (int(n) - 9) % 4;",
                [],
            ),
            ("data[i] = 100 / n;", [("undefined-arithmetic", 5, 5)]),
        ):
            self.write("s.hlsl", HLSL.format(body=body))
            self.assertEqual(self.check("s.hlsl", ONE_SIZE)[1], set(rules))

    def test_the_header_of_a_module_may_say_that_it_is_wgsl(self):
        self.shader("s.comp", "data[i] = 1u << i;")
        self.tool("glslangValidator", "--target-env", "vulkan1.3", "-g0", "s.comp", "-o", "s.spv")
        module = (self.folder / "s.spv").read_bytes()
        for generator, status in ((8 << 16, 1), (23 << 16, 0), (28, 0)):  # glslang, Tint and naga
            (self.folder / "s.spv").write_bytes(module[:8] + generator.to_bytes(4, "little") + module[12:])
            self.call(f"check s.spv -b 0=zeros:256 {ONE_SIZE}", status)

    def test_a_result_that_is_discarded(self):
        self.expect(
            """float x = float(data[i]) - 9;
            uint quotient = 100 / data[i];
            float power = pow(x, 2.5), unwritten;
            float sum = mix(0.0, power, x > 0) + (x > 0 ? power : 1) + mix(x, unwritten, step(999.0, x));
            data[i] = floatBitsToUint(sum) + (i > 0 ? quotient : 0) + quotient * min(i, 1);""",
            [],
            ONE_SIZE,
            GLSL,
        )
        self.expect("uint q = 100 / data[i]; data[i] = select(0u, q, i) + (i ? q : 0);", [], ONE_SIZE, OPENCL)

    def test_a_nan_is_not_discarded_by_a_weight_of_zero(self):
        self.expect(
            """float x = float(data[i]) - 9, root = sqrt(x); // made
            data[i] = floatBitsToUint(mix(0.0, root, step(0.0, x))); // store""",
            ["undefined-arithmetic made store"],
            ONE_SIZE,
            GLSL,
        )

    def test_only_the_channels_that_an_image_has_are_results(self):
        body = "vec4 colour; colour.r = 1;\nif (i == 0) imageStore(picture, ivec2(0), colour); // store"
        for layout, expected in (("r32f", []), ("rg32f", ["uninitialised store"])):
            declaration = f"layout(binding = 1, {layout}) uniform image2D picture;"
            self.expect(body, expected, f"{ONE_SIZE} -i picture=zeros:1x1", GLSL, declarations=declaration)


class Variables(SanitizerTest):
    def twins(self, body, faulty, repaired, expected, names=GLSL + OPENCL, declarations=""):
        for text, wanted in ((faulty, expected), (repaired, [])):
            self.expect(body.replace("$", text), wanted, ONE_SIZE, names, declarations=declarations)

    def test_a_local_is_unwritten_again_in_each_call(self):
        self.twins(
            "for (uint k = 0; k < 2 + data[999] / 1000; ++k) data[i] = f(k, $); // store",
            "1",
            "2",
            ["uninitialised store"],
            declarations="uint f(uint k, uint end) { uint v; if (k < end) v = 1; return v; }",
        )
        self.twins(
            "for (uint k = 0; k < 2 + data[999] / 1000; ++k) data[i] = f(k, $); // store",
            "0",
            "k",
            ["uninitialised read store"],
            declarations="uint f(uint k, uint j) { uint v[4]; v[k] = 1; return v[j]; } // read",
        )

    def test_one_whose_address_is_passed(self):
        self.twins(
            "uint x; set(&x, i < $);\ndata[i] = x; // store",
            "255",
            "256",
            ["uninitialised store"],
            OPENCL,
            "void set(uint* p, bool does) { if (does) *p = 1; }",
        )

    def test_one_whose_address_is_kept(self):
        body = """uint a[2], b[2];
                  uint* both[2] = {a, b};
                  both[i % 2][0] = i;
                  uint x = both[i % 2][$]; // read
                  data[i] = x + (i % 2 ? b[0] : a[0]); // store"""
        self.twins(body, "i / 255", "0", ["uninitialised read store"], OPENCL)
        body = """local uint other[256];
                  uint* chosen = i % 3 == 0 ? (uint*)tile : i % 3 == 1 ? (uint*)other : (uint*)data + 256;
                  if (i != $) chosen[i] = 1;
                  uint x = chosen[i]; // read
                  data[i] = x; // store"""
        self.twins(body, "4", "5", ["uninitialised read store"], OPENCL)

    def test_a_generic_pointer_to_a_buffer_is_a_result(self):
        body = "uint own, unwritten; uint* p = i == $ ? (uint*)data : &own;\n*p = unwritten; // store"
        self.twins(body, "7", "256", ["uninitialised store"], OPENCL)

    def test_bytes_that_are_read_as_a_word(self):
        body = """union { uchar bytes[4]; uint word; } u;
                  u.bytes[0] = i; u.bytes[1] = 2; u.bytes[3] = 4;
                  data[i] = $; // store"""
        self.twins(body, "u.word", "(u.word & 0xffff) + (u.word >> 24) + u.bytes[1]", ["uninitialised store"], OPENCL)
        body = """((local uchar*)(tile + i))[i % 2] = 1;
                  uint word = tile[i]; // read
                  data[i] = (word >> (8 * $)) & 255; // store"""
        self.twins(body, "(i % 3)", "(i % 2)", ["uninitialised read store"], OPENCL)

    def test_a_word_that_is_packed_a_field_at_a_time(self):
        body = """uint word;
                  for (uint k = 0; k < $ + data[999] / 1000; ++k) word = (word & ~(255u << 8 * k)) | (i << 8 * k);
                  tile[i] = word;
                  barrier();
                  data[i] = tile[255 - i] & 0xffffffu; // store"""
        self.twins(body, "2", "3", ["uninitialised store"])

    def test_padding_may_be_copied(self):
        body = """local S shared[16];
                  S own;
                  own.wide = i;
                  if (i < $) { own.narrow = 1; }
                  if (i < 16) {
                    shared[i] = own;
                    S again = shared[i];
                    ((global S*)data)[i] = again; // store
                    data[512 + i] = again.wide;
                  }"""
        self.twins(body, "15", "16", ["uninitialised store"], OPENCL, "typedef struct { char narrow; int wide; } S;")

    def test_it_is_followed_through_a_work_group_function(self):
        body = "uint x; if (i < $) x = 1;\ndata[i] = work_group_reduce_add(x); // store"
        self.twins(body, "255", "256", ["uninitialised store"], OPENCL)

    def test_one_that_an_optimiser_has_removed(self):
        self.write(
            "s.spvasm",
            """OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %data
            OpExecutionMode %main LocalSize 1 1 1
            OpName %data "data"
            OpDecorate %data DescriptorSet 0
            OpDecorate %data Binding 0
            OpDecorate %block Block
            OpMemberDecorate %block 0 Offset 0
            %void = OpTypeVoid
            %function = OpTypeFunction %void
            %uint = OpTypeInt 32 0
            %block = OpTypeStruct %uint
            %pointer = OpTypePointer StorageBuffer %block
            %data = OpVariable %pointer StorageBuffer
            %nothing = OpUndef %uint
            %main = OpFunction %void None %function
            %entry = OpLabel
            %whole = OpCompositeConstruct %block %nothing
            OpStore %data %whole
            OpReturn
            OpFunctionEnd""",
        )
        self.assertRegex(self.call(f"check s.spvasm -b data=zeros:1 {ONE_SIZE}", status=1), "uninitialised: .*OpUndef")
