"""The peer for samples to decisions, with a model that Spindle trained."""

from functools import partial
from typing import Any

import numpy as np
import recipes
from harness import Result, Results, accuracy, result, timed
from scipy import signal

# So many values stay in the second-level cache.
CACHED_VALUES = 1 << 16


def run(kind: str, rate: int, window: int, hop: int, band: list[float], mains: float, flicker: list[float], limit: float) -> Result:
    def load(name: str) -> Any:
        return np.load(f"{kind}_{name}.npy")

    samples = recipes.single(np.load("signal.npy").T)
    shape = recipes.Shape(rate, len(samples), window, band[1], flicker, load("learnt")[0])
    describe = getattr(recipes, kind.replace("-", "_"))(shape)
    (mean, scale), weights, bias = load("scaler"), load("weights"), load("bias")[0]
    high, low = signal.butter(2, band[0], "highpass", fs=rate, output="sos"), signal.butter(4, band[1], fs=rate, output="sos")
    sections = np.vstack([high, low, signal.tf2sos(*signal.iirnotch(mains, mains / 2, rate))])
    settled = recipes.single(signal.sosfilt_zi(sections)[:, None] * samples[:, :1])

    def windows() -> Any:
        filtered = signal.sosfilt(recipes.single(sections), samples, zi=settled)[0]
        return np.lib.stride_tricks.sliding_window_view(filtered, window, 1)[:, ::hop].swapaxes(0, 1)

    def inputs(x: Any) -> Any:
        z = describe(x).reshape(len(x), -1) - mean
        z *= scale
        return limit * np.tanh(z / limit) if limit else z

    def labels(batch: int) -> Any:
        x = windows()
        return np.concatenate([(inputs(x[at : at + batch]) @ weights.T + bias).argmax(1) for at in range(0, len(x), batch)])

    wanted, count = load("inputs"), len(windows())
    error = np.linalg.norm(inputs(windows()[: len(wanted)]) - wanted) / np.linalg.norm(wanted)
    if not error < 0.01:
        raise ValueError(f"{kind} features differ from Spindle's by {error:.2g} of their size")
    cached = max(1, CACHED_VALUES // (len(samples) * window))
    score = accuracy(labels(cached), load("labels")[0])
    fastest = min((count, 4 * cached, cached), key=lambda batch: timed(1, partial(labels, batch)))
    seconds = timed(3, partial(labels, fastest))
    return result(kind, seconds / count, score)


def run_each(limits: dict[str, float], **settings: Any) -> Results:
    return {kind: [run(kind, limit=limit, **settings)] for kind, limit in limits.items()}
