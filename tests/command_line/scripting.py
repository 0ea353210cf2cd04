"""Runs a script with a bug, and its repaired twin, through one of the scripted clients.

In a script, a line that starts with `-` is only in the faulty version, and one that starts with `+` only in the twin.
"""

import json

from harness import LANEWISE, CommandTest


def version_of(script, left_out):
    lines = (line.strip() for line in script.splitlines())
    return "\n".join(line.lstrip("+- ") for line in lines if not line.startswith(left_out))


class ScriptTest(CommandTest):
    def client(self, script):
        """Writes the script, and returns the command that runs it."""
        raise NotImplementedError

    def run_script(self, script, **environment):
        """Returns the finished process and the rule of each finding."""
        words = ("exec", "--sanitize", "--report", "out.sarif", "--", *self.client(script))
        done = self.outcome_of(LANEWISE, *words, **environment)
        results = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]
        rules = [it["ruleId"] for it in results if it["ruleId"] != "nothing-checked"]
        self.assertEqual(done.returncode, 1 if rules else 0, done.stderr)
        self.assertNotIn("program-failed", rules, done.stderr)
        return done, rules

    def clean(self, script):
        done, rules = self.run_script(script)
        self.assertEqual(rules, [], done.stderr)
        return done

    def twins(self, script, *parts, rule="hazard"):
        """The faulty version must have one finding, with all these parts in its text."""
        with self.subTest(script=script):
            done, rules = self.run_script(version_of(script, "+"))
            self.assertEqual(rules, [rule], done.stderr)
            for part in parts:
                self.assertIn(part, done.stderr)
            self.compare(done, self.clean(version_of(script, "-")))

    def compare(self, faulty, repaired):
        """Lets a second judge have its say on the two runs."""
