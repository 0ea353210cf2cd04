#!/usr/bin/python3
"""Plants one bug at a time in correct programs, and counts those that `lanewise check` reports at the right line."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from judges import judge
from mutants import HARMLESS, mutants_of, plan_of
from programs import PROGRAMS

FOUND = "breaks a rule, reported at the right line"
ELSEWHERE = "breaks a rule, reported only at other lines"
MISSED = "breaks a rule, not reported"
FALSE_ALARM = "breaks no rule, but reported"
FAILURES = (ELSEWHERE, MISSED, FALSE_ALARM)


def lines_named_by(finding):
    """Gives the lines of a finding's error and of its first note, which for a race is the other access."""
    places = finding["locations"] + finding["relatedLocations"][:1]
    return {place["physicalLocation"]["region"].get("startLine") for place in places}


def check(mutant, options, folder):
    """Returns what came of checking the mutant, and the report's text."""
    report, result = folder / "report.sarif", folder / "result.json"
    command = [options.lanewise, "check", "--sizes", options.sizes, "--timeout", options.timeout, "--report", report]
    command += ["--", options.player, mutant.write_plan(folder), result]
    variables = os.environ | {"LANEWISE_CACHE": str(options.cache or folder / "cache")}
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    text = done.stdout + done.stderr
    if done.returncode not in (0, 1):
        sys.exit(f"{mutant}: the check could not run\n{text}")
    findings = json.loads(report.read_text())["runs"][0]["results"]
    if mutant.breaks_a_rule:
        suitable = [it for it in findings if it["ruleId"] == "hazard" or not mutant.is_in_host]
        if done.returncode == 1 and any(lines_named_by(it) & mutant.right_lines for it in suitable):
            return FOUND, text
        return (ELSEWHERE if findings else MISSED), text
    if findings or done.returncode != 0:
        return FALSE_ALARM, text
    if mutant.label != HARMLESS:
        return "breaks no rule and gives a wrong result, not reported", text
    if not plan_of(mutant.program).is_expected(json.loads(result.read_text())):
        sys.exit(f"{mutant}: the result is wrong")
    return ("harmless, not reported" if mutant.line != 0 else "unchanged, not reported"), text


def check_all(mutants, options, folder):
    outcomes = Counter()
    for mutant in mutants:
        outcome, text = check(mutant, options, folder)
        outcomes[outcome] += 1
        if outcome in FAILURES:
            print(f"{mutant} [{mutant.label}]: {outcome}\n{text}", flush=True)
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:4}  {outcome}")
    return not any(outcomes[failure] for failure in FAILURES)


def judge_all(mutants, options, folder):
    outcomes = Counter()
    for mutant in mutants:
        label = judge(mutant, options.player, folder)
        outcomes["no tool can judge" if label is None else "agrees" if label == mutant.label else "disagrees"] += 1
        if label not in (None, mutant.label):
            print(f"{mutant}: the label is '{mutant.label}', but the tool gives '{label}'", flush=True)
    print(", ".join(f"{outcome}: {count}" for outcome, count in sorted(outcomes.items())))
    return outcomes["disagrees"] == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanewise", type=Path)
    parser.add_argument("player", type=Path, help="the program play_plan")
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS), metavar="PROGRAM")
    parser.add_argument("--sample", type=int, metavar="N", help="check only N mutants, chosen by --seed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sizes", default="32", help="the subgroup sizes to check at")
    parser.add_argument("--timeout", default="2", help="the seconds after which a dispatch counts as stuck")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep compiled shaders between runs")
    parser.add_argument("--judge", action="store_true", help="test the labels with other tools, and not Lanewise")
    options = parser.parse_args()

    mutants = [mutant for program in options.only for mutant in mutants_of(program)]
    if options.sample is not None:
        mutants = random.Random(options.seed).sample(mutants, min(options.sample, len(mutants)))
    with tempfile.TemporaryDirectory() as folder:
        passes = (judge_all if options.judge else check_all)(mutants, options, Path(folder))
    sys.exit(0 if passes else 1)


if __name__ == "__main__":
    main()
