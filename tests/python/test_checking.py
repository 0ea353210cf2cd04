"""Checks shaders at several subgroup sizes, and compiles them for each target."""

import os
import subprocess

import numpy as np
import pytest
from shaders import DOUBLE, RACE, TOTAL, glsl

import lanewise
from lanewise import Error, Shader


def test_finds_the_line_that_needs_wide_subgroups():
    arguments = {"numbers": np.arange(256, dtype=np.uint32), "total": np.zeros(1, np.uint32)}
    result = Shader(TOTAL).check(1, arguments, sizes=[32, 8])
    assert not result and "different from size 32" in result.printed
    assert ("inactive-lane", str(TOTAL), 20) in [(it.kind, it.file, it.line) for it in result.findings]
    assert "different-results" in [it.kind for it in result.findings]
    fixed = Shader(TOTAL, defines={"FIXED": None}).check(1, arguments)
    assert fixed.passed and fixed.findings == () and "128" in fixed.printed
    assert arguments["total"] == 0


def test_quotes_a_source_that_has_no_file(folder, monkeypatch):
    shader, data = Shader(RACE), np.zeros(1, np.uint32)
    finding = shader.check(1, data=data, sizes=[32]).findings[0]
    assert (finding.kind, finding.file, finding.line) == ("data-race", "<source>.glsl", 5)
    assert "data[0] = i" in finding.source
    (folder / "known").write_text("data race: *:5\n")
    monkeypatch.setenv("LANEWISE_SUPPRESS", "known")
    assert shader.check(1, data=data, sizes=[32])


def test_refuses_what_it_could_not_check_faithfully(folder):
    data = np.zeros(4, np.float32)
    with pytest.raises(Error, match=r"^a size in sizes is '3'"):
        Shader(DOUBLE).check(1, data=data, sizes=[3])
    with pytest.raises(Error, match=r"'data' .* is missing$"):
        Shader(DOUBLE).check(1)
    shift = glsl(
        "layout(binding = 0) buffer A { float a[]; }; layout(binding = 1) buffer B { float b[]; };", "a[i] = b[3 - i];"
    )
    with pytest.raises(Error, match="share memory"):
        Shader(shift).check(1, a=data, b=data[:])
    (folder / "a.comp").write_text(DOUBLE.code)
    shader = Shader("a.comp")
    (folder / "a.comp").write_text(RACE.code)
    with pytest.raises(Error, match="it has changed"):
        shader.check(1, data=data)


@pytest.mark.parametrize("target", ["ir", "spirv", "glsl", "cpu", "gfx1010", "gfx1030", "gfx1100", "tgl", "dg2"])
def test_compiles_as_the_command_does(target, monkeypatch):
    command = [lanewise.prefix() / "bin/lanewise", "compile", TOTAL, "--target", target, "-DFIXED"]
    expected = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    monkeypatch.setitem(os.environ, "LANEWISE_SANITIZE", "1")  # The pytest plugin sets this.
    compiled = lanewise.compile(TOTAL, target, defines={"FIXED": None})
    assert compiled.text == expected
    assert compiled.statistics["instructions"] > 0 and compiled.statistics["spills"] == 0


def test_compiles_other_forms_and_stages():
    assert lanewise.compile(DOUBLE, "gfx1100", form="elf", subgroup_size=64).code.startswith(b"\x7fELF")
    fragment = lanewise.Source("#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(1); }")
    assert "OpEntryPoint Fragment" in lanewise.compile(fragment, "spirv", stage="fragment").text
    with pytest.raises(Error, match=r"^form llvm is not for tgl"):
        lanewise.compile(DOUBLE, "tgl", form="llvm")
    with pytest.raises(Error, match=r"^target is 'spv'; it must be ir, spirv"):
        lanewise.compile(DOUBLE, "spv")
    with pytest.raises(Error, match=r"^stage is 'pixel'"):
        lanewise.compile(fragment, "spirv", stage="pixel")
