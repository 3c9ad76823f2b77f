"""The peers for reading files, and for taking recordings to decisions."""

from typing import Any

import numpy as np
import recipes
from harness import Results, accuracy, result, timed
from scipy import fft, signal

RATE, CHANNELS, WINDOW, HOP = 160, 64, 320, 160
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
    power = np.abs(fft.rfft(windows * signal.get_window("hann", WINDOW).astype(np.float32))) ** 2
    return np.add.reduceat(power, [edge * WINDOW // RATE for edge in edges], axis=1)[:, :-1].T + 1e-6


def few_features(windows: Any) -> Any:
    """Six band powers, Hjorth's three variances and line length."""
    windows = windows.reshape(-1, WINDOW)
    slope = np.diff(windows)
    sizes = [windows.var(1), slope.var(1), np.diff(slope).var(1), np.abs(slope).mean(1)]
    return np.log([*band_powers(windows, [1, 4, 8, 13, 20, 30, 45]), *np.add(sizes, 1e-6)]).T


def window_features(path: str, sections: Any, describe: recipes.Recipe) -> Any:
    """Returns a row for each window. A few hundred at a time stay in the cache, which is fastest."""
    filtered = signal.sosfilt(sections, microvolts(path).astype(np.float32))
    windows = np.lib.stride_tricks.sliding_window_view(filtered, WINDOW, axis=1)[:, ::HOP].transpose(1, 0, 2)
    parts = [describe(windows[at : at + 4]) for at in range(0, len(windows), 4)]
    return np.vstack(parts).reshape(len(windows), -1)


def decide(paths: list[str], classes: list[int], trained_until: int, scored_until: int, few: bool) -> Results:
    """Takes files to labels, with no signal checks, entropy or drift monitor."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    describe = few_features if few else recipes.eeg(recipes.Shape(RATE, CHANNELS, WINDOW, BAND[1]))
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
