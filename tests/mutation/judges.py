"""Labels mutants with tools other than Lanewise: Oclgrind, and Vulkan's validation layer on lavapipe."""

import json
import os
import re
import subprocess
from functools import cache

from mutants import HARMLESS, MODEL_LABELLED, WRONG_RESULT, mutants_of, plan_of

LAVAPIPE = f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json"
SYNCHRONISATION = "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
# Without optimisation, every access keeps its line, and none is removed for being unused.
OCLGRIND = ["oclgrind", "--data-races", "--uninitialized", "--num-threads", "1", "--build-options", "-O0"]


def label_by_result(mutant, result):
    return HARMLESS if plan_of(mutant.program).is_expected(json.loads(result.read_text())) else WRONG_RESULT


def run_oclgrind(mutant, player, folder):
    """Returns the lines of the races and invalid accesses, and the lines that use uninitialised values."""
    command = [*OCLGRIND, player, mutant.write_plan(folder), folder / "result.json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    causes, uses = set(), set()
    for message in re.split(r"\n(?=\w)", done.stderr):
        lines = uses if "uninitialized" in message.lower() else causes
        lines.update(int(line) for line in re.findall(r"At line (\d+) ", message))
    return causes, uses


@cache
def follows_initialisation(program, player, folder):
    """Oclgrind takes images and filled buffers to be uninitialised, so it has false alarms on some programs."""
    return not run_oclgrind(next(mutants_of(program)), player, folder)[1]


def oclgrind_label(mutant, player, folder):
    """An uninitialised value often only follows from a race or an overrun, so it counts only if there is none."""
    trusts_uses = follows_initialisation(mutant.program, player, folder)
    causes, uses = run_oclgrind(mutant, player, folder)
    lines = sorted(causes or (uses if trusts_uses else ()))
    return " ".join(f"{line - mutant.line:+}" for line in lines) or label_by_result(mutant, folder / "result.json")


def complaints_on_lavapipe(mutant, player, folder):
    variables = os.environ | {"VK_DRIVER_FILES": LAVAPIPE, "VK_LAYER_ENABLES": SYNCHRONISATION}
    command = [player, mutant.write_plan(folder, validates=True), folder / "result.json"]
    return subprocess.run(command, capture_output=True, text=True, env=variables, check=True).stdout


def judge(mutant, player, folder):
    """Returns the label that a tool gives the mutant, or None if none of them can judge it."""
    if mutant.is_opencl:
        can_judge = not mutant.is_in_host and not mutant.label.startswith(MODEL_LABELLED)
        return oclgrind_label(mutant, player, folder) if can_judge else None
    if mutant.is_in_host:
        # The layer's silence proves nothing. It cannot see device addresses, and excuses two dispatches that both write.
        return mutant.label if "SYNC-HAZARD" in complaints_on_lavapipe(mutant, player, folder) else None
    if mutant.breaks_a_rule:
        return None
    return complaints_on_lavapipe(mutant, player, folder) or label_by_result(mutant, folder / "result.json")
