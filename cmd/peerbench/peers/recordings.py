"""The peers for reading files, and for taking recordings to decisions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from harness import Results, accuracy, result, timed

RATE, WINDOW, HOP = 160, 320, 160
BAND = (1, 45)


def microvolts(path: str) -> Any:
    import mne

    return mne.io.read_raw_edf(path, verbose="error").get_data(units="uV")


def read_edf(paths: list[str]) -> Results:
    size = np.concatenate([np.abs(microvolts(path)).ravel() for path in paths]).mean()
    seconds = timed(3, lambda: [microvolts(path).shape for path in paths])
    return {"file": [result("MNE", seconds / len(paths), size)]}


def read_csv(path: str) -> Results:
    import pandas as pd

    size = np.abs(pd.read_csv(path).iloc[:, 1:-1].to_numpy()).mean()
    return {"file": [result("pandas", timed(7, lambda: pd.read_csv(path)), size)]}


def band_powers(windows: Any, edges: list[int]) -> Any:
    from scipy import fft, signal

    power = np.abs(fft.rfft(windows * signal.get_window("hann", WINDOW).astype(np.float32))) ** 2
    return np.add.reduceat(power, [edge * WINDOW // RATE for edge in edges], axis=1)[:, :-1].T + 1e-6


def mean_product(a: Any, b: Any) -> Any:
    return np.einsum("ij,ij->i", a, b) / a.shape[1]


def few_features(windows: Any) -> list[Any]:
    """Six band powers, Hjorth's three variances and line length."""
    slope = np.diff(windows)
    sizes = [windows.var(1), slope.var(1), np.diff(slope).var(1), np.abs(slope).mean(1)]
    return [*np.log(band_powers(windows, [1, 4, 8, 13, 20, 30, 45])), *np.log(np.add(sizes, 1e-6))]


def shape(x: Any) -> list[Any]:
    """Log power, skewness, log kurtosis and mean deviation."""
    squares = x * x
    power = squares.mean(1) + 1e-6
    kurtosis = mean_product(squares, squares) / power**2 + 1e-6
    return [np.log(power), mean_product(squares, x) / power**1.5, np.log(kurtosis), np.abs(x).mean(1) / np.sqrt(power)]


def burg(x: Any, order: int) -> list[Any]:
    forward, backward, coefficients = x, x, []
    for _ in range(order):
        forward, backward = forward[:, 1:], backward[:, :-1]
        k = 2 * mean_product(forward, backward) / (mean_product(forward, forward) + mean_product(backward, backward) + 1e-6)
        forward, backward = forward - k[:, None] * backward, backward - k[:, None] * forward
        coefficients.append(k)
    return coefficients


def like_features(windows: Any) -> list[Any]:
    """The kinds of feature that docs/features.md lists for eeg, in like numbers."""
    x = windows - windows.mean(1, keepdims=True)
    power = band_powers(x, [*range(1, 25, 2), *range(25, 50, 5)])
    logs, shares = np.log(power), power / power.sum(0)
    features = [*logs, *(logs[1:-1] - (logs[2:] + logs[:-2]) / 2), -(shares * np.log(shares)).sum(0)]
    features += [*np.log(np.add.reduceat(shares, [0, 2, 4, 6, 13])), *shape(x), *burg(x, 24)]
    deviation = x.std(1) + 1e-3
    features += [x.max(1) / deviation, x.min(1) / deviation, np.log(np.abs(np.diff(x)).mean(1) + 1e-6)]
    for lag in (1, 2, 4, 8, 16, 32):
        slope = x[:, lag:] - x[:, :-lag]
        square = mean_product(slope, slope) + 1e-6
        features += [np.log(square), mean_product(slope * slope, slope) / square**1.5, *shape(slope[:, lag:] - slope[:, :-lag])[1:]]
    return features


def window_features(path: str, sections: Any, describe: Callable[[Any], list[Any]]) -> Any:
    """Returns a row for each window. A few hundred at a time stay in the cache, which is fastest."""
    from scipy import signal

    filtered = signal.sosfilt(sections, microvolts(path).astype(np.float32))
    windows = np.lib.stride_tricks.sliding_window_view(filtered, WINDOW, axis=1)[:, ::HOP].transpose(1, 0, 2)
    parts = [np.stack(describe(windows[at : at + 4].reshape(-1, WINDOW)), axis=1) for at in range(0, len(windows), 4)]
    return np.vstack(parts).reshape(len(windows), -1)


def decide(paths: list[str], classes: list[int], trained_until: int, scored_until: int, few: bool) -> Results:
    """Takes files to labels, with no signal checks, entropy or drift monitor."""
    from scipy import signal
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    describe = few_features if few else like_features
    band = signal.butter(4, BAND, "bandpass", fs=RATE, output="sos")
    sections = np.vstack([band, signal.tf2sos(*signal.iirnotch(60, 30, RATE))]).astype(np.float32)
    # Window i runs from second i to second i + 2.
    early, late = slice(trained_until - 1), slice(trained_until, scored_until - 1)
    rows = np.vstack([window_features(path, sections, describe)[early] for path in paths])
    model = make_pipeline(StandardScaler(), LinearSVC(dual=True)).fit(rows, np.repeat(classes, len(rows) // len(paths)))

    def decisions() -> list[Any]:
        return [model.predict(window_features(path, sections, describe)) for path in paths]

    score = accuracy(np.array([labels[late] for labels in decisions()]), np.array(classes)[:, None])
    return {"file": [result("MNE + SciPy + scikit-learn", timed(3, decisions) / len(paths), score)]}
