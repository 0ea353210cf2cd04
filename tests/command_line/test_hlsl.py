"""Tests HLSL and Slang. The expected values follow from Microsoft's reference for the language."""

import re

import numpy as np
from harness import CommandTest

ONE = "[numthreads(1, 1, 1)] void main()"


class Hlsl(CommandTest):
    def output_of(self, source, options, name="a.hlsl"):
        self.write(name, source)
        return self.call(f"run {name} {options}").strip()

    def bindings_of(self, source, name="a.hlsl"):
        self.write(name, source)
        return dict(re.findall(r"(\S+) \((\d+\.\d+)\)", self.call(f"run {name} -b absent=zeros:1", 2)))

    def test_an_entry_point_a_buffer_as_an_argument_and_a_prefix_sum(self):
        source = """RWStructuredBuffer<uint> sums : register(u0);
            void put(RWStructuredBuffer<uint> to, uint at) { to[at] = WavePrefixSum(at); }
            [numthreads(8, 1, 1)] void scan(uint3 id : SV_DispatchThreadID) { put(sums, id.x); }"""
        printed = self.output_of(source, "-e scan -b sums=zeros:8 -o sums --subgroup-size 4", "a.HLSL")
        self.assertEqual(printed, "sums: 0 0 1 3 0 4 9 15")

    def test_arithmetic(self):
        source = f"""RWStructuredBuffer<float> f; RWStructuredBuffer<int> i;
            {ONE} {{
              f[2] = fmod(f[0], f[1]); f[3] = -f[0] % -f[1]; f[4] = i[0] % i[1]; f[5] = mad(i[0], i[1], 2);
              InterlockedCompareStore(i[0], -9, 1); InterlockedCompareStore(i[1], -9, 1);
            }}"""
        printed = self.output_of(source, "-b f=values:-5.5,2,0,0,0,0 -b i=values:-9,4 -o f -o i")
        self.assertEqual(printed, "f: -5.5 2 -1.5 1.5 -1 -34\ni: 1 4")

    def test_what_hlsl_has_and_slang_lacks(self):
        source = f"""RWStructuredBuffer<half> r; enum Mode {{ Slow, Fast }};
            float last(float2 v) {{ return v.y; }}
            {ONE} {{
              for (int i = 0; i < 2; ++i) r[i] = 70000 + i;
              for (dword i = 2; i < 3; ++i) r[i] = (int)Fast;
              min16float3 cut = float4(1, 2, 3, 4);
              r[3] = cut.z + last(cut);
            }}"""
        self.assertEqual(self.output_of(source, "-b r=zeros:4 -o r"), "r: 70000 70001 1 5")

    def test_intrinsics_that_slang_lacks_or_defines_otherwise(self):
        source = """RWStructuredBuffer<float4> r;
            [numthreads(4, 1, 1)] void main(uint lane : SV_GroupIndex) {
              float exponent;
              float fraction = frexp(12.0, exponent);
              uint earlier = WaveMultiPrefixCountBits(true, WaveMatch(lane > 0));
              bool2 same = WaveActiveAllEqual(uint2(1, lane));
              if (lane != 3) return;
              r[0] = float4(fraction * exp2(exponent), earlier, same.x, same.y);
              r[1] = dst(float4(2, 3, 4, 5), float4(6, 7, 8, 9));
              r[2] = msad4(0x0a000001, uint2(0x04030201, 0x08070605), uint4(100, 0, 0, 0));
            }"""
        self.assertEqual(self.output_of(source, "-b r=zeros:12 -o r"), "r: 12 2 1 0 1 21 4 9 106 6 6 6")

    def test_statics_start_as_zero_and_arguments_are_copied(self):
        source = f"""RWStructuredBuffer<int> r; static int total; static int counts[2];
            void add(inout int a, inout int b) {{ a += 1; b += a; }}
            int peek() {{ return total; }}
            int bump(inout int a) {{ a += 5; return peek(); }}
            {ONE} {{
              int x = 1; add(x, x); r[0] = x;
              r[1] = bump(total); r[2] = total;
              add(counts[r[3]], counts[0]); r[3] = counts[0] + counts[1];
            }}"""
        self.assertEqual(self.output_of(source, "-b r=zeros:4 -o r --sanitize"), "r: 3 0 5 1")

    def test_the_pragma_that_packs_matrices(self):
        self.write("rows.h", "#ifdef ROWS\n  # pragma pack_matrix( row_major )\n#endif")
        rest = f"""RWStructuredBuffer<float> r; cbuffer C {{ float2x2 m; column_major float2x2 n; }};
            {ONE} {{ r[0] = m[0][1]; r[1] = n[0][1]; }}"""
        for definition, expected in (("", "r: 4 12"), ("-DROWS", "r: 1 12")):
            printed = self.output_of('#include "rows.h"\n' + rest, f"-b r=zeros:2 -b C=iota:16 -o r {definition}")
            self.assertEqual(printed, expected)
        self.write("a.hlsl", "float2x2 earlier;\n#pragma pack_matrix(row_major)\n" + rest)
        self.refused("run a.hlsl", "pack_matrix")

    def test_only_zero_fills_a_struct(self):
        source = f"RWStructuredBuffer<int> r; struct S {{ int a, b; }}; {ONE} {{ S s = (S)VALUE; r[0] = s.b; }}"
        self.assertEqual(self.output_of(source, "-b r=values:7 -o r -DVALUE=0"), "r: 0")
        for value in ("1", "0xA", "-1", "r[0]", "(r[0]+1)"):
            self.refused(f"run a.hlsl -b r=values:7 -DVALUE={value}", "only 0")

    def test_precise_is_not_fused(self):
        source = f"RWStructuredBuffer<float> r; {ONE} {{ precise float x = r[0] * r[0] + r[1]; r[0] = x; }}"
        self.assertEqual(self.output_of(source, "-b r=values:4097,-16785408 -o r").split()[1], "0")

    def test_registers_of_different_classes_are_different_resources(self):
        source = f"""StructuredBuffer<uint> a : register(t0); RWStructuredBuffer<uint> b : register(u0);
            cbuffer C : register(b0) {{ uint c; }}; StructuredBuffer<uint> d : register(t1); StructuredBuffer<uint> e;
            {ONE} {{ b[0] = a[0] + 10 * c + 100 * d[0] + 1000 * e[0]; }}"""
        self.assertEqual(self.bindings_of(source), {"a": "0.0", "d": "0.1", "e": "0.2", "b": "0.3", "C": "0.4"})
        for name in ("a.hlsl", "a.slang"):
            options = "-b a=values:1 -u c=2 -b d=values:3 -b e=values:4 -b b=zeros:1 -o b"
            self.assertEqual(self.output_of(source, options, name), "b: 4321")

    def test_binding_numbers(self):
        source = f"""StructuredBuffer<uint> idle; StructuredBuffer<uint> reserved : register(t1);
            RWStructuredBuffer<uint> first; uint loose; [[vk::binding(2)]] StructuredBuffer<uint> fixed : register(t9);
            StructuredBuffer<uint> apart : register(t5, space3); AppendStructuredBuffer<uint> queue;
            {ONE} {{ first[0] = loose + fixed[0] + apart[0]; queue.Append(1); }}"""
        expected = {"first": "0.0", "fixed": "0.2", "globalParams": "0.3", "queue": "0.4", "queue@count": "0.5"}
        self.assertEqual(self.bindings_of(source), expected | {"apart": "3.5"})

    def test_layouts(self):
        source = f"""RWStructuredBuffer<float> r; StructuredBuffer<float3> points;
            cbuffer C {{ float a; float3 b; float c[2]; float2x2 m; row_major float2x2 n; float d; float2 e; float2 f; }};
            cbuffer P {{ float p : packoffset(c0); float3 q : packoffset(c1); }};
            {ONE} {{
              r[0] = b.x; r[1] = c[1]; r[2] = m[0][1]; r[3] = n[0][1]; r[4] = e.x; r[5] = f.x; r[6] = q.x; r[7] = points[1].x;
            }}"""
        options = "-b r=zeros:8 -b points=iota:8 -b P=iota:8 -o r "
        self.assertEqual(self.output_of(source, options + "-b C=iota:36"), "r: 1 8 16 21 29 32 4 4")
        self.assertEqual(self.output_of(source, options + "-u c[1]=7 -u m=1,2,3,4 -u n=1,2,3,4"), "r: 0 7 2 2 0 0 4 4")

    def test_a_struct_that_is_a_block_and_a_member(self):
        source = f"""RWStructuredBuffer<float> r; struct S {{ float a; float b; }}; StructuredBuffer<S> many;
            ConstantBuffer<S> one; cbuffer C {{ S inner; }}; [[vk::push_constant]] ConstantBuffer<S> pushed;
            {ONE} {{ r[0] = many[0].b; r[1] = one.b; r[2] = inner.b; r[3] = pushed.b; }}"""
        options = "-b r=zeros:4 -b many=iota:2 -u one.b=2 -u inner.b=3 -p a=0 -p b=4 -o r"
        self.assertEqual(self.output_of(source, options), "r: 1 2 3 4")

    def test_raw_buffers_hold_unsigned_words_and_images_their_texels(self):
        source = f"""RWByteAddressBuffer raw; RWTexture2D<float2> image;
            {ONE} {{ raw.Store(0, -1); raw.Store(4, asuint(raw.Load<float>(4) * 2)); image[int2(1, 0)] = float2(1, 2); }}"""
        printed = self.output_of(source, "-b raw=values:0,0x3f800000 -i image=zeros:2x1 -o raw -o image")
        self.assertEqual(printed, f"raw: {2**32 - 1} {0x40000000}\nimage: 0 0 1 2")

    def test_headers_definitions_and_the_place_of_a_finding(self):
        self.write("é/near.h", "\ufeff#include <far.h>\r\nvoid put(uint at) {\r\n  r[at] = FAR + ONE + TWO;\r\n}\r\n")
        self.write("headers/far.h", '#pragma once\n#include "more\\forty.h"')
        self.write("headers/more/forty.h", "#define FAR 40")
        source = f'\ufeffRWStructuredBuffer<uint> r;\n#include "near.h"\n{ONE} {{ put(1); }}'
        options = "-I headers -D ONE -D TWO=2 -o r -b r=zeros:"
        self.assertEqual(self.output_of(source, options + "2", "é/a.hlsl"), "r: 0 43")
        self.refused(f"run é/a.hlsl {options}1", "lanewise: é/near.h:3: ", "'r'", status=1)

    def test_errors_name_the_place(self):
        self.write("a.hlsl", f"{ONE} {{\n  oops = 1;\n}}")
        self.refused("run a.hlsl", "a.hlsl:2: ", "oops")
        self.write("a.hlsl", f"{ONE} {{}}")
        self.refused("run a.hlsl -e other", "a.hlsl", "other")

    def test_stages(self):
        self.write(
            "a.hlsl",
            """struct Corner { float4 position : SV_Position; float first : A; };
            Corner main(float4 position : POSITION, out float second : B) {
              Corner corner; corner.position = position; corner.first = 1; second = 2; return corner;
            }""",
        )
        self.write(
            "b.hlsl",
            """struct Targets { float4 other : SV_Target1; float4 colour : SV_Target0; };
            Targets main(float first : A, float second : B) {
              Targets targets; targets.other = 9; targets.colour = float4(first, second, 3, 4); return targets;
            }""",
        )
        printed = self.call(
            "run b.hlsl --stage fragment --vertex a.hlsl --size 1x1 -o c.npy -o @entryPointOutput.other"
        )
        self.assertEqual(printed, "@entryPointOutput.other: 9 9 9 9\n")
        self.assertEqual(np.load(self.folder / "c.npy").tolist(), [[[1, 2, 3, 4]]])

    def test_slang(self):
        self.write(
            "shapes.slang",
            "interface IShape { float area(); }\nfloat twice<T : IShape>(T it) { return 2 * it.area(); }",
        )
        source = """import shapes;
            struct Square : IShape { float side; float area() { return side * side; } }
            [shader("compute")] [numthreads(2, 1, 1)]
            void areas(uint i : SV_GroupIndex, uniform RWStructuredBuffer<float> r, uniform float side) {
              r[i] = twice(Square(side + i));
            }"""
        self.assertEqual(self.output_of(source, "-b r=zeros:2 -p side=3 -o r", "a.slang"), "r: 18 32")

    def test_other_languages_get_advice(self):
        for name, advice in (("a.wgsl", "naga"), ("a.METAL", "Metal"), ("a.cu", "CUDA")):
            self.write(name, "fn main() {}")
            self.refused(f"run {name}", name, advice, "SPIR-V")
