"""Tests reports, `exec --sanitize`, and the profile."""

import json
import resource
import shlex
import signal
import subprocess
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
            self.assertEqual(
                self.call(f"run s.comp -b data=iota:1024 --sanitize --target {target}", status=1),
                (
                    "s.comp:14: error: out of bounds: a write of 4 bytes at byte 4096 is outside buffer 'data' (set 0, binding 0), "
                    "which has 4096 bytes; in invocation 254 (lane 30 of subgroup 7) in workgroup (0, 0, 0) [2 times]\n"
                    "   14 |   data[4 * i + 8] = 1; // ?[2J\n"
                ),
            )

    def test_spirv_brings_its_own_source_or_gets_ids(self):
        self.shader("s.comp", RACE)
        for name, flags in (("lines.spv", ["-g"]), ("bare.spv", [])):
            self.tool("glslangValidator", "--target-env", "vulkan1.1", *flags, "s.comp", "-o", name)
        (self.folder / "s.comp").unlink()
        self.assertIn(f"14 |   {RACE}", self.call("run lines.spv -b data=iota:1024 --sanitize", status=1))
        self.assertRegex(
            self.call("run bare.spv -b data=iota:1024 --sanitize", status=1), r"(?s)^bare.spv: %\d+: error: .*\(-g\)"
        )

    def test_every_version_of_nonsemantic_debug_information_gives_lines(self):
        self.shader("s.comp", RACE)
        self.tool("glslangValidator", "--target-env", "vulkan1.1", "-gVS", "s.comp", "-o", "s.spv")
        module = (self.folder / "s.spv").read_bytes()
        self.assertIn(b"DebugInfo.100", module)
        for version in (b"100", b"102"):
            (self.folder / "s.spv").write_bytes(module.replace(b"DebugInfo.100", b"DebugInfo." + version))
            self.assertIn("s.comp:14: error", self.call("run s.spv -b data=iota:1024 --sanitize", status=1))

    def test_suppressions(self):
        self.shader("s.comp", RACE)
        for text, status in (
            ("\ufeff# known\r\nData Race: *.comp:14\r\n", 0),
            ("# known\rdata race: *.comp:14\r", 0),
            ("*: s.comp:*", 0),
            ("data race: s.comp:1", 1),
            ("out of bounds: *", 1),
        ):
            self.write("known.txt", text)
            self.assertEqual(self.check("s.comp", "--sizes 32 --suppress known.txt")[0].returncode, status, text)
        self.write("known.txt", "\nrace: *")
        self.refused("check s.comp --suppress known.txt", "known.txt:2", "data race")

    def test_suppressions_with_any_name(self):
        self.shader("café[1].comp", RACE)
        command = "check café[1].comp -b data=iota:1024 --sizes 32 --suppress known.txt"
        for place in ("café[1].comp:14", "caf??1?.comp:*"):
            self.write("known.txt", f"data race: {place}")
            self.call(command)
        for encoding in ("latin-1", "utf-16"):
            (self.folder / "known.txt").write_text("data race: café*", encoding)
            self.refused(command, "known.txt", "UTF-8")

    def test_a_loop_that_touches_no_memory_is_stopped(self):
        self.write("s.cl", "kernel void spin() { while (true) {} }")
        self.assertIn("error: timeout", self.call("run s.cl --sanitize", status=1, LANEWISE_TIMEOUT="0.2"))

    def test_a_timeout_names_the_loop_that_is_stuck(self):
        self.expect(
            """uint x = data[1];
            while (x != 0) { // stuck
              for (uint k = 0; k < data[9]; ++k) x = (x + k) | 1;
            }
            data[256 + i] = x;""",
            ["timeout stuck"],
            "--sizes 32 --timeout 0.4",
        )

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
        self.shader(
            "s.comp",
            "reals[i] = 1 + 1e-6 * gl_SubgroupSize;",
            declarations="layout(binding = 1) buffer R { float reals[]; };",
        )
        self.assertEqual(self.check("s.comp", "-b reals=zeros:256")[0].returncode, 0)
        self.assertEqual(self.check("s.comp", "-b reals=zeros:256 --tolerance 1e-6")[0].returncode, 1)

    def test_shaders_with_one_name_keep_their_own_findings(self):
        for folder, value in (("a", "i"), ("b", "lane"), ("c", "i")):
            self.shader(f"{folder}/s.comp", f"data[i / 2] = {value};")
        done = self.outcome("exec", "--sanitize", "--", "sh", "-c", f"for it in a b c; do (cd $it; {RUN}); done")
        self.assertRegex(done.stderr, r"2 findings\n +256 x data race at s.comp:14\n +128 x data race at s.comp:14")


class Failures(SanitizerTest):
    """No way of failing leaves a clean report, and none is silent."""

    def rules_of(self, status, *words, **limits):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (limits.get("room", resource.RLIM_INFINITY),) * 2)

        self.write("out.sarif", "left from an earlier run")
        command = [LANEWISE, words[0], "--report", "out.sarif", *words[1:]]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, preexec_fn=limit)
        self.said = done.stdout + done.stderr
        self.assertEqual(done.returncode, status, self.said)
        return {it["ruleId"] for it in json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]}

    def test_of_the_program_or_the_shader(self):
        self.shader("s.comp", "data[i] = 1;")
        self.assertEqual(
            self.rules_of(1, "check", "--sizes", "4", "--", "sh", "-c", f"{RUN}; exit 3"), {"program-failed"}
        )
        self.assertEqual(self.rules_of(3, "exec", "--sanitize", "--", "sh", "-c", f"{RUN}; exit 3"), {"program-failed"})
        self.assertEqual(self.rules_of(1, "check", "--", "sh", "-c", "kill -INT $PPID; exec sleep 9"), {"incomplete"})
        self.assertEqual(self.rules_of(2, "check", "s.comp"), {"incomplete"})
        self.assertEqual(self.rules_of(2, "check", "s.comp", "--sizes", "5"), {"incomplete"})

    def test_a_program_that_never_uses_lanewise(self):
        for status, *words in ((1, "check"), (0, "exec", "--sanitize"), (1, "exec", "--sanitize", "--strict")):
            self.assertEqual(self.rules_of(status, *words, "--", "true"), {"nothing-checked"})
            self.assertIn("true ran no shader on Lanewise", self.said)

    def test_no_room_for_the_results(self):
        self.shader("s.comp", "for (uint k = 0; k < 4; ++k) data[4 * i + k] = 1;")
        self.assertEqual(
            self.rules_of(1, "check", "s.comp", "-b", "data=iota:1024", "--sizes", "8,4", room=4000), {"incomplete"}
        )
        self.assertIn("dispatch 1 of s.comp: cannot write its results", self.said)

    def test_no_room_for_the_findings(self):
        self.shader("s.comp", RACE)
        script = f"trap '' XFSZ; ulimit -f 0; {RUN}; exit 0"
        for words in (("check", "--sizes", "32"), ("exec", "--sanitize")):
            self.assertEqual(self.rules_of(1, *words, "--", "sh", "-c", script), {"incomplete"})
            self.assertIn("cannot write the findings", self.said)

    def test_nowhere_to_write(self):
        self.shader("s.comp", "data[i] = 1;")
        self.refused("check s.comp -b data=iota:1024", "cannot write", "TMPDIR", TMPDIR="/proc")
        self.refused("exec --sanitize -- true", "cannot write", "TMPDIR", TMPDIR="absent")
        self.refused("check s.comp --report .", "is a folder")
        self.assertIn(
            "cannot write", self.call("check s.comp -b data=iota:1024 --sizes 4 --report /dev/full", status=2)
        )


class Stages(SanitizerTest):
    def test_correct_ones_pass(self):
        """Helper invocations at the edges read out of bounds and read other pixels' writes, but that is no bug."""
        self.write(
            "s.frag",
            """#version 450
            layout(binding = 0) buffer B { float counts[]; };
            layout(binding = 1) uniform sampler2D picture;
            layout(location = 0) out vec4 colour;
            void main() {
              ivec2 at = ivec2(gl_FragCoord);
              colour = texelFetch(picture, at, 0) + dFdx(++counts[3 * at.y + at.x]);
              if (at.x == 1) discard;
            }""",
        )
        inputs = "s.frag -b counts=zeros:9 -i picture=zeros:3x3"
        self.assertEqual(self.call(f"check {inputs} --sizes 32,4,128").count(" same"), 2)
        self.call(f"run {inputs}")
        self.assertRegex(
            self.call(f"check {inputs} --size 3x4 --sizes 32", status=1), r"s.frag:7: .* in pixel \(0, 3\)"
        )

    def test_findings_have_lines_and_names(self):
        for name, body, expected in (
            (
                "s.vert",
                "vec4 unset;\ngl_Position = unset;",
                "s.vert:4: .*'unset'.*output 'gl_Position', in vertex 0 of instance 0",
            ),
            ("s.frag", "vec4 unset;\ncolour = 2 * unset;", r"s.frag:4: .*'unset'.*output 'colour', in pixel \(0, 0\)"),
            ("s.frag", "\ncolour.rgb = vec3(1);", "s.frag:4: .*'colour' is not wholly or not always written"),
        ):
            self.write(name, f"#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() {{ {body} }}")
            said = self.call(f"check {name} --sizes 32", status=1)
            self.assertRegex(said, expected)
            self.assertNotIn("-g", said)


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
        for pattern in (
            r" 8 +100% +14 \|.*\n.*read data: uniform",
            r" 32 +100% +15 \|",
            r" 24 +25% +17 \|.*\n.*read data: scattered",
            r" 8 +100% +19 \|.*\n.*write data: contiguous",
        ):
            self.assertRegex(text, pattern)

    def test_source_stays_text_in_the_page(self):
        self.shader("s.comp", self.BODY)
        self.call("run s.comp -b data=iota:1024 --profile-html page.html")
        parser, tags, texts = HTMLParser(), set(), []
        parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
        parser.feed((self.folder / "page.html").read_text())
        self.assertIn(self.text.splitlines()[16], texts)
        self.assertFalse(tags & {"script", "link", "img"})
