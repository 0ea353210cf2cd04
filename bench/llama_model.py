#!/usr/bin/python3
"""Writes a model of random weights for llama.cpp, so that it can be timed with nothing to download.

The model has LLaMA's architecture. The file is in version 3 of the GGUF format, with the same bytes on every machine.
"""

import argparse
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

HEAD_WIDTH = 64
VOCABULARY = 1024
ALIGNMENT = 32

# These are GGUF's numbers for the types of a value, of a tensor and of a token.
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
TENSOR_TYPES = {"float32": 0, "float16": 1}
NORMAL, UNKNOWN, CONTROL, BYTE = 1, 2, 3, 6

Tensor = npt.NDArray[np.float16] | npt.NDArray[np.float32]


class Shape(NamedTuple):
    layers: int = 4
    width: int = 512

    @property
    def hidden_width(self) -> int:
        return 3 * self.width


def string(text: str) -> bytes:
    return struct.pack("<Q", len(text.encode())) + text.encode()


def integer(value: int) -> bytes:
    return struct.pack("<II", UINT32, value)


def array(element_type: int, elements: list[bytes]) -> bytes:
    return struct.pack("<IIQ", ARRAY, element_type, len(elements)) + b"".join(elements)


def padded(contents: bytes) -> bytes:
    return contents + bytes(-len(contents) % ALIGNMENT)


def metadata(shape: Shape) -> dict[str, bytes]:
    """Describes the model and its tokeniser, which makes a token of each byte of text."""
    tokens = {"<unk>": UNKNOWN, "<s>": CONTROL, "</s>": CONTROL} | {f"<0x{byte:02X}>": BYTE for byte in range(256)}
    tokens |= {f"<unused{number}>": NORMAL for number in range(len(tokens), VOCABULARY)}
    llama = struct.pack("<I", STRING) + string("llama")
    return {
        "general.architecture": llama,
        "llama.context_length": integer(2048),
        "llama.block_count": integer(shape.layers),
        "llama.embedding_length": integer(shape.width),
        "llama.feed_forward_length": integer(shape.hidden_width),
        "llama.attention.head_count": integer(shape.width // HEAD_WIDTH),
        "llama.attention.layer_norm_rms_epsilon": struct.pack("<If", FLOAT32, 1e-5),
        "tokenizer.ggml.model": llama,
        "tokenizer.ggml.tokens": array(STRING, [string(token) for token in tokens]),
        "tokenizer.ggml.token_type": array(INT32, [struct.pack("<i", kind) for kind in tokens.values()]),
    }


def weights(shape: Shape) -> dict[str, Tensor]:
    chance = np.random.RandomState(0)

    def matrix(rows: int, columns: int) -> Tensor:
        # At this scale a product is as large as its input, so every layer has a real effect on the perplexity.
        return chance.normal(0, columns**-0.5, (rows, columns)).astype(np.float16)

    ones = np.ones(shape.width, np.float32)
    tensors: dict[str, Tensor] = {name: matrix(VOCABULARY, shape.width) for name in ("token_embd", "output")}
    tensors["output_norm"] = ones
    for layer in range(shape.layers):
        parts: dict[str, Tensor] = {"attn_norm": ones, "ffn_norm": ones}
        parts |= {f"attn_{name}": matrix(shape.width, shape.width) for name in ("q", "k", "v", "output")}
        parts |= {f"ffn_{name}": matrix(shape.hidden_width, shape.width) for name in ("gate", "up")}
        parts["ffn_down"] = matrix(shape.width, shape.hidden_width)
        tensors |= {f"blk.{layer}.{name}": part for name, part in parts.items()}
    return tensors


def gguf_file(shape: Shape) -> bytes:
    values, tensors = metadata(shape), weights(shape)
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(values))
    header += b"".join(string(key) + value for key, value in values.items())
    data = bytearray()
    for name, tensor in tensors.items():
        # GGUF lists a tensor's dimensions from the innermost to the outermost.
        header += string(f"{name}.weight") + struct.pack(f"<I{tensor.ndim}Q", tensor.ndim, *reversed(tensor.shape))
        header += struct.pack("<IQ", TENSOR_TYPES[tensor.dtype.name], len(data))
        data += padded(tensor.tobytes())
    return padded(header) + data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--layers", type=int, default=Shape().layers)
    parser.add_argument("--width", type=int, default=Shape().width)
    options = parser.parse_args()
    if options.layers < 1 or options.width < 1 or options.width % HEAD_WIDTH != 0:
        parser.error(f"a model needs a layer, and a width that is a multiple of {HEAD_WIDTH}")
    options.output.write_bytes(gguf_file(Shape(options.layers, options.width)))


if __name__ == "__main__":
    main()
