"""The part of the pytest plugin that activates Lanewise, and blames each finding on the test that was running."""

# Older releases of pluggy give no type to `pytest.hookimpl`.
# mypy: allow-untyped-decorators

import warnings
from collections.abc import Generator, Sequence
from typing import Any

import pytest

from lanewise import _activation
from lanewise._errors import Error, FindingWarning
from lanewise._findings import Finding
from lanewise._journal import Journal

_NOTHING_CHECKED = (
    "nothing was checked: no test ran a shader on Lanewise. They may have been skipped, or have chosen another driver."
)


def _failure(text: str) -> "pytest.ExceptionInfo[BaseException]":
    try:
        pytest.fail(text, pytrace=False)
    except pytest.fail.Exception:
        return pytest.ExceptionInfo.from_current()


class Checker:
    """Each process has one, so under pytest-xdist each worker has its own journal."""

    def __init__(self, subgroup_size: int | None) -> None:
        self._journal = Journal()
        settings = {"LANEWISE_SANITIZE": "1", "LANEWISE_JOURNAL": str(self._journal.path)}
        if subgroup_size is not None:
            settings["LANEWISE_SUBGROUP_SIZE"] = str(subgroup_size)
        try:
            self._earlier_variables = _activation.activate_with(settings)
        except Error as error:
            self._journal.close()
            raise pytest.UsageError(f"--lanewise: {error}") from None
        _activation.state.pinned = settings
        self._is_strict = _activation.driver_settings().is_strict
        self._has_run_a_shader = False
        self._problems: list[str] = []  # These fail the session, since no one test is to blame.

    def close(self) -> None:
        _activation.state.pinned = {}
        _activation.set_variables(self._earlier_variables)
        self._journal.close()

    def _take_errors(self, config: pytest.Config, test: str = "", allowed: Sequence[str] = ()) -> str:
        """Returns the text of the new findings that are errors, and adds the others to pytest's warnings."""
        errors = []
        for finding in self._journal.take_findings():
            if finding.kind in allowed:
                continue
            if finding.is_warning and not self._is_strict:
                _record_warning(config, test, finding)
            else:
                errors.append(str(finding))
        return "\n\n".join(errors)

    def _note_errors_outside_tests(self, config: pytest.Config, when: str) -> None:
        if errors := self._take_errors(config):
            self._problems.append(f"{when}:\n{errors}")

    def pytest_report_header(self) -> str:
        return f"lanewise: sanitizing, at subgroup size {_activation.driver_settings().subgroup_size}"

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._note_errors_outside_tests(session.config, "while the tests were collected")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: "pytest.CallInfo[None]") -> Generator[None, Any, None]:
        """This follows a test's set-up, its call and its teardown."""
        allowed = [kind for marker in item.iter_markers("lanewise_allow") for kind in marker.args]
        errors = self._take_errors(item.config, item.nodeid, allowed)
        # Other plugins, such as the one for xfail, then treat the findings as they would any failure.
        failure = _failure(errors) if errors and call.excinfo is None else None
        call.excinfo = call.excinfo or failure
        report = (yield).get_result()
        if not errors or (failure is not None and call.excinfo is failure):
            return
        if report.skipped and not hasattr(report, "wasxfail"):
            report.outcome, report.longrepr = "failed", errors
        elif hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("Lanewise's findings", errors)
        else:
            report.sections.append(("Lanewise's findings", errors))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Takes in what a worker of pytest-xdist found. A worker that crashed has no output."""
        has_run_a_shader, problems = getattr(node, "workeroutput", {}).get("lanewise", (False, []))
        self._has_run_a_shader |= has_run_a_shader
        self._problems += [problem for problem in problems if problem not in self._problems]

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        config = session.config
        self._note_errors_outside_tests(config, "outside any test")
        self._has_run_a_shader |= self._journal.shows_a_shader_ran()
        if hasattr(config, "workeroutput"):
            config.workeroutput["lanewise"] = (self._has_run_a_shader, self._problems)
            return
        has_run_tests = session.testscollected != 0 and not (config.option.collectonly or config.option.setuponly)
        if has_run_tests and not self._has_run_a_shader:
            self._problems.append(_NOTHING_CHECKED)
        if self._problems and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._problems:
            terminalreporter.section("Lanewise fails this run", red=True, bold=True)
            terminalreporter.line("\n\n".join(self._problems))


def _record_warning(config: pytest.Config, test: str, finding: Finding) -> None:
    """warnings.warn is not used, because a filter could make it raise inside one of pytest's hooks."""
    message = warnings.WarningMessage(FindingWarning(str(finding)), FindingWarning, finding.file, finding.line or 0)
    arguments = {"warning_message": message, "when": "runtest", "nodeid": test, "location": None}
    config.hook.pytest_warning_recorded.call_historic(kwargs=arguments)
