"""Tests `run` with images and samplers. PyPNG and NumPy check the files."""

import numpy as np
import png
from harness import CommandTest

RESAMPLE = """#version 450
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) uniform writeonly image2D result;
void main() {
  vec2 place = (gl_WorkGroupID.xy + 0.5) / imageSize(result);
  imageStore(result, ivec2(gl_WorkGroupID.xy), textureLod(source, place, 0));
}
"""


class Images(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("resample.comp", RESAMPLE)

    def write_png(self, name, rows, width, **kind):
        with open(self.folder / name, "wb") as file:
            png.Writer(width, len(rows), **kind).write(file, rows)

    def read_png(self, name):
        return [list(row) for row in png.Reader(bytes=(self.folder / name).read_bytes()).read()[2]]

    def test_every_kind_of_png(self):
        white, grey = [255, 255, 255, 255], [85, 85, 85, 255]
        kinds = [
            ([white + grey], {"greyscale": False, "alpha": True}),
            ([white[:3] + grey[:3]], {"greyscale": False, "interlace": True, "gamma": 0.3}),
            ([[3, 1]], {"greyscale": True, "bitdepth": 2}),
            ([[65535, 21900]], {"greyscale": True, "bitdepth": 16}),
            ([[1, 0]], {"palette": [tuple(grey[:3]), tuple(white[:3])]}),
        ]
        for rows, kind in kinds:
            self.write_png("in.PNG", rows, 2, **kind)
            self.call("run resample.comp -g 2 -i source=in.PNG -i result=zeros:2x1 -o result=out.png")
            self.assertEqual(self.read_png("out.png"), [white + grey], kind)

    def test_sixteen_bits_survive(self):
        rows = [[0x1234, 2, 3, 0xFFFE], [5, 6, 7, 8]]
        self.write_png("in.png", rows, 1, greyscale=False, alpha=True, bitdepth=16)
        self.call("run resample.comp -g 1,2 -i source=in.png -i result=zeros:1x2:r16g16b16a16_unorm -o result=out.png")
        self.assertEqual(self.read_png("out.png"), rows)

    def test_arrays_of_any_channels(self):
        for channels in (1, 2, 3, 4):
            for kind in (np.float32, np.float16, np.uint8):
                values = np.arange(6 * channels).reshape(2, 3, channels).astype(kind).squeeze()
                np.save(self.folder / "in.npy", values)
                np.save(self.folder / "blank.npy", np.zeros_like(values))
                self.call("run resample.comp -g 3,2 -i source=in.npy -i result=blank.npy -o result=out.npy")
                np.testing.assert_array_equal(np.load(self.folder / "out.npy"), values, strict=True)

    def test_packed_formats_are_unpacked(self):
        np.save(self.folder / "in.npy", np.float32([[[1, 3, 0.5]]]))
        for name in ("B10G11R11_UFLOAT_PACK32", "E5B9G9R9_UFLOAT_PACK32"):
            self.call(f"run resample.comp -i source=in.npy -i result=zeros:1x1:{name} -o result=out.npy")
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), [[[1, 3, 0.5, 1]]])

    def test_samplers(self):
        np.save(self.folder / "in.npy", np.float32([[4, 8]]))
        run = "run resample.comp -g 4 -i source=in.npy -i result=zeros:4x1:R32_SFLOAT -o result "
        for sampler, values in (("", "4 4 8 8"), ("-s source=linear", "4 5 7 8"), ("-s 0=Repeat,linear", "5 5 7 7")):
            for target in ("cpu", "interp"):
                self.assertEqual(self.call(f"{run} {sampler} --target {target}"), f"result: {values}\n")

    def test_integers_keep_their_declared_format(self):
        for qualifier, type_name, kind in (("r16i", "iimage3D", np.int16), ("r64ui", "u64image3D", np.uint64)):
            self.write(
                "double.comp",
                f"""#version 450
                #extension GL_EXT_shader_image_int64 : require
                #extension GL_ARB_gpu_shader_int64 : require
                layout(binding = 0, {qualifier}) uniform {type_name} image;
                void main() {{ ivec3 at = ivec3(gl_WorkGroupID); imageStore(image, at, 2 * imageLoad(image, at)); }}""",
            )
            values = (np.arange(24).reshape(4, 3, 2) * (np.iinfo(kind).max // 50)).astype(kind)
            np.save(self.folder / "in.npy", values)
            self.call("run double.comp -g 2,3,4 -i image=in.npy -o image=out.npy")
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), 2 * values, strict=True)
            self.assertEqual(self.call("run double.comp -i image=zeros:2x1x1 -o image"), "image: 0 0\n")

    def test_wrong_images_are_named(self):
        self.write_png("in.png", [[1, 2]], 2, greyscale=True)
        (self.folder / "cut.png").write_bytes((self.folder / "in.png").read_bytes()[:45])
        self.write("text.png", "this is not a picture")
        np.save(self.folder / "five.npy", np.zeros((1, 1, 5), np.float32))
        np.save(self.folder / "integers.npy", np.zeros((1, 1), np.int32))
        run = "run resample.comp -i result=zeros:1x1 -o result=out.png "
        self.refused(run, "'source'", "missing")
        self.refused(run + "-i source=cut.png", "cut.png", "truncated")
        self.refused(run + "-i source=text.png", "text.png", "PNG")
        self.refused(run + "-i source=five.npy", "'source'", "5 channels")
        self.refused(run + "-i source=integers.npy", "'source'", "i32", "floats")
        self.refused(run + "-i source=zeros:4", "'source'", "2 dimensions")
        self.refused(run + "-i source=zeros:99999x99999", "'source'", "limit")
        self.refused(run + "-i source=zeros:1x1:R7", "'R7'")
        self.refused(run + "-i source=in.png -s source=cubic", "'cubic'", "linear")
