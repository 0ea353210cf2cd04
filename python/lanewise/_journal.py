"""Follows the journal, the file to which the sanitizer appends the findings of this process and its descendants."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from lanewise import _native
from lanewise._findings import Finding, findings_in


class Journal:
    """Owns a new journal. Only the native code knows the form of its entries, except that each is a line."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="lanewise-")).absolute()
        self.path = self._folder / "journal"
        self._open()

    def _open(self) -> None:
        # The file has no buffer, so a forked process that reads entries moves its parent's position too.
        self._file = self.path.open("w+b", buffering=0)

    def close(self) -> None:
        self._file.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def take_findings(self) -> list[Finding]:
        """Returns the findings that were added since the last call."""
        text = self._file.readall()
        end = text.rfind(b"\n") + 1  # Another process may be halfway through a line.
        self._file.seek(end - len(text), os.SEEK_CUR)
        findings: list[Finding] = []
        if end != 0:
            excerpt = self._folder / "excerpt"
            excerpt.write_bytes(text[:end])
            findings += findings_in(_native.call("read_journal", bytes(excerpt))[0])
        # A process that cannot write an entry says so by removing the journal.
        if not self.path.exists():
            message = "some findings could not be written here, so were lost; TMPDIR chooses the folder"
            findings.append(Finding("incomplete", str(self._folder), None, "", message, False, ()))
            self._file.close()
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._open()
        return findings

    def shows_a_shader_ran(self) -> bool:
        return bool(json.loads(_native.call("read_journal", bytes(self.path))[1]))
