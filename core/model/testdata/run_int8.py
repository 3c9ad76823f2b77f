"""Run an int8 ReLU network from its file, by the arithmetic that package quant promises."""

import json
import sys

import ml_dtypes
import numpy as np
from safetensors.numpy import load_file

tensors = load_file(sys.argv[1])
x = np.array(json.loads(sys.argv[2]), np.float32)
for i in range(3):
    weight, scale, bias = (tensors[f"layers.{i}.{part}"] for part in ("weight", "scale", "bias"))
    assert weight.dtype == np.int8 and scale.dtype == ml_dtypes.bfloat16
    x = np.maximum(x, 0) if i else x
    top = np.abs(x).max()
    sums = weight.astype(np.int32) @ np.rint(x * (127 / top)).astype(np.int32)
    x = sums.astype(np.float32) * (top / 127 * scale.astype(np.float32)) + bias
print(json.dumps(x.tolist()))
