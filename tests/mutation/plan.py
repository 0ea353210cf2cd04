"""Records what a host program does, as a plan that play_plan carries out on Vulkan or OpenCL."""

import inspect
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Memory:
    """A buffer or an image, by its index in the plan."""

    index: int


@dataclass(frozen=True)
class Address:
    """Passes a buffer to a Vulkan shader as a device address, at the start of the push constants."""

    buffer: Memory


def words_of(values):
    values = np.asarray(values)
    return values.astype(np.float32 if values.dtype.kind == "f" else np.int32).view(np.uint32).ravel().tolist()


class Plan:
    """Commands may overlap unless a barrier lies between them. In OpenCL, the queue is out of order."""

    def __init__(self):
        self.memories = []
        self.commands = []
        self.result = None
        self.expected = None

    def add(self, **memory):
        self.memories.append(memory)
        return Memory(len(self.memories) - 1)

    def buffer(self, values):
        return self.add(size=np.size(values), words=words_of(values))

    def scratch(self, size):
        """Makes a buffer of this many words, which the host does not write."""
        return self.add(size=size)

    def image(self, texels):
        height, width = texels.shape
        return self.add(size=texels.size, width=width, height=height, words=words_of(texels))

    def scratch_image(self, width, height):
        return self.add(size=width * height, width=width, height=height)

    def dispatch(self, kernel, groups, *arguments, local=(64,)):
        """`groups` is a count, a pair of them, or a buffer that holds them. Only OpenCL needs `local`."""
        command = {
            "do": "dispatch",
            "kernel": kernel,
            "local": [*local, 1][:2],
            "memories": [it.index for it in arguments if isinstance(it, Memory)],
            "addresses": [it.buffer.index for it in arguments if isinstance(it, Address)],
            "numbers": [it for it in arguments if isinstance(it, int)],
        }
        if isinstance(groups, Memory):
            command["indirect"] = groups.index
        else:
            command["groups"] = [groups, 1] if isinstance(groups, int) else groups
        self.commands.append(command)

    def clear(self, buffer):
        self.commands.append({"do": "clear", "target": buffer.index})

    def copy(self, source, target):
        self.commands.append({"do": "copy", "source": source.index, "target": target.index})

    def barrier(self):
        """Notes the caller's line, by which a mutant leaves the barrier out."""
        self.commands.append({"do": "barrier", "line": inspect.currentframe().f_back.f_lineno})

    def expect(self, memory, values):
        self.result, self.expected = memory.index, np.asarray(values).ravel()

    def is_expected(self, words):
        result = np.array(words, np.uint32).view(np.float32 if self.expected.dtype.kind == "f" else np.int32)
        if self.expected.dtype.kind != "f":
            return np.array_equal(result[: self.expected.size], self.expected)
        return np.allclose(result, self.expected, rtol=1e-4, atol=1e-5)
