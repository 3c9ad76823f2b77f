"""The peers for reading files, and for taking recordings to decisions."""

from typing import Any

import numpy as np
from harness import Results, accuracy, result, timed

RATE, WINDOW, HOP = 160, 320, 160
BAND_EDGES = (1, 4, 8, 13, 20, 30, 45)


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


def window_features(path: str, sections: Any) -> Any:
    """Band powers, Hjorth parameters and line length, for all windows at once.

    These are fewer features than Spindle computes, and there is no signal check,
    entropy or drift monitor.
    """
    from scipy import fft, signal

    filtered = signal.sosfilt(sections, microvolts(path).astype(np.float32))
    windows = np.lib.stride_tricks.sliding_window_view(filtered, WINDOW, axis=1)[:, ::HOP]
    power = np.abs(fft.rfft(windows * signal.get_window("hann", WINDOW).astype(np.float32))) ** 2
    bands = np.add.reduceat(power, [edge * WINDOW // RATE for edge in BAND_EDGES], axis=2)[..., :-1]
    slope = np.diff(windows)
    moments = np.stack([windows.var(2), slope.var(2), np.diff(slope).var(2), np.abs(slope).mean(2)], axis=2)
    features = np.log(np.concatenate([bands, moments], axis=2) + 1e-6)
    return features.transpose(1, 0, 2).reshape(features.shape[1], -1)


def decide(paths: list[str], classes: list[int], trained_until: int, scored_until: int) -> Results:
    from scipy import signal
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    band = signal.butter(4, (BAND_EDGES[0], BAND_EDGES[-1]), "bandpass", fs=RATE, output="sos")
    sections = np.vstack([band, signal.tf2sos(*signal.iirnotch(60, 30, RATE))]).astype(np.float32)
    # Window i runs from second i to second i + 2.
    early, late = slice(trained_until - 1), slice(trained_until, scored_until - 1)
    rows = np.vstack([window_features(path, sections)[early] for path in paths])
    model = make_pipeline(StandardScaler(), LinearSVC()).fit(rows, np.repeat(classes, len(rows) // len(paths)))

    def decisions() -> list[Any]:
        return [model.predict(window_features(path, sections)) for path in paths]

    score = accuracy(np.array([labels[late] for labels in decisions()]), np.array(classes)[:, None])
    return {"file": [result("MNE + SciPy + scikit-learn", timed(3, decisions) / len(paths), score)]}
