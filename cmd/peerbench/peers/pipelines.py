"""The usual pipelines of pyRiemann and scikit-learn for each kind of task. Their filters shift no phase."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from pyriemann.classification import MDM
from pyriemann.estimation import (
    BlockCovariances,
    Covariances,
    ERPCovariances,
    XdawnCovariances,
)
from pyriemann.spatialfilters import CSP
from pyriemann.tangentspace import TangentSpace
from scipy import signal, stats
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, SVR

HARMONICS = 3
# A sub-band starts at this share of a harmonic of the lowest frequency.
EDGE = 0.9


@dataclass
class Recording:
    """A signal, by channel, with the start and the length of its windows in seconds."""

    samples: Any
    channels: list[str]
    rate: float
    starts: list[float]
    length: float

    def posterior(self) -> "Recording":
        """Keeps the electrodes over the visual cortex, as is usual for SSVEP."""
        rows = [i for i, name in enumerate(self.channels) if name.startswith(("O", "P"))]
        return replace(self, samples=self.samples[rows], channels=[self.channels[i] for i in rows])

    def windows(self, low: float, high: float) -> Any:
        sections = signal.butter(4, (low, min(high, 0.45 * self.rate)), "bandpass", fs=self.rate, output="sos")
        every = np.lib.stride_tricks.sliding_window_view(signal.sosfiltfilt(sections, self.samples), round(self.length * self.rate), 1)
        return every.transpose(1, 0, 2)[np.round(np.multiply(self.starts, self.rate)).astype(int)]


@dataclass
class Family:
    """Estimators that start from the same arrays."""

    prepare: Callable[[Recording], Any]
    estimators: dict[str, Any]


def tangent_space(covariances: Any) -> Any:
    return make_pipeline(covariances, TangentSpace(), LogisticRegression(max_iter=1000))


def shrinkage_lda() -> Any:
    return LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")


def evoked() -> list[Family]:
    flatten = FunctionTransformer(lambda x: x.reshape(len(x), -1))
    estimators = {
        "ERP covariance": tangent_space(ERPCovariances(estimator="oas")),
        "xDAWN covariance": tangent_space(XdawnCovariances(2, estimator="oas")),
        "shrinkage LDA": make_pipeline(flatten, shrinkage_lda()),
    }
    return [Family(lambda r: r.windows(1, 20)[..., :: max(1, round(r.rate / 64))], estimators)]


def motor() -> list[Family]:
    estimators = {
        "tangent space": tangent_space(Covariances("oas")),
        "CSP, LDA": make_pipeline(Covariances("oas"), CSP(6), LinearDiscriminantAnalysis()),
    }
    return [Family(lambda r: r.windows(8, 32), estimators)]


def correlations(r: Recording, flicker: list[float], low: float) -> Any:
    """The canonical correlation of each window with each frequency's harmonics."""
    x = r.posterior().windows(low, 90)
    basis = np.linalg.qr((x - x.mean(2, keepdims=True)).mT).Q
    phases = 2 * np.pi * np.arange(x.shape[2])[:, None] * np.arange(1, HARMONICS + 1) / r.rate
    tones = [np.linalg.qr(np.hstack([np.sin(hz * phases), np.cos(hz * phases)])).Q for hz in flicker]
    return np.stack([np.linalg.svdvals(basis.mT @ t)[:, 0] for t in tones], 1)


def filter_bank_cca(r: Recording, flicker: list[float]) -> Any:
    """With the weights of Chen et al. (2015)."""
    bands = range(1, HARMONICS + 1)
    return sum((band**-1.25 + 0.25) * correlations(r, flicker, EDGE * band * min(flicker)) ** 2 for band in bands)


class Strongest(BaseEstimator):  # type: ignore[misc]
    """Answers with the class that is named after the frequency of the highest score."""

    def __init__(self, flicker: list[float]) -> None:
        self.flicker = flicker

    def fit(self, _: Any, classes: Any) -> "Strongest":
        named = {float(name.rstrip("Hz ")): name for name in set(classes) if name[0].isdigit()}
        self.names_ = np.array([named[hz] for hz in self.flicker])
        return self

    def predict(self, scores: Any) -> Any:
        return self.names_[scores.argmax(1)]


def ssvep(flicker: list[float]) -> list[Family]:
    def narrow_bands(r: Recording) -> Any:
        r = r.posterior()
        stacked = np.hstack([r.windows(hz - 0.5, hz + 0.5) for hz in flicker])
        return BlockCovariances(len(r.samples), estimator="oas").transform(stacked)

    return [
        Family(partial(correlations, flicker=flicker, low=EDGE * min(flicker)), {"CCA": Strongest(flicker)}),
        Family(partial(filter_bank_cca, flicker=flicker), {"FBCCA": Strongest(flicker), "FBCCA, LDA": shrinkage_lda()}),
        Family(narrow_bands, {"filter-bank tangent space": tangent_space("passthrough"), "filter-bank MDM": MDM()}),
    ]


def powers_and_shape(r: Recording) -> Any:
    """For each window and channel: band powers, absolute and relative, entropy, Hjorth's parameters and moments."""
    x = r.windows(0.5, 45)
    hz, spectrum = signal.welch(x, r.rate, nperseg=round(r.rate))
    powers = np.stack([spectrum[..., (hz >= low) & (hz < high)].sum(2) for low, high in pairwise([0.5, 4, 8, 13, 20, 30, 45])]) + 1e-12
    slope = np.diff(x)
    size, slope_size, bend_size = (v.std(2) + 1e-12 for v in (x, slope, np.diff(slope)))
    logs = np.log([*powers, *powers / powers.sum(0), size, np.abs(slope).mean(2) + 1e-12])
    shape = [slope_size / size, bend_size * size / slope_size**2, stats.entropy(spectrum, axis=2), stats.skew(x, 2), stats.kurtosis(x, 2)]
    return np.nan_to_num(np.stack([*logs, *shape], 2))


def spontaneous(regression: bool) -> list[Family]:
    def by_channel(estimator: Any) -> Any:
        return make_pipeline(FunctionTransformer(lambda x: x.reshape(len(x), -1)), StandardScaler(), estimator)

    def pooled(estimator: Any) -> Any:
        pool = FunctionTransformer(lambda x: np.hstack([x.mean(1), x.std(1), x.min(1), x.max(1)]))
        return make_pipeline(pool, StandardScaler(), estimator)

    if regression:
        estimators = {"boosted trees": by_channel(HistGradientBoostingRegressor(random_state=0)), "RBF SVR": by_channel(SVR(C=10))}
        return [Family(powers_and_shape, estimators)]
    machine, forest = SVC(class_weight="balanced"), RandomForestClassifier(class_weight="balanced", random_state=0)
    estimators = {
        "logistic": by_channel(LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)),
        "RBF SVM": by_channel(machine),
        "random forest": by_channel(forest),
        "pooled RBF SVM": pooled(machine),
        "pooled random forest": pooled(forest),
    }
    return [Family(powers_and_shape, estimators)]


def suited_to(task: dict[str, Any]) -> list[Family]:
    if "flicker" in task:
        return ssvep(task["flicker"])
    if "epoch" in task:  # An evoked response is over within a second.
        return evoked() if task["epoch"][1] <= 1 else motor()
    return spontaneous("target" in task)
