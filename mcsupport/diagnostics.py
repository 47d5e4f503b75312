"""How much a series of correlated samples is worth."""

import numpy as np
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats

__all__ = ["autocorrelation", "autocorrelation_time", "histogram_peaks", "standard_error"]

WINDOW = 5  # correlations are summed out to this many autocorrelation times
SHORTEST_SERIES = 50  # in autocorrelation times


def burn_in(length: int) -> int:
    """How many of a run's steps or records are left out of every average: the first tenth."""
    return length // 10


def autocorrelation(series: ArrayLike) -> Floats:
    """The correlation of a series with itself, at lags 0, 1, 2, ...

    Raises
    ------
    ValueError
        If the series is not a flat array of finite numbers, or never changes.
    """
    values = arguments.float_array("series", series)
    if values.ndim != 1 or values.size < 2 or not np.isfinite(values).all():
        raise ValueError("series must be a flat array of two or more finite numbers")
    if np.ptp(values) == 0:
        raise ValueError("series never changes, so it has no autocorrelation")
    return _autocorrelations(values)


def autocorrelation_time(series: ArrayLike) -> float:
    """How many consecutive samples are worth one independent sample; at least 1.

    This is 1 plus twice the sum of the autocorrelations. The sum stops at five times its own
    value, since beyond that the terms are mostly noise.

    Raises
    ------
    ValueError
        If the series is shorter than 50 times the estimate, which then cannot be trusted.
    """
    correlations = autocorrelation(series)
    time = float(_summed(correlations))
    if correlations.size < SHORTEST_SERIES * time:
        raise ValueError(
            f"series is too short: its {correlations.size:,} samples span fewer than"
            f" {SHORTEST_SERIES} autocorrelation times of {time:,.0f} or more"
        )
    return time


def effective_sizes(series: Floats) -> Floats:
    """How many independent samples each row is worth. A row that never changes gives infinity."""
    sizes, varying = np.full(len(series), np.inf), np.ptp(series, axis=1) > 0
    sizes[varying] = series.shape[1] / _summed(_autocorrelations(series[varying]))
    return sizes


def _autocorrelations(series: Floats) -> Floats:
    length, deviations = series.shape[-1], series - series.mean(axis=-1, keepdims=True)
    deviations /= np.abs(deviations).max(axis=-1, keepdims=True)  # so that no square overflows
    # Zeros keep the end from wrapping around. The transform is quick at these round lengths.
    padded = min(odd << (2 * length // odd).bit_length() for odd in (1, 3, 5))
    spectrum = np.abs(np.fft.rfft(deviations, padded)) ** 2
    covariances: Floats = np.fft.irfft(spectrum, padded)[..., :length]
    return covariances / covariances[..., :1]


def _summed(correlations: Floats) -> Floats:
    sums = np.maximum(2 * np.cumsum(correlations, axis=-1) - 1, 1)
    window = np.argmax(np.arange(sums.shape[-1]) >= WINDOW * sums, axis=-1, keepdims=True)
    times: Floats = np.take_along_axis(sums, window, axis=-1)[..., 0]
    return times


def standard_error(series: ArrayLike) -> float:
    """The standard error of the mean of a series, allowing for its autocorrelation."""
    time = autocorrelation_time(series)
    return float(np.std(np.asarray(series, dtype=float)) * np.sqrt(time / np.size(series)))


def histogram_peaks(samples: ArrayLike, width: float) -> Floats:
    """Where a histogram with bins of this width, lightly smoothed, has a clear peak.

    A clear peak stands out from its surroundings by a tenth of the height of the tallest.
    """
    import scipy

    width = arguments.number("width", width)
    bins = np.floor(arguments.float_array("samples", samples) / width)
    margin = 5  # empty bins at each end, so that a peak there has two sides
    arguments.count("the range of samples, in widths,", float(np.ptp(bins)), 0, 10**7)
    counts = np.pad(np.bincount((bins - bins.min()).astype(int)), margin)
    smooth = scipy.ndimage.gaussian_filter1d(counts.astype(float), sigma=1)
    found, _ = scipy.signal.find_peaks(smooth, prominence=0.1 * smooth.max())
    positions: Floats = (found - margin + bins.min() + 0.5) * width
    return positions
