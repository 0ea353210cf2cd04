"""Tests sources that have accents, use other encodings, or are built to exhaust a compiler."""

from harness import CommandTest

# Each template takes declarations and statements. The declarations start on line 3, and the statements one line after
# them.
FRAMES = {
    "comp": "#version 450\nlayout(binding = 0) buffer B {{ uint r[]; }};\n{}\nvoid main() {{ uint x = r[0]; {} }}\n",
    "hlsl": "\nRWStructuredBuffer<uint> r;\n{}\n[numthreads(1, 1, 1)] void main() {{ uint x = r[0]; {} }}\n",
    "cl": "\n\n{}\nkernel void k(global uint* r) {{ uint x = r[0]; {} }}\n",
}


class SourceFiles(CommandTest):
    def commands(self, declarations, statements, stem="a", languages=FRAMES):
        for language in languages:
            self.write(f"{stem}.{language}", FRAMES[language].format(declarations, statements))
            yield f"run {stem}.{language} -b r=values:1 -o r" + (" -l 1" if language == "cl" else "")

    def test_accents_in_paths_wherever_they_fall_in_a_word(self):
        names = ["ü.h", "aü.h", "aaü.h", "aaa漢.h"]
        for name in names:
            self.write(f"ñ/{name}", "// naïve\n")
        includes = "\n".join(f'#include "{name}"' for name in names)
        for command in self.commands(includes, "r[x] = 0; /* déjà */", "ñ/größe"):
            self.refused(command, f"lanewise: {command.split()[1]}:7: ", status=1)
        for command in self.commands(includes, "r[0] = x; /* déjà */", "ñ/größe"):
            self.assertIn("/* déjà */", self.call(command + " --profile"))

    def test_accents_in_strings(self):
        declarations = "#ifdef VULKAN\n#extension GL_EXT_debug_printf : enable\n#define printf debugPrintfEXT\n#endif"
        for command in self.commands(declarations, r'printf("%u° à 漢\n", x);'):
            self.assertEqual(self.call(command), "1° à 漢\nr: 1\n")

    def test_accents_in_a_source_that_is_too_long_for_one_instruction(self):
        for command in self.commands("// " + "é" * 100_000, "r[x] = 0; /* déjà */", languages=["comp"]):
            self.refused(command, "a.comp:4: ", status=1)

    def test_a_finding_quotes_the_line_that_a_directive_numbers(self):
        for command in self.commands("#line 2", "r[x] = 0;"):
            self.assertRegex(self.call(command + " --sanitize", 1), r" 2 \| .*r\[x\] = 0;")

    def test_text_that_is_not_utf8(self):
        for encoding in ("latin-1", "utf-16"):
            (self.folder / "bad.h").write_bytes("\n// café\n".encode(encoding))
            for command in self.commands('#include "bad.h"', ""):
                self.assertRegex(self.call(command, 2), r"(?s)bad\.h.*UTF-8")
            for name in ("bad.comp", "bad.hlsl", "bad.cl", "bad.spvasm", "bad.lw"):
                (self.folder / name).write_bytes((self.folder / "bad.h").read_bytes())
                self.refused(f"compile {name} --target ir", f"{name}:{2 if encoding == 'latin-1' else 1}: ", "UTF-8")

    def test_a_long_expression_runs(self):
        for languages, terms in ((["comp", "cl"], 30_000), (["hlsl"], 1000)):
            for command in self.commands("", "r[0] = 0" + " + x" * terms + ";", languages=languages):
                self.assertEqual(self.call(command + " --target interp"), f"r: {terms}\n")

    def test_a_longer_one_meets_a_limit(self):
        for expression in ("x" + " + x" * 70_000, "(" * 5000 + "x" + ")" * 5000, "~" * 70_000 + "x"):
            for command in self.commands("", f"r[0] = {expression};"):
                self.assertRegex(self.call(command, 2)[:500], r"a\.\w+:4:.*(limit|maximum) of \d+")

    def test_macros_meet_the_same_limit(self):
        macros = "#define M0 x\n" + "\n".join(f"#define M{i + 1} M{i} + M{i}" for i in range(17))
        for command in self.commands(macros, "r[0] = M17;", languages=["comp", "hlsl"]):
            self.refused(command, "operators", "limit")

    def test_macros_that_expand_for_ever_meet_a_limit(self):
        macros = "#define M0\n" + "\n".join(f"#define M{i + 1} M{i} M{i}" for i in range(60))
        for command in self.commands(macros, "M60", languages=["comp"]):
            self.refused(command, "macros", "limit")

    def test_a_long_chain_of_statements_meets_a_limit(self):
        for command in self.commands("", "if (x == 0) x = 1;" + " else if (x == 2) { x = 3; }" * 5000):
            self.refused(command, ":4: ", "statements nest", "limit")

    def test_a_table_may_be_longer_than_an_expression_or_an_instruction(self):
        numbers = ",".join(str(-i) for i in range(70_000))
        for language, qualifier in (("comp", "const"), ("hlsl", "static const"), ("cl", "constant")):
            table = f"{qualifier} int table[] = {{{numbers}}};"
            for command in self.commands(table, "r[0] = table[x - 1] - table[x + 69998];", languages=[language]):
                self.assertEqual(self.call(command), "r: 69999\n")

    def test_large_tables_of_glsl_keep_their_own_numbers(self):
        rows = ",".join("{" + ",".join(f"vec2({i}.5, {row})" for i in range(2100)) + "}" for row in range(2))
        words = ",".join(f"{3 * i}u" for i in range(8400))
        tables = f"const vec2 pairs[2][2100] = {{{rows}}}; const uint words[] = {{{words}}};"
        statements = (
            "r[0] = uint(2 * pairs[x][2098 + x].x + pairs[x][x].y + 2 * pairs[x - 1][0].x) + words[x] + words[2];"
        )
        for command in self.commands(tables, statements, languages=["comp"]):
            self.assertEqual(self.call(command), f"r: {4199 + 1 + 1 + 3 + 6}\n")
