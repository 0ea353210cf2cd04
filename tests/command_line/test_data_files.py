"""Tests buffers and images from files and lists as people really save them. NumPy writes and checks the files."""

import numpy as np
from harness import LANEWISE, CommandTest

PARTICLE = np.dtype([("position", "f8", 3), ("mass", "f8"), ("id", "i8")])


class DataFiles(CommandTest):
    def declare(self, members, statement="", before=""):
        self.write(
            "a.comp",
            f"#version 450\n{before}\nlayout(binding = 0) buffer B {{ {members} }};\nvoid main() {{ {statement} }}",
        )

    def numbers_from(self, source, *options):
        return (
            self.tool(LANEWISE, "run", "a.comp", "-b", f"0={source}", "-o", "0", *options).removeprefix("0: ").strip()
        )

    def saved(self, array, name="a.npy"):
        np.save(self.folder / name, array)
        return name

    def test_numpys_default_types_are_converted(self):
        for scalar, array, expected in (
            ("int", np.array([-(2**31), 2**31 - 1]), "-2147483648 2147483647"),
            ("uint", np.array([0, 2**32 - 1]), "0 4294967295"),
            ("uint", np.ones(2), "1 1"),
            ("uint", np.array([True, False]), "1 0"),
            ("float", np.array([0.1, -np.inf], ">f8"), "0.1 -inf"),
            ("float", np.arange(2), "0 1"),
            ("vec2", np.array([1 + 2j]), "1 2"),
            ("float", np.float64(3), "3"),
        ):
            with self.subTest(scalar=scalar, array=array):
                self.declare(f"{scalar} x[];")
                self.assertEqual(self.numbers_from(self.saved(array)), expected)

    def test_a_number_that_does_not_fit_is_named(self):
        for scalar, number in (
            ("int", 2**31),
            ("uint", -1),
            ("int", 0.5),
            ("int", np.nan),
            ("float", 1e300),
            ("float", 2**24 + 1),
        ):
            with self.subTest(scalar=scalar, number=number):
                self.declare(f"{scalar} x[];")
                self.refused(f"run a.comp -b x={self.saved(np.array([0, number]))}", "a.npy", "index 1", "does not fit")

    def test_a_transposed_array_keeps_its_indices(self):
        self.declare("int x[];", "x[1] = -1;")
        array = np.arange(24).reshape(2, 3, 1, 4).T
        self.call(f"run a.comp -b x={self.saved(array)} -o x=out.npy")
        array[0, 0, 0, 1] = -1
        np.testing.assert_array_equal(np.load(self.folder / "out.npy"), array)

    def test_records_take_the_shaders_layout(self):
        self.declare(
            "P p[];", "p[1].mass += p[1].position.z * p[1].id;", "struct P { vec3 position; float mass; int id; };"
        )
        particles = np.array([((1, 2, 3), 4, 5), ((6, 7, 8), 9, -10)], PARTICLE)
        padded = np.zeros(2, [("position", "f4", 3), ("mass", "f4"), ("id", "i4"), ("unused", "i4", 3)])
        padded[list(PARTICLE.names)] = particles
        self.write("a.csv", "x,y,z,mass,id\n1,2,3,4,5\n6,7,8,9,-10\n")
        rows = self.saved(np.loadtxt(self.folder / "a.csv", delimiter=",", skiprows=1), "rows.npy")
        for source in (self.saved(particles), "a.csv", rows, "values:1,2,3,4,5,6,7,8,9,-10"):
            self.assertEqual(self.numbers_from(source), "1 2 3 4 5 6 7 8 -71 -10", source)
        for array in (particles, padded, particles.astype(np.dtype(PARTICLE.descr, align=True).newbyteorder())):
            self.call(f"run a.comp -b p={self.saved(array)} -o p=out.npy")
            result = np.load(self.folder / "out.npy")
            self.assertEqual((result["mass"].tolist(), result["position"][1].tolist()), ([4, -71], [6, 7, 8]))
        self.refused(f"run a.comp -b p={self.saved(particles[['position', 'mass']])}", "4 numbers", "have 5")

    def test_rows_of_three_fill_vectors_of_three(self):
        self.declare("vec3 x[];", "x[1] *= 10;")
        self.call(f"run a.comp -b x={self.saved(np.arange(6.0).reshape(2, 3))} -o x=out.npy")
        self.assertEqual(np.load(self.folder / "out.npy").tolist(), [[0, 1, 2], [30, 40, 50]])

    def test_a_kernels_vectors_and_structs(self):
        self.write("a.cl", "kernel void k(global int3* p) { p[1] *= -2; }")
        printed = self.call(f"run a.cl -l 1 -b p={self.saved(np.arange(6).reshape(2, 3))} -o p")
        self.assertEqual(printed, "p: 0 1 2 -6 -8 -10\n")
        self.write("a.cl", "typedef struct { char id; float x; } P; kernel void k(global P* p) { p[1].x *= p[1].id; }")
        records, fields = [(1, 2), (-3, 4)], [("id", "i1"), ("x", "f4")]
        self.saved(np.array(records, np.dtype(fields, align=True)))
        self.assertEqual(self.call("run a.cl -l 1 -b p=a.npy -o p"), "p: 1 2 -3 -12\n")
        for unfit in (fields, [("id", int), ("x", float)]):
            self.refused(f"run a.cl -l 1 -b p={self.saved(np.array(records, unfit))}", "align=True")

    def test_archives(self):
        self.declare("int x[];")
        np.savez(self.folder / "one.npz", np.arange(2))
        np.savez_compressed(self.folder / "two.npz", y=[3], x=[4])
        np.savez(self.folder / "others.npz", y=[3], z=[4])
        (self.folder / "one.dat").write_bytes((self.folder / "one.npz").read_bytes())
        (self.folder / self.saved(np.arange(3))).rename(self.folder / "nameless")
        for source, expected in (
            ("one.npz", "0 1"),
            ("two.npz", "4"),
            ("two.npz:y", "3"),
            ("one.dat", "0 1"),
            ("nameless", "0 1 2"),
        ):
            self.assertEqual(self.numbers_from(source), expected)
        self.refused("run a.comp -b x=others.npz", "y, z", "FILE.npz:ARRAY")
        self.refused("run a.comp -b x=one.npz:y", "arr_0")
        (self.folder / "cut.npz").write_bytes((self.folder / "one.npz").read_bytes()[:-30])
        self.refused("run a.comp -b x=cut.npz", "cut.npz", "damaged")
        self.call("run a.comp -b x=iota:3 -o x=out.npz")
        self.assertEqual(np.load(self.folder / "out.npz")["x"].tolist(), [0, 1, 2])

    def test_tables(self):
        self.declare("int x[];")
        for name, text in (
            ("a.csv", "1,2\n3,4"),
            ("a.CSV", '\ufeff"a, b",c\r\n"1", 2,\r\n\r\n3,4,\r\n,\r\n'),
            ("a.csv", "a;b\r1;2\r3;4\r"),
            ("a.tsv", "1\t2\n3\t4\n"),
            ("a.txt", "# a b\n1.000e+00  2.000e+00\n3.000e+00 4.000e+00\n"),
        ):
            with self.subTest(text):
                self.write(name, text)
                self.call(f"run a.comp -b x={name} -o x=out.csv -o x=out.tsv -o x=out.npy")
                self.assertEqual((self.folder / "out.csv").read_text(), "1,2\n3,4\n")
                self.assertEqual((self.folder / "out.tsv").read_text(), "1\t2\n3\t4\n")
                self.assertEqual(np.load(self.folder / "out.npy").tolist(), [[1, 2], [3, 4]])

    def test_a_table_that_is_unclear_is_refused_with_its_line(self):
        self.declare("float x[];")
        for text, line, cause in (
            ("1;2\n1,5;2\n", 2, "decimal point"),
            ("1,2\n\n3\n", 3, "1 values"),
            ("1,2,3\n4,,6\n", 2, "''"),
            (",a\n0,7\n", 1, "index"),
            ("N/A\n1\n", 1, "N/A"),
            ("1,2\n#DIV/0!,3\n", 2, "#DIV/0!"),
            ('a\n1\n""\n', 3, "0 values"),
        ):
            self.write("a.csv", text)
            self.refused("run a.comp -b x=a.csv", f"a.csv:{line}: ", cause)

    def test_no_other_format_passes_for_raw_bytes(self):
        self.declare("uint x[];")
        for name in ("a.json", "a.dat"):
            self.write(name, "1 2\n")
            self.refused(f"run a.comp -b x={name}", f"raw:{name}")
            self.assertEqual(self.numbers_from(f"raw:{name}"), str(int.from_bytes(b"1 2\n", "little")))
        self.refused("run a.comp -b x=zeros:1 -o x=out.json", "out.json", ".npy")

    def test_values_as_a_shader_has_them(self):
        for scalar, values, expected in (
            ("float", "1.0f, +.5, 2., 1e1F, -3.0lf, 1.5h, -inf,", "1 0.5 2 10 -3 1.5 -inf"),
            ("uint", "{1u, 0xFFu, 0xf, 2UL, true, 3.0}", "1 255 15 2 1 3"),
            ("int", "[[1 -2]\n [3 4]]", "1 -2 3 4"),
            ("float", "vec4[2](vec4(1), vec4(vec2(2, 3), 4, 5))", "1 1 1 1 2 3 4 5"),
            ("float", "mat2(3), float2x2(1), (float2)(4, 5)", "3 0 0 3 1 1 1 1 4 5"),
        ):
            self.declare(f"{scalar} x[];")
            self.assertEqual(self.numbers_from(f"values:{values}"), expected)
        for values in ("1,,2", "vec3(1,2)", "sin(1)", "(1,2", "1)", "1x", "1-2"):
            self.refused(f"run a.comp -b x=values:{values}", "buffer 'x'")
        self.declare(
            "vec4 x;",
            "x = vec4(p, u);",
            "layout(push_constant) uniform P { vec2 p; }; layout(binding = 1) uniform U { vec2 u; };",
        )
        self.assertEqual(self.numbers_from("zeros:4", "-p", "p=vec2(1.0f, 2)", "-u", "u=3.f, 4.f"), "1 2 3 4")

    def test_images_take_numpys_defaults_too(self):
        for image, layout, array in (("image2D", "r32f", np.arange(6.0)), ("iimage2D", "r32i", -np.arange(6))):
            self.write("a.comp", f"#version 450\nlayout(binding = 0, {layout}) uniform {image} i;\nvoid main() {{}}")
            np.savez(self.folder / "a.npz", array.reshape(2, 3).T)
            self.call("run a.comp -i i=a.npz -o i=out.npy")
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), array.reshape(2, 3).T)
