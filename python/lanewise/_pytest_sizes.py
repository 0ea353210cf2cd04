"""Runs pytest once for each subgroup size.

Each run is a new process, because a driver reads its settings once and programs keep their devices.
"""

import json
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import pytest

# This gives the child this process's search path, which `python -m pytest` would add the current folder to.
_MAIN = "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); import pytest; sys.exit(pytest.main())"
# The terminal sends Ctrl-C to the child too. If the child has not ended after this many seconds, it may not have had it.
_GRACE = 2


def _arguments_at(config: pytest.Config, size: int) -> list[str]:
    """Each size gets its own report and its own record of failed tests, so that a later pass cannot hide a failure."""
    added = [f"--lanewise-sizes={size}"]
    for plugin in config.invocation_params.plugins or ():
        if not isinstance(plugin, str):
            raise pytest.UsageError(
                "--lanewise-sizes starts new processes, which cannot get a plugin that is an object"
            )
        added += ["-p", plugin]
    if report := config.getoption("xmlpath", None):
        added.append(f"--junitxml={Path(report).with_stem(f'{Path(report).stem}-{size}')}")
    if config.pluginmanager.has_plugin("cacheprovider"):
        added.append(f"--override-ini=cache_dir={config.getini('cache_dir')}/lanewise-{size}")
    given = list(map(str, config.invocation_params.args))
    end = given.index("--") if "--" in given else len(given)
    return given[:end] + added + given[end:]


def _run_at(config: pytest.Config, size: int) -> int:
    command = [sys.executable, "-c", _MAIN, json.dumps(list(map(str, sys.path))), *_arguments_at(config, size)]
    with subprocess.Popen(command, cwd=config.invocation_params.dir) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            try:
                process.wait(_GRACE)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGINT)
            return int(pytest.ExitCode.INTERRUPTED)


def run_at_each_size(config: pytest.Config, sizes: Sequence[int]) -> int:
    """Returns the exit status of the first run that failed."""
    if capture := config.pluginmanager.get_plugin("capturemanager"):
        capture.suspend_global_capture(in_=True)  # The children need the standard input, for --pdb.
    statuses = {}
    for size in sizes:
        print(f"lanewise: running at subgroup size {size}", flush=True)
        status = statuses[size] = _run_at(config, size)
        is_cut_short = status in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.USAGE_ERROR)
        if is_cut_short or (status != 0 and config.option.maxfail):
            break
    for size in sizes:
        verdict = {None: "not run", 0: "passed"}.get(statuses.get(size), f"FAILED (exit status {statuses.get(size)})")
        print(f"lanewise: subgroup size {size}: {verdict}", flush=True)
    failure = next((status for status in statuses.values() if status != 0), 0)
    return failure if failure >= 0 else pytest.ExitCode.TESTS_FAILED  # A negative status is death by a signal.
