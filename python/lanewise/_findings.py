"""Findings, and how they are read from SARIF, which is the one form in which the native code reports them."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote


def _diagnostic(place: "Finding | Note", level: str) -> str:
    label = place.file if place.line is None else f"{place.file}:{place.line}"
    text = f"{label}: {level}: {place.message}"
    if place.source:
        text += f"\n{place.line:5} | {place.source}"
    # A shader's text must not be able to send commands to the terminal.
    return "".join(it if it.isprintable() or it in "\t\n" else "?" for it in text)


@dataclass(frozen=True)
class Note:
    """Another place that has a part in a finding, such as the other access of a race."""

    file: str
    line: int | None
    source: str
    message: str

    def __str__(self) -> str:
        return _diagnostic(self, "note")


@dataclass(frozen=True)
class Finding:
    """A bug in a shader, or a reason why it could not be checked. `str` formats it as a compiler would."""

    kind: str
    """The rule's name in a SARIF report, such as "data-race". Later versions may add kinds."""
    file: str
    line: int | None
    """This is None if the shader has no debug information, or if no one line is to blame."""
    source: str
    """The text of the line, if it is known."""
    message: str
    is_warning: bool
    notes: tuple[Note, ...]

    def __str__(self) -> str:
        return "\n".join([_diagnostic(self, "warning" if self.is_warning else "error"), *map(str, self.notes)])


@dataclass(frozen=True)
class Result:
    """What came of running or checking a shader. It is true if it passed, so a test can assert it."""

    passed: bool
    findings: tuple[Finding, ...]
    printed: str
    """The text that the shader printed in a run, or the table of sizes from a check."""

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [self.printed.rstrip("\n"), *map(str, self.findings)]))


def _place_of(location: dict[str, Any]) -> tuple[str, int | None, str]:
    physical = location["physicalLocation"]
    region = physical.get("region", {})
    file = unquote(physical["artifactLocation"]["uri"].removeprefix("file://"), errors="surrogateescape")
    return file, region.get("startLine"), region.get("snippet", {}).get("text", "")


def _finding_of(result: dict[str, Any]) -> Finding:
    notes = tuple(Note(*_place_of(it), it["message"]["text"]) for it in result.get("relatedLocations", []))
    file, line, source = _place_of(result["locations"][0])
    return Finding(result["ruleId"], file, line, source, result["message"]["text"], result["level"] != "error", notes)


def findings_in(sarif: bytes) -> tuple[Finding, ...]:
    return tuple(_finding_of(result) for run in json.loads(sarif)["runs"] for result in run["results"])
