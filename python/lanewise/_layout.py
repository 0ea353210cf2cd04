"""Says where the package's native files are. Its folder is laid out as an ordinary installation."""

from pathlib import Path


def prefix() -> Path:
    """Returns the folder that has Lanewise's bin, include and lib, for use as CMAKE_PREFIX_PATH."""
    return Path(__file__).parent


COMMAND = prefix() / "bin" / "lanewise"
NATIVE_LIBRARY = prefix() / "lib" / "lanewise" / "liblanewise_python.so"
