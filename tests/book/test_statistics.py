import numpy as np
import pytest
import scipy

from mcsupport import book, diagnostics
from tests.exact import SIGMAS, errors_off


def autoregressive(memory, size, seed):
    return scipy.signal.lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=size))


@pytest.mark.parametrize("memory", [0.5, 0.9])
def test_autocorrelation_time_and_error_of_an_autoregression(memory):
    series = [autoregressive(memory, 50_000, seed) for seed in range(50)]
    times = [diagnostics.autocorrelation_time(values) for values in series]
    errors = [diagnostics.standard_error(values) for values in series]
    assert errors_off(times, (1 + memory) / (1 - memory)) < SIGMAS
    assert np.mean(errors) == pytest.approx(1 / (1 - memory) / np.sqrt(50_000), rel=0.02)


@pytest.mark.parametrize(
    ("series", "message"),
    [(autoregressive(0.999, 2000, 1), "too short"), ([1] * 9, "never changes"), ([[1]], "flat")],
)
def test_an_estimate_that_cannot_be_trusted_is_refused(series, message):
    with pytest.raises(ValueError, match=message):
        diagnostics.autocorrelation_time(series)


def test_intervals_cover_the_truth_as_often_as_they_say():
    samples = np.random.default_rng(1).normal(3, 2, size=(2000, 6))
    assert errors_off([book.mean(row).covers(3) for row in samples], 0.95) < SIGMAS


def test_spread_and_difference():
    assert f"{book.spread(np.arange(201)):.0f}" == "100 (5 to 195)"
    assert book.difference([11, 22, 33], [10, 20, 30]).value == 2


def test_histogram_peaks_finds_the_clear_ones_even_at_the_ends():
    samples = np.repeat([1.05, 3.05, 5.05], [100, 5, 60])
    assert diagnostics.histogram_peaks(samples, 0.1) == pytest.approx([1.05, 5.05])
