"""Reads RetroArch's .slang files, which hold a vertex and a fragment shader in Vulkan's GLSL.

They have nothing to do with the Slang language that Lanewise compiles.
"""

import re
from pathlib import Path
from typing import NamedTuple


class Source(NamedTuple):
    stages: dict[str, str]  # the GLSL of the vertex and of the fragment shader
    parameters: dict[str, str]  # the default of each setting that the shader offers its user


def with_includes(path: Path) -> str:
    """RetroArch pastes in every included file before the preprocessor runs, whatever conditions surround it."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    return re.sub(
        r'^#include\s+"(.+?)".*', lambda match: with_includes(path.parent / match[1]), text, flags=re.MULTILINE
    )


def read_source(path: Path) -> Source:
    text = with_includes(path)
    parameters = dict(re.findall(r'^#pragma parameter\s+(\w+)\s+".*"\s+(\S+)', text, re.MULTILINE))
    text = re.sub(r"^#pragma (parameter|name|format)\b.*", "", text, flags=re.MULTILINE)
    # The Wii U has no push constants, and its binaries have a uniform block in their place. So the source gets one too.
    text = re.sub(r"\(\s*push_constant\b", "(set = 1, binding = 0", text)
    # What comes before the first `#pragma stage` belongs to both stages.
    shared, *sections = re.split(r"^#pragma stage (vertex|fragment)\b", text, flags=re.MULTILINE)
    stages = {"vertex": shared, "fragment": shared}
    for stage, section in zip(sections[::2], sections[1::2], strict=True):
        stages[stage] += section
    return Source(stages, parameters)
