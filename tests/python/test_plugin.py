"""Runs small suites under the pytest plugin."""

import shutil
import xml.etree.ElementTree
from pathlib import Path

import pytest

SUITE = """
import subprocess, sys, unittest
import pytest
from opencl_client import run

@pytest.fixture
def before():
    run("race")

@pytest.fixture
def after():
    yield
    run("race")

def test_clean(): run("size")
def test_first(): run("race")
def test_clean_again(): run("size")
def test_same_finding(): run("race")
def test_set_up(before): pass
def test_teardown(after): pass
def test_child(): subprocess.run([sys.executable, "-c", "import opencl_client; opencl_client.run('race')"])
def test_fails_anyway(): assert run("race") == -1
def test_skips(): run("race"); pytest.skip()

@pytest.mark.xfail(strict=True)
def test_expected(): run("race")

@pytest.mark.lanewise_allow("data-race")
def test_allowed(): run("race")

class Old(unittest.TestCase):
    def test_unittest(self): run("race")
"""
VERDICTS = {
    "test_clean": [],
    "test_first": ["failure"],
    "test_clean_again": [],
    "test_same_finding": ["failure"],
    "test_set_up": ["error"],
    "test_teardown": ["error"],
    "test_child": ["failure"],
    "test_fails_anyway": ["failure"],
    "test_skips": ["failure"],
    "test_expected": ["skipped"],
    "test_allowed": [],
    "test_unittest": ["failure"],
}


@pytest.fixture
def run_suite(python, folder):
    """Loads the plugin by name, as its entry point does in an installation."""
    shutil.copy(Path(__file__).with_name("opencl_client.py"), folder)

    def run(suite, *words, **options):
        (folder / "test_suite.py").write_text(suite)
        plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "lanewise.pytest_plugin,xdist.plugin"}
        return python("-m", "pytest", *words, **plugins, **options)

    return run


def cases_in(report):
    return {case.get("name"): list(case) for case in xml.etree.ElementTree.parse(report).iter("testcase")}


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_finding_fails_the_test_that_caused_it(run_suite, workers):
    run_suite(SUITE, "--lanewise", "--strict-markers", "-n", workers, "--junitxml=report.xml", status=1)
    cases = cases_in("report.xml")
    assert {name: [it.tag for it in results] for name, results in cases.items()} == VERDICTS
    for result in (it for results in cases.values() for it in results if it.tag != "skipped"):
        assert "error: data race" in result.text and "3 | kernel void race(" in result.text


def test_each_run_has_its_size_even_for_a_device_made_in_conftest(run_suite, folder):
    (folder / "conftest.py").write_text("import lanewise, opencl_client\nlanewise.activate()\nopencl_client.program()")
    suite = "from opencl_client import run\ndef test_size(): assert run('size') == 64"
    output = run_suite(suite, "--lanewise-sizes", "8,64", "-n1", "--junitxml=r.xml", "--", "test_suite.py", status=1)
    assert "assert 8 == 64" in output and "size 8: FAILED" in output and "size 64: passed" in output
    assert cases_in("r-8.xml")["test_size"] and not cases_in("r-64.xml")["test_size"]


def test_a_suite_cannot_undo_the_size(run_suite):
    suite = "import lanewise\nlanewise.activate(subgroup_size=32)"
    assert "pytest has set it to 8" in run_suite(suite, "--lanewise-sizes=8", status=2)


@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_run_that_checked_nothing_fails(run_suite, workers):
    assert "nothing was checked" in run_suite("def test(): pass", "--lanewise", "-n", workers, status=1)


@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_finding_during_collection_fails_the_run(run_suite, workers):
    suite = "from opencl_client import run\nrun('race')\ndef test(): pass"
    output = run_suite(suite, "--lanewise", "-n", workers, status=1)
    assert "while the tests were collected:\n<program>:3: error: data race" in output and "1 passed" in output


def test_covers_the_library(run_suite, folder):
    shutil.copy(Path(__file__).with_name("shaders.py"), folder)
    suite = """
import lanewise, numpy, shaders
def test_run(): lanewise.Shader(shaders.RACE).run(1, data=numpy.zeros(1, "u4"))
def test_check(): assert not lanewise.Shader(shaders.RACE).check(1, data=numpy.zeros(1, "u4"), sizes=[8])
"""
    assert "1 failed" in run_suite(suite, "--lanewise", "-k", "test_run", status=1)
    assert "1 passed" in run_suite(suite, "--lanewise", "-k", "test_check")


def test_lost_findings_fail_the_test(run_suite):
    suite = "import os\ndef test_lost(): os.remove(os.environ['LANEWISE_JOURNAL'])\ndef test_next(): pass"
    output = run_suite(suite, "--lanewise", status=1)
    assert "could not be written" in output and "1 failed, 1 passed" in output


def test_refuses_bad_settings(run_suite):
    assert "'33' is not one of: 4, 8" in run_suite("", "--lanewise-sizes=32,33", status=4)
    assert "--lanewise: absent: cannot read" in run_suite(
        "", "--lanewise", status=4, LANEWISE_SUPPRESS="absent"
    ).replace(f"{Path.cwd()}/", "")


def test_does_nothing_unless_asked(run_suite):
    suite = """
import os, sys
def test():
    assert "numpy" not in sys.modules and "liblanewise" not in open("/proc/self/maps").read()
    assert "LANEWISE_SANITIZE" not in os.environ and "VK_DRIVER_FILES" not in os.environ
"""
    assert "lanewise:" not in run_suite(suite)
