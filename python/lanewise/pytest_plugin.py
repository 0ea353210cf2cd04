"""The pytest plugin's options. Unless one of them is given, nothing else of Lanewise is imported."""

# Older releases of pluggy give no type to `pytest.hookimpl`.
# mypy: allow-untyped-decorators

import argparse

import pytest

_CHECKER = "lanewise-checker"
_SIZES = ("4", "8", "16", "32", "64", "128")


def _parse_sizes(text: str) -> list[int]:
    sizes = [size.strip() for size in text.split(",")]
    for size in sizes:
        if size not in _SIZES:
            raise argparse.ArgumentTypeError(f"{size!r} is not one of: {', '.join(_SIZES)}")
    return list(dict.fromkeys(map(int, sizes)))


def _start(config: pytest.Config, options: argparse.Namespace) -> None:
    if not (options.lanewise or options.lanewise_sizes) or config.pluginmanager.has_plugin(_CHECKER):
        return
    from lanewise._pytest_checker import Checker

    checker = Checker(options.lanewise_sizes[0] if options.lanewise_sizes else None)
    config.add_cleanup(checker.close)
    config.pluginmanager.register(checker, _CHECKER)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lanewise")
    group.addoption(
        "--lanewise",
        action="store_true",
        help="run Vulkan and OpenCL on Lanewise, and fail each test whose shaders have a finding",
    )
    group.addoption(
        "--lanewise-sizes",
        type=_parse_sizes,
        metavar="N,...",
        help="like --lanewise, but run the tests once at each of these subgroup sizes",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may make a device as it is imported, so Lanewise is activated before any is."""
    _start(early_config, early_config.known_args_namespace)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    options = config.option
    only_lists = options.help or options.version or options.collectonly or options.markers or options.showfixtures
    if len(options.lanewise_sizes or ()) < 2 or only_lists:
        return None
    from lanewise._pytest_sizes import run_at_each_size

    return run_at_each_size(config, options.lanewise_sizes)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "lanewise_allow(*kinds): findings of these kinds do not fail this test")
    # If a conftest.py loaded this plugin, the earlier hook was not called.
    _start(config, config.option)
