"""The console script, the type information and the examples in the manual."""

import os
import re
import subprocess
import sys

from shaders import ROOT

import lanewise


def test_the_command_leaves_no_trace_of_python():
    probe = ["exec", "--", "sh", "-c", "grep SigIgn /proc/self/status; env | grep -v SIGN_OF | sort; exit 7"]
    for locale in [{}, {"LC_CTYPE": "C"}, {"LC_CTYPE": "C.UTF-8"}]:
        environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(lanewise.prefix().parent), **locale}
        direct, through_python = (
            subprocess.run([*command, *probe], env=environment, stdout=subprocess.PIPE)
            for command in ([lanewise.prefix() / "bin/lanewise"], [sys.executable, "-B", "-m", "lanewise"])
        )
        assert (through_python.returncode, through_python.stdout) == (7, direct.stdout)


def test_the_command_imports_little(python):
    output = python("-X", "importtime", "-m", "lanewise", "--version")
    assert re.search(r"^lanewise \d", output, re.MULTILINE) and "numpy" not in output and "ctypes" not in output


def test_the_stub_has_the_packages_names():
    stub = {}
    exec((lanewise.prefix() / "__init__.pyi").read_text(), stub)
    assert sorted(stub["__all__"]) == sorted(lanewise.__all__)
    assert all(stub[name] is getattr(lanewise, name) for name in lanewise.__all__)


def test_the_manuals_examples_run_and_have_the_right_types(python, folder, pytestconfig):
    """Checking them makes mypy check the whole package too, since it is given as source."""
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "manual.py").write_text("\n".join(it for it in examples if "pytest" not in it and "wgpu" not in it))
    assert "total.comp:20: error: inactive lane" in python("manual.py")
    cache = pytestconfig.cache.mkdir("mypy")
    python("-m", "mypy", "--strict", f"--cache-dir={cache}", "manual.py", ROOT / "python/lanewise")
