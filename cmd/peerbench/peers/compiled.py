"""The peers for one window of a network: plain C, built for this processor, and ONNX Runtime."""

import subprocess
from pathlib import Path

import networks
import numpy as np
import ort
from harness import BATCH_ROWS, Result, Results, accuracy, load, result


def measure(compiler: str, by_input: bool, layers: int, flush: int) -> Result:
    x, y = load("test")
    arrays, widths = [x[:BATCH_ROWS]], [x.shape[1]]
    for i in range(layers):
        weights = np.load(f"weights{i}.npy")
        arrays += [weights.T if by_input else weights, np.load(f"bias{i}.npy")]
        widths.append(len(weights))
    sizes = [f"-DWIDTHS={','.join(map(str, widths))}", f"-DBY_INPUT={int(by_input)}"]
    source = Path(__file__).with_name("mlp.c")
    subprocess.run([compiler, "-O3", "-march=native", "-ffast-math", *sizes, source, source.with_name("timer.c"), "-o", "mlp", "-lm"], check=True)
    printed = subprocess.check_output(["./mlp", str(flush)], input=b"".join(a.tobytes() for a in arrays))
    seconds, slow, *probabilities = map(float, printed.split())
    labels = np.reshape(probabilities, (BATCH_ROWS, -1)).argmax(1)
    return result(compiler.split("-")[0], seconds, accuracy(labels, y[:BATCH_ROWS])) | {"p99": slow}


def run(layers: int, flush: int) -> Results:
    compilers = ("gcc", "clang-19")
    return {
        "usual": [measure(compiler, False, layers, flush) for compiler in compilers],
        "transposed": [measure(compiler, True, layers, flush) for compiler in compilers],
        "runtime": [ort.measure("ONNX Runtime", networks.save_onnx(layers), 1, flush)],
    }
