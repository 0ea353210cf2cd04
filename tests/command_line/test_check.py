"""Reports, the sweep, `exec --sanitize` and the profile."""

import shlex
from html.parser import HTMLParser

from harness import LANEWISE
from sanitizing import SanitizerTest

RACE = "data[i / 2] = i; // write"
RUN = f"{shlex.quote(str(LANEWISE))} run s.comp -b data=iota:1024"


class Reports(SanitizerTest):
    def test_they_read_like_a_compilers(self):
        self.shader("s.comp", "data[4 * i + 8] = 1; // \x1b[2J")
        self.write("s.comp", "\ufeff" + self.text.replace("\n", "\r\n"))
        for target in ("cpu", "interp"):
            self.assertEqual(self.call(f"run s.comp -b data=iota:1024 --sanitize --target {target}", status=1), (
                "s.comp:14: error: out of bounds: a write of 4 bytes at byte 4096 is outside buffer 'data' (set 0, binding 0), "
                "which has 4096 bytes; in invocation 254 (lane 30 of subgroup 7) in workgroup (0, 0, 0) [2 times]\n"
                "   14 |   data[4 * i + 8] = 1; // ?[2J\n"))

    def test_spirv_brings_its_own_source_or_gets_ids(self):
        self.shader("s.comp", RACE)
        for name, flags in (("lines.spv", ["-g"]), ("bare.spv", [])):
            self.tool("glslangValidator", "--target-env", "vulkan1.1", *flags, "s.comp", "-o", name)
        (self.folder / "s.comp").unlink()
        self.assertIn(f"14 |   {RACE}", self.call("run lines.spv -b data=iota:1024 --sanitize", status=1))
        self.assertRegex(self.call("run bare.spv -b data=iota:1024 --sanitize", status=1), r"(?s)^bare.spv: %\d+: error: .*\(-g\)")

    def test_suppressions(self):
        self.shader("s.comp", RACE)
        for text, status in (("\ufeff# known\r\nData Race: *.comp:14\r\n", 0), ("*: s.comp:*", 0), ("data race: s.comp:1", 1),
                             ("out of bounds: *", 1)):
            self.write("known.txt", text)
            self.assertEqual(self.check("s.comp", "--sizes 32 --suppress known.txt")[0].returncode, status, text)
        self.write("known.txt", "\nrace: *")
        self.refused("check s.comp --suppress known.txt", "known.txt:2", "data race")

    def test_a_timeout_names_the_loop_that_is_stuck(self):
        self.expect("""uint x = data[1];
            while (x != 0) { // stuck
              for (uint k = 0; k < data[9]; ++k) x = (x + k) | 1;
            }
            data[256 + i] = x;""", ["timeout stuck"], "--sizes 32 --timeout 0.4")

    def test_refusals(self):
        self.shader("s.comp", RACE)
        self.refused("check", "a shader, or --")
        self.refused("check s.comp", "'data'", "missing")
        self.refused("check s.comp --sizes 32,5", "--sizes", "5")
        self.refused("check s.comp --tolerance nan", "--tolerance")
        self.refused("check s.comp --report no/folder.sarif", "no/folder.sarif")
        self.refused("check -- ./absent", "cannot run")
        self.refused("check s.comp --target dg2", "cpu and interp")
        self.refused("exec --timeout 5 -- true", "--sanitize")


class Programs(SanitizerTest):
    """The command itself stands in for a program, as it takes the same variables as the drivers."""

    def test_a_finding_fails_however_the_program_ends(self):
        self.shader("s.comp", RACE)
        for script in (f"{RUN}; exit 0", f"{RUN}; kill -SEGV $$", f"(sleep 0.2; {RUN}) & exit 0"):
            done = self.outcome("exec", "--sanitize", "--", "sh", "-c", script)
            self.assertEqual(done.returncode, 1, script)
            self.assertIn("128 x data race at s.comp:14", done.stderr)
        self.assertEqual(self.outcome("exec", "--sanitize", "--", "sh", "-c", "exit 7").returncode, 7)

    def test_floats_have_a_tolerance(self):
        self.shader("s.comp", "reals[i] = 1 + 1e-6 * gl_SubgroupSize;", declarations="layout(binding = 1) buffer R { float reals[]; };")
        self.assertEqual(self.check("s.comp", "-b reals=zeros:256")[0].returncode, 0)
        self.assertEqual(self.check("s.comp", "-b reals=zeros:256 --tolerance 1e-6")[0].returncode, 1)

    def test_what_the_program_chose_by_size_is_not_compared(self):
        self.shader("s.comp", "data[256 * group + i] = gl_SubgroupSize;")
        for script, cause in ((f"{RUN} -g $((LANEWISE_SUBGROUP_SIZE / 32))", "the program chose"),
                              (RUN.replace("iota:1024", "random:1024:u32:$LANEWISE_SUBGROUP_SIZE"), "its inputs differ")):
            done = self.outcome("check", "--sizes", "32,64", "--", "sh", "-c", script)
            self.assertEqual(done.returncode, 0, done.stdout)
            self.assertIn(f"size 64, not compared: dispatch 1 of s.comp: {cause}", done.stdout)


class Profiles(SanitizerTest):
    BODY = """uint sum = data[0];
        for (uint k = 0; k < 3; ++k) {
          if (lane < 8)
            sum += data[2 * i + k]; // </table><script>&amp;
        }
        data[768 + i] = sum;"""

    def test_counts_and_patterns(self):
        self.shader("s.comp", self.BODY)
        text = self.call("run s.comp -b data=iota:1024 --profile")
        for pattern in (r" 8 +100% +14 \|.*\n.*read data: uniform", r" 32 +100% +15 \|", r" 24 +25% +17 \|.*\n.*read data: scattered",
                        r" 8 +100% +19 \|.*\n.*write data: contiguous"):
            self.assertRegex(text, pattern)

    def test_source_stays_text_in_the_page(self):
        self.shader("s.comp", self.BODY)
        self.call("run s.comp -b data=iota:1024 --profile-html page.html")
        parser, tags, texts = HTMLParser(), set(), []
        parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
        parser.feed((self.folder / "page.html").read_text())
        self.assertIn(self.text.splitlines()[16], texts)
        self.assertFalse(tags & {"script", "link", "img"})
