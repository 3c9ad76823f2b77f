"""Computes features of the windows in a JSON file with SciPy and pyRiemann."""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyriemann.estimation import Covariances  # type: ignore[import-untyped]
from pyriemann.tangentspace import TangentSpace  # type: ignore[import-untyped]
from scipy import linalg, signal, stats  # type: ignore[import-untyped]

Array = NDArray[np.float64]
RATE = 160


def spatial(window: Array) -> Array:
    channels, length = window.shape
    taper = signal.windows.tukey(length + 2, 0.3)[1:-1]
    spectrum = np.fft.rfft(signal.detrend(window, type="constant") * taper, 512)
    hz = np.fft.rfftfreq(512, 1 / RATE)
    identity = np.eye(channels)
    logs = []
    for low, high in [(0.5, 4), (4, 8), (8, 13), (13, 30), (30, 45)]:
        band = spectrum[:, (hz >= low) & (hz < high)]
        c = (band @ band.conj().T).real / band.shape[1]
        log = linalg.logm(0.999 * c + 0.001 * np.trace(c) / channels * identity)
        logs.append((log * np.where(identity, 1, np.sqrt(2)))[np.triu_indices(channels)])
    return np.ravel(logs - np.mean(logs, axis=0))


def waveform(x: Array) -> dict[str, float]:
    x = x - x.mean()
    slope, bend = np.diff(x), np.diff(x, 2)

    def rms(v: Array) -> float:
        return float(np.sqrt(np.mean(v**2)))

    return {
        "variance": np.log(x.var()),
        "skewness": stats.skew(x),
        "kurtosis": np.log(stats.kurtosis(x, fisher=False)),
        "line length": np.log(np.abs(slope).mean()),
        "mobility at lag 1": np.log(rms(slope) / rms(x)),
        "mobility at lag 8": np.log(rms(x[8:] - x[:-8]) / rms(x)),
        "complexity": np.log(rms(bend) * rms(x) / rms(slope) ** 2),
        "bend skewness at lag 1": np.mean(bend**3) / rms(bend) ** 3,
        "peak": stats.zscore(x).max(),
        "trough": stats.zscore(x).min(),
    }


def main() -> None:
    windows = np.array(json.loads(Path(sys.argv[1]).read_text()), dtype=np.float32).astype(float)
    windows = windows.reshape(len(windows), -1, 2 * RATE)
    space = TangentSpace(metric={"mean": "euclid", "map": "riemann"})
    results = {
        "Tangents": space.fit_transform(Covariances("oas").transform(windows)).ravel().tolist(),
        "Spatial": spatial(windows[0]).tolist(),
        "Waveform": waveform(windows[0, 0]),
    }
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
