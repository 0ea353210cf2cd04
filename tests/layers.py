"""Each folder of src/ includes only the folders before it, and only three of them see LLVM."""

import re
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
ORDER = [
    "support",
    "ir",
    "analysis",
    "format",
    "passes",
    "spirv",
    "frontend/source",
    "frontend/clang",
    "frontend/spirv",
    "frontend/slang",
    "frontend/latte",
    "backend/spirv",
    "backend/object",
    "backend/cpu",
    "backend/machine",
    "backend/rdna/isa",
    "backend/rdna",
    "backend/xe/isa",
    "backend/xe",
    "engine",
    "engine/interp",
    "engine/cpu",
    "engine/simulation",
    "engine/rdna",
    "engine/xe",
    "raster",
    "sanitizer",
    "api",
    "driver/vulkan",
    "driver/opencl",
    "lanewise",
    "library",
    "cli",
]


class Layers(unittest.TestCase):
    def test_includes(self):
        files = [path for path in SOURCE.rglob("*") if path.suffix in (".h", ".cpp")]
        self.assertTrue(files)
        for path in files:
            folder = str(path.parent.relative_to(SOURCE))
            text = path.read_text()
            with self.subTest(str(path)):
                for included in re.findall(r'#include "(.+)/[^/]+\.h"', text):
                    self.assertLessEqual(ORDER.index(included), ORDER.index(folder), included)
                self.assertTrue(
                    folder in ("frontend/clang", "backend/object", "backend/cpu") or "#include <llvm/" not in text
                )


if __name__ == "__main__":
    unittest.main()
