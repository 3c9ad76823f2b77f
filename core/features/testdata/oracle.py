"""Computes features of the windows in a JSON file with SciPy and pyRiemann."""

import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyriemann.estimation import Covariances  # type: ignore[import-untyped]
from pyriemann.tangentspace import TangentSpace  # type: ignore[import-untyped]
from scipy import fft, linalg, signal, stats  # type: ignore[import-untyped]

Array = NDArray[np.float64]
RATE = 160


def taper(length: int, share: float) -> Array:
    return np.asarray(signal.windows.tukey(length + 2, share)[1:-1])


def band_covariances(window: Array, bands: list[tuple[float, float]], share: float, size: int) -> Array:
    channels, length = window.shape
    spectrum = np.fft.rfft(signal.detrend(window, type="constant") * taper(length, share), size)
    hz = np.fft.rfftfreq(size, 1 / RATE)
    covariances = []
    for low, high in bands:
        band = spectrum[:, (hz >= low) & (hz < high)]
        c = (band @ band.conj().T).real / band.shape[1]
        covariances.append(0.999 * c + 0.001 * np.trace(c) / channels * np.eye(channels))
    return np.array(covariances)


def spatial(window: Array) -> Array:
    identity = np.eye(len(window))
    covariances = band_covariances(window, [(0.5, 4), (4, 8), (8, 13), (13, 30), (30, 45)], 0.3, 512)
    logs = [(linalg.logm(c) * np.where(identity, 1, np.sqrt(2)))[np.triu_indices(len(c))] for c in covariances]
    return np.ravel(logs - np.mean(logs, axis=0))


def first_tangent(covariances: Array) -> Array:
    return np.asarray(TangentSpace(metric={"mean": "euclid", "map": "riemann"}).fit_transform(covariances)[0])


def filter_bank(windows: Array) -> Array:
    vectors, channels = [], windows.shape[1]
    for low, high in pairwise([4, 8, 13, 20, 30, 45]):
        covariances = np.array([band_covariances(w, [(low, high)], 0.1, 2 * RATE)[0] for w in windows])
        space = TangentSpace(metric={"mean": "euclid", "map": "riemann"}).fit(covariances)
        ridge = 0.3 * channels / (4 * (high - low))
        vectors.append(space.transform(covariances + ridge * space.reference_)[0])
    return np.concatenate(vectors)


def motor(windows: Array) -> Array:
    band = np.fft.rfft(signal.detrend(windows, type="constant") * taper(2 * RATE, 0.1))[..., 2 * 8 : 2 * 30]
    return first_tangent(Covariances("oas", assume_centered=True).transform(np.dstack([band.real, band.imag])))


def band_powers(window: Array) -> Array:
    """Log powers and then log shares, by channel and segment."""
    hann = taper(RATE, 1)
    hz, _, z = signal.spectrogram(window, RATE, hann, noverlap=RATE // 2, mode="complex", scaling="spectrum")
    squares = np.abs(z * hann.sum() / RATE) ** 2
    edges = [0.5, 2, 4, 8, 13, 20, 30, 45, 0.46 * RATE]
    powers = np.stack([squares[:, (hz >= low) & (hz < high)].sum(1) for low, high in pairwise(edges)], 1)
    return np.asarray(np.log(np.concatenate([powers, powers / powers.sum(1, keepdims=True)], 1)))


def denoised(windows: Array) -> Array:
    points, (_, channels, length) = 64, windows.shape
    cosines = fft.dct(windows, norm="ortho")[..., :points] * (np.arange(points) > 0)
    x = fft.idct(cosines, norm="ortho") * np.sqrt(points / length)
    energies = (x**2).mean((1, 2), keepdims=True)
    usual = (x @ x.mT / points / (energies + np.sort(energies, axis=None)[len(x) // 2])).mean(0)
    white = linalg.inv(linalg.sqrtm(0.9 * usual + 0.1 * np.trace(usual) / channels * np.eye(channels))) @ x
    first = white[0] / np.sqrt(np.sort((white**2).mean((1, 2)))[len(x) // 2])
    own = first @ first.T / points
    return np.ravel(linalg.solve(own + (1 + 0.001 * np.trace(own) / channels) * np.eye(channels), first))


def canonical_correlations(window: Array) -> Array:
    """The generalised eigenvalues of the tones' covariance over each sub-band's."""
    length = window.shape[1]
    tapered, seconds = signal.detrend(window, type="constant") * taper(length, 0.1), np.arange(length) / RATE
    hz, scores = np.fft.rfftfreq(length, 1 / RATE), np.zeros(3)
    for weight, edge in [(1.25, 0.8 * 8.5), (0.67, 1.6 * 8.5)]:
        noise = band_covariances(window, [(edge, 49)], 0.1, length)[0] * np.sum((hz >= edge) & (hz < 49))
        for i, flicker in enumerate([8.5, 12, 15]):
            tones = [h * flicker for h in (1, 2, 3) if h * flicker >= edge]
            z = tapered @ np.exp(2j * np.pi * np.outer(seconds, tones))
            scores[i] += weight * linalg.eigvalsh((z @ z.conj().T).real, noise)[-1]
    return np.log(scores)


def eeg(x: Array) -> dict[str, float]:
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
    rows = {
        "Tangent": first_tangent(Covariances("oas").transform(windows)),
        "Spatial": spatial(windows[0]),
        "FilterBank": filter_bank(windows),
        "Motor": motor(windows),
        "Bands": band_powers(windows[0]).mean(2),
        "Quantiles": np.quantile(band_powers(windows[0].reshape(1, -1))[0], [0.1, 0.5, 0.9], axis=1).T,
        "Waveform": denoised(windows),
        "CCA": canonical_correlations(windows[0]),
    }
    results = {"EEG": eeg(windows[0, 0])} | {name: row.ravel().round(6).tolist() for name, row in rows.items()}
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
