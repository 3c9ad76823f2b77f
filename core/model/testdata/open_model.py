"""Open an MLP model as docs/model-format.md describes, run it, and save it again."""

import json
import sys
import zlib

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

with safe_open(sys.argv[1], framework="numpy") as file:
    metadata = file.metadata()
    names = sorted(file.keys())
    tensors = {name: file.get_tensor(name) for name in names}

types = {"float32": "F32", "int32": "I32", "int8": "I8"}
crc = zlib.crc32(metadata["model"].encode())
for name, tensor in tensors.items():
    shape = " ".join(map(str, tensor.shape))
    crc = zlib.crc32(f"\n{name} {types[tensor.dtype.name]} [{shape}]\n".encode() + tensor.tobytes(), crc)
assert metadata["checksum"] == f"crc32:{crc:08x}"

# The mean row, which the scaler takes to zeros.
x = np.zeros_like(tensors["scaler.mean"])
for i in range(3):
    x = tensors[f"layers.{i}.weight"] @ (np.maximum(x, 0) if i else x) + tensors[f"layers.{i}.bias"]
odds = np.exp(x - x.max())
print(json.dumps({"classes": json.loads(metadata["model"])["classes"], "probabilities": (odds / odds.sum()).tolist()}))
save_file(tensors, sys.argv[2], metadata)
