from lanewise._activation import activate
from lanewise._arguments import Texture
from lanewise._compile import Compiled, compile
from lanewise._errors import Error, FindingWarning
from lanewise._findings import Finding, Note, Result
from lanewise._layout import prefix
from lanewise._shader import Shader
from lanewise._source import Source

__all__ = [
    "Compiled",
    "Error",
    "Finding",
    "FindingWarning",
    "Note",
    "Result",
    "Shader",
    "Source",
    "Texture",
    "activate",
    "compile",
    "prefix",
]
