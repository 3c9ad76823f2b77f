"""Spindle's kinds of features in NumPy, SciPy and pyRiemann, in float32 and for many windows at once.

Each recipe plans what it can, and returns a function of an array of windows, by channel and sample.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from pyriemann.geometry.base import logm
from pyriemann.geometry.tangentspace import upper
from scipy import fft, signal

Recipe = Callable[[Any], Any]
Bands = list[tuple[float, float]]

SHRINKAGE = 1e-3
TINY = 1e-12


@dataclass
class Shape:
    rate: int
    channels: int
    window: int
    top: float
    flicker: list[float] = field(default_factory=list)
    learnt: Any = None

    def take(self, *shape: int) -> Any:
        """Returns the next of the weights that were learnt."""
        part, self.learnt = np.split(self.learnt, [np.prod(shape)])
        return part.reshape(shape)

    def columns(self, bands: Bands, size: int) -> list[slice]:
        """Returns where each band is among the real and imaginary parts of a transform."""
        return [slice(*(2 * int(np.ceil(min(hz, self.top) / self.rate * size)) for hz in band)) for band in bands]


def single(x: Any) -> Any:
    return np.ascontiguousarray(x, np.float32)


def tukey(length: int, share: float) -> Any:
    return single(signal.windows.tukey(length + 2, share)[1:-1])


def centred(x: Any) -> Any:
    return x - (np.einsum("...i->...", x) / x.shape[-1])[..., None]


def transform(x: Any, taper: Any, size: int) -> Any:
    x = centred(x)
    x *= taper
    return fft.rfft(x, size, norm="ortho").view(np.float32)


def gram(x: Any) -> Any:
    return x @ x.mT / x.shape[-1]


def diagonal(matrices: Any) -> Any:
    return np.einsum("...ii->...i", matrices)


def shrunk(covariances: Any, share: Any = SHRINKAGE) -> Any:
    share = single(share)[..., None]
    floor = share * diagonal(covariances).mean(-1, keepdims=True)
    covariances *= 1 - share[..., None]
    diagonal(covariances)[...] += floor
    return covariances


def tangent(covariances: Any, whiteners: Any) -> Any:
    return upper(logm(whiteners @ covariances @ whiteners))


def raw(_: Shape) -> Recipe:
    return lambda x: x


def bands(s: Shape) -> Recipe:
    """For a window of under 4.5 s, whose segments are averaged."""
    edges = [hz for hz in (0.5, 2, 4, 8, 13, 20, 30, 45) if 1.2 * hz < s.top] + [80]
    taper = tukey(s.rate, 1)
    sums: Any = np.zeros((2 * (s.rate // 2 + 1), len(edges)), np.float32)
    for band, columns in enumerate(s.columns(list(pairwise(edges)), s.rate)):
        sums[columns, band] = sums[columns, -1] = 1 / s.rate

    def measure(x: Any) -> Any:
        segments = np.moveaxis(np.lib.stride_tricks.sliding_window_view(x, s.rate, 2)[:, :, :: s.rate // 2], 2, 0)
        z = transform(segments, taper, s.rate)
        z *= z
        logs = np.log(z.reshape(-1, len(sums)) @ sums + 1e-18).reshape(*z.shape[:3], -1).mean(0)
        return np.concatenate([logs[..., :-1], logs[..., :-1] - logs[..., -1:]], 2)

    return measure


def pooled(s: Shape) -> Recipe:
    each = bands(s)

    def measure(x: Any) -> Any:
        powers = single(each(x).swapaxes(0, 1))
        return np.hstack([powers.mean(0), powers.std(0), powers.min(0), powers.max(0)])

    return measure


def cospectra(s: Shape, rhythms: Bands, share: float, size: int) -> Recipe:
    taper, parts = tukey(s.window, share), s.columns(rhythms, size)

    def measure(x: Any) -> Any:
        z = transform(x, taper, size)
        return shrunk(np.stack([gram(z[..., part]) for part in parts], 1))

    return measure


def spatial(s: Shape) -> Recipe:
    covariances = cospectra(s, list(pairwise([0.5, 4, 8, 13, 30, 45])), 0.3, 1 << (s.window - 1).bit_length())

    def measure(x: Any) -> Any:
        logs = upper(logm(covariances(x)))
        return logs - logs.mean(1, keepdims=True)

    return measure


def filter_bank(s: Shape) -> Recipe:
    rhythms: Bands = list(pairwise([4, 8, 13, 20, 30, 45]))
    covariances, whiteners = cospectra(s, rhythms, 0.1, s.window), s.take(len(rhythms), s.channels, s.channels)
    ridges = single([0.3 * s.channels / (part.stop - part.start) * np.eye(s.channels) for part in s.columns(rhythms, s.window)])
    return lambda x: upper(logm(whiteners @ covariances(x) @ whiteners + ridges))


def oas(x: Any) -> Any:
    """pyRiemann's own "oas" estimator takes one window at a time, and is far slower."""
    c, (n, samples) = gram(x), x.shape[1:]
    squares = np.einsum("wij,wij->w", c, c) / diagonal(c).mean(1) ** 2
    return shrunk(c, np.clip((squares + n * n) / ((samples + 1) * (squares - n)), SHRINKAGE, 1))


def motor(s: Shape) -> Recipe:
    taper, (part,), whitener = tukey(s.window, 0.1), s.columns([(8, 30)], s.window), s.take(s.channels, s.channels)
    return lambda x: tangent(oas(transform(x, taper, s.window)[..., part]), whitener)


def covariance(s: Shape) -> Recipe:
    whitener = s.take(s.channels, s.channels)
    return lambda x: tangent(oas(centred(x)), whitener)


def points_below(s: Shape, hz: float) -> int:
    return min(int(np.ceil(2 * hz * s.window / s.rate)), 64)


def waveform(s: Shape, hz: float = 20) -> Recipe:
    points, whitener = points_below(s, hz), s.take(s.channels, s.channels)
    cosines = fft.dct(np.eye(s.window), norm="ortho")[:, :points] * (np.arange(points) > 0)
    basis = single(fft.idct(cosines, norm="ortho") * np.sqrt(points / s.window))
    trust = min(1, points / (8 * s.channels))

    def measure(x: Any) -> Any:
        white = whitener @ (x.reshape(-1, s.window) @ basis).reshape(len(x), s.channels, points)
        own = trust * gram(white)
        diagonal(own)[...] += 1 + SHRINKAGE * diagonal(own).mean(1, keepdims=True)
        return np.linalg.inv(own) @ white

    return measure


def slow(s: Shape) -> Recipe:
    return waveform(s, 4)


def xdawn(s: Shape) -> Recipe:
    denoised, components = waveform(s), min(s.channels, 4)
    filters, templates = s.take(components, s.channels), s.take(4, points_below(s, 20))
    whitener = s.take(4 + components, 4 + components)

    def measure(x: Any) -> Any:
        stack = np.hstack([np.broadcast_to(templates, (len(x), *templates.shape)), filters @ denoised(x)])
        return tangent(shrunk(gram(stack)), whitener)

    return measure


def largest_eigenvalue(m: Any) -> Any:
    """By repeated squaring, as Spindle does, which is faster here than eigvalsh."""
    power = m / diagonal(m).sum(-1, dtype=float)[..., None, None]
    for _ in range(5):
        power = power @ power
    return np.einsum("...ij,...ij->...", power, m) / diagonal(power).sum(-1)


def flicker_basis(s: Shape) -> tuple[float, Any, Any]:
    """The top of the band, each flicker's tones in Hz, and their tapered waves."""
    top, hz = min(s.top, max(3 * max(s.flicker) + 4, 45)), np.outer(s.flicker, [1, 1, 2, 2, 3, 3])
    phases = 2 * np.pi * np.outer(np.arange(s.window), hz) / s.rate - np.pi / 2 * (np.arange(hz.size) % 2)
    basis = single(np.cos(phases) * tukey(s.window, 0.1)[:, None] * (hz.ravel() < top) / np.sqrt(s.window))
    return top, hz, basis - basis.mean(0)


def cca(s: Shape, counts: list[int] | None = None) -> Recipe:
    (top, hz, basis), edges = flicker_basis(s), [0.8 * min(s.flicker), 1.6 * min(s.flicker)]
    taper, parts = tukey(s.window, 0.1), s.columns([(edge, top) for edge in edges], s.window)

    def measure(x: Any) -> Any:
        z, scores = transform(x, taper, s.window), np.float32(0)
        tones = (x.reshape(-1, s.window) @ basis).reshape(*x.shape[:2], -1)
        for weight, edge, part in zip((1.25, 0.67), edges, parts, strict=True):
            whitener = np.linalg.inv(np.linalg.cholesky(shrunk(gram(z[..., part]))))
            white = ((whitener @ tones).reshape(*x.shape[:2], *hz.shape) * (hz >= edge)).swapaxes(1, 2)
            products = np.stack([white[:, :, :n].mT @ white[:, :, :n] for n in counts or [s.channels]], 1)
            scores = scores + weight / (part.stop - part.start) * largest_eigenvalue(products)
        return np.log(scores)

    return measure


def ssvep(s: Shape) -> Recipe:
    counts = [count for count in (1, 2, 4) if count <= s.channels]
    filters, correlations = s.take(counts[-1], s.channels), cca(s, counts)
    return lambda x: correlations(filters @ x)


def phase(s: Shape) -> Recipe:
    (top, _, basis), taper, weights = flicker_basis(s), tukey(s.window, 0.1), s.take(s.channels)
    (part,) = s.columns([(0.8 * min(s.flicker), top)], s.window)

    def measure(x: Any) -> Any:
        component = weights @ x
        z = transform(component, taper, s.window)[:, part]
        return component @ basis / np.sqrt(np.vecdot(z, z) / z.shape[1])[:, None]

    return measure


def blackman_tukey(s: Shape, edges: list[float]) -> Recipe:
    lags, taper = np.arange(int(0.55 * s.rate)), tukey(s.window - 1, 0.15)
    size, t = fft.next_fast_len(s.window + len(lags), real=True), lags / len(lags)
    bohman = (1 - t) * np.cos(np.pi * t) + np.sin(np.pi * t) / np.pi
    cycles = np.divide(edges, s.rate)
    weights = np.diff(4 * cycles * np.sinc(2 * np.outer(lags, cycles)))
    weights[0] = weights[0] / 2 + 1e-6
    weights *= bohman[:, None] / (taper @ taper * (2 * np.sin(np.pi * (cycles[1:] + cycles[:-1]) / 2)) ** 2)
    from_power = single(np.repeat(fft.irfft(np.eye(size // 2 + 1), size)[:, : len(lags)] @ weights, 2, 0))
    return lambda x: np.maximum(np.square(fft.rfft(np.diff(x) * taper, size).view(np.float32)) @ from_power, TINY).T


def moments(x: Any) -> tuple[Any, Any, Any, Any]:
    """The RMS, mean deviation, skewness and kurtosis of each row, about 0."""
    squares, n = x * x, x.shape[1]
    variance = np.vecdot(x, x) / n + TINY
    rms = np.sqrt(variance)
    deviation = np.einsum("ij->i", np.abs(x)) / (n * rms)
    return rms, deviation, np.vecdot(squares, x) / (n * variance * rms), np.vecdot(squares, squares) / (n * variance**2)


def burg(x: Any, order: int) -> list[Any]:
    forward, backward, reflections = x, x, []
    for _ in range(order):
        forward, backward = forward[:, 1:], backward[:, :-1]
        k = 2 * np.vecdot(forward, backward) / (np.vecdot(forward, forward) + np.vecdot(backward, backward) + TINY)
        forward, backward = forward - k[:, None] * backward, backward - k[:, None] * forward
        reflections.append(k)
    return reflections


def eeg(s: Shape) -> Recipe:
    """For a band that ends below 80 Hz, and above a fifth of the rate."""
    edges = [hz for hz in (0, 2, 4, 6, 8, 10, 11.5, 13, 16, 19, 22, *range(25, 80, 5)) if hz < 0.97 * s.top] + [s.top]
    spectrum, rhythms = blackman_tukey(s, edges), [bisect_left(edges[:-1], hz) for hz in (0, 4, 8, 13, 30, 45)]

    def measure(windows: Any) -> Any:
        x = centred(windows).reshape(-1, s.window)
        powers = spectrum(x)
        levels, shares = np.log(powers), powers / powers.sum(0)
        rms, deviation, skewness, kurtosis = moments(x)
        logs = [*(shares[low:high].sum(0) for low, high in pairwise(rhythms)), rms**2, kurtosis]
        others = [-(shares * np.log(shares)).sum(0), skewness, deviation, x.max(1) / rms, x.min(1) / rms]
        for lag in (1, 2, 4, 8, 16, 32):
            slopes = x[:, lag:] - x[:, :-lag]
            slope_rms, slope_deviation, slope_skewness, _ = moments(slopes)
            bend_rms, bend_deviation, bend_skewness, bend_kurtosis = moments(slopes[:, lag:] - slopes[:, :-lag])
            if lag == 1:
                logs += [slope_deviation * slope_rms, bend_rms * rms / slope_rms**2]
            logs += [slope_rms / rms, bend_kurtosis]
            others += [slope_skewness, bend_skewness, bend_deviation]
        prominences = -np.diff(levels[: rhythms[-1]], 2, 0) / 2
        return np.stack([*levels, *np.log(logs), *others, *prominences, *burg(x, 24)], 1)

    return measure
