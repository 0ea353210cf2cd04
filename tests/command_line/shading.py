"""Runs a vertex or fragment shader on each kind of target, and again after each translation."""

import numpy as np
from harness import CommandTest

TARGETS = ("interp", "cpu", "gfx1100", "dg2")
# By default, an input's x has these values in the four pixels of a row.
ACROSS = np.float32([1, 3, 5, 7]) / 8


class ShadingTest(CommandTest):
    def save(self, name, values, kind=np.float32):
        np.save(self.folder / f"{name}.npy", np.array(values, kind))

    def translate(self, shader, stage):
        """Translates the shader to SPIR-V and GLSL, has spirv-val and glslang check them, and returns their names."""
        names = [f"ours.{stage[:4]}.spv", f"ours.{stage[:4]}"]
        self.call(f"compile {shader} --stage {stage} --target spirv --validate -o {names[0]}")
        self.call(f"compile {shader} --stage {stage} --target glsl --validate -o {names[1]}")
        self.tool("spirv-val", "--target-env", "vulkan1.1", names[0])
        self.tool("glslangValidator", "-V", "--target-env", "vulkan1.1", "-o", "/dev/null", names[1])
        return names

    def expect(
        self,
        shader,
        expected,
        options="",
        stage="fragment",
        output="color0",
        tolerance=1e-5,
        targets=TARGETS,
        translations=2,
    ):
        """`expected` is broadcast over the output. Channels that it does not have are not compared."""
        runs = [f"{shader} --target {target}" for target in targets]
        runs += [f"{name} --target interp" for name in self.translate(shader, stage)[:translations]]
        size = "--size 4x1" if stage == "fragment" and "--size" not in options else ""
        expected = np.array(expected, np.float64)
        for run in runs:
            self.call(f"run {run} --stage {stage} --validate {size} {options} -o {output}=out.npy")
            found = np.load(self.folder / "out.npy")[..., : expected.shape[-1]]
            np.testing.assert_allclose(found, np.broadcast_to(expected, found.shape), tolerance, tolerance, err_msg=run)
