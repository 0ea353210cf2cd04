"""Gives each test a folder with an awkward name, and a way to run Python in it as a user does."""

import os
import subprocess
import sys

import pytest

import lanewise


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    path = tmp_path / "odd, näme %s #1"
    path.mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture
def python():
    """Runs a new Python process, which must end with `status`, and gives all its output."""

    def run(*words, status=0, **environment):
        done = subprocess.run(
            [sys.executable, "-B", *map(str, words)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | {"PYTHONPATH": str(lanewise.prefix().parent)} | environment,
            timeout=120,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    return run
