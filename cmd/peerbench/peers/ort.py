"""Times ONNX models through ONNX Runtime's C++ API, so that Python is not in the time."""

import subprocess
import sys
from pathlib import Path

import onnxruntime
from harness import BATCH_ROWS, Result, accuracy, load, result


def build_timer() -> Path:
    timer, prefix = Path("ort-timer").absolute(), sys.prefix
    if not timer.exists():
        source = Path(__file__).with_name("ort.cpp")
        flags = [f"-I{prefix}/include/onnxruntime/core/session", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
        subprocess.run(["g++", "-O2", source, "-x", "c", source.with_name("timer.c"), "-x", "none", "-o", timer, *flags, "-lonnxruntime"], check=True)
    return timer


def measure(name: str, model: str, batch: int, flush: int = 0) -> Result:
    """Times a model whose first output is labels or probabilities. With flush, the caches are cold."""
    x, y = load("test")
    x[:BATCH_ROWS].tofile("rows.f32")
    seconds, slow = subprocess.check_output([build_timer(), model, "rows.f32", str(x.shape[1]), str(batch), str(flush)]).split()
    session = onnxruntime.InferenceSession(model)
    answers = session.run(None, {session.get_inputs()[0].name: x})[0]
    return result(name, float(seconds), accuracy(answers.argmax(1) if answers.ndim > 1 else answers, y)) | {"p99": float(slow)}
