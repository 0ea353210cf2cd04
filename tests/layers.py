"""The layout of src/: a library includes only those before it, few of them see LLVM, and no folder has too many files."""

import re
import unittest
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
# A sub-folder that is not listed is a topic within its parent's library.
ORDER = [
    "support",
    "ir",
    "analysis",
    "abi",
    "maths",
    "image",
    "passes",
    "spirv/common",
    "spirv/read",
    "spirv/write",
    "frontend/glsl",
    "frontend/slang",
    "frontend/clang",
    "frontend/latte",
    "frontend",
    "engine",
    "target/interp",
    "target/cpu",
    "target/machine",
    "target/machine/compiler",
    "target/machine/object",
    "target/machine/simulation",
    "target/rdna/isa",
    "target/rdna/compiler",
    "target/rdna/simulator",
    "target/rdna",
    "target/xe/isa",
    "target/xe/compiler",
    "target/xe/simulator",
    "target/xe",
    "runtime",
    "graphics",
    "tools",
    "driver/vulkan",
    "driver/opencl",
    "lanewise",
    "library",
    "cli",
    "python",
]
WITH_LLVM = ("frontend/clang", "target/machine/object", "target/cpu")
MOST_SOURCES = 25


def library_of(path):
    return next(str(folder) for folder in path.parents if str(folder) in ORDER)


class Layers(unittest.TestCase):
    def setUp(self):
        self.files = [path.relative_to(SOURCE) for path in SOURCE.rglob("*") if path.suffix in (".h", ".cpp")]
        self.assertTrue(self.files)

    def test_includes(self):
        for path in self.files:
            library = library_of(path)
            text = (SOURCE / path).read_text()
            with self.subTest(str(path)):
                for included in re.findall(r'#include "(.+/[^/]+\.h)"', text):
                    self.assertLessEqual(ORDER.index(library_of(Path(included))), ORDER.index(library), included)
                self.assertTrue(library in WITH_LLVM or "#include <llvm/" not in text)

    def test_sizes_of_folders(self):
        sources = defaultdict(int)
        for path in self.files:
            sources[path.parent] += path.suffix == ".cpp"
        self.assertEqual({folder: count for folder, count in sources.items() if count > MOST_SOURCES}, {})


if __name__ == "__main__":
    unittest.main()
