"""Lets pip build from a git URL, where the user has no checkout in which to run scripts/dependencies first."""

import subprocess

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str | list[str]] | None = None,
    metadata_directory: str | None = None,
) -> str:
    subprocess.run(["scripts/dependencies", "downloads"], check=True)
    return build.build_wheel(wheel_directory, config_settings, metadata_directory)
