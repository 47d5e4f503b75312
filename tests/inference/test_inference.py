"""mc.infer against posteriors and evidences that are known exactly."""

import math
import os
import pickle
import subprocess
import sys

import matplotlib.pyplot as plt
import numba
import numpy as np
import pytest

import mcsupport as mc
from mcsupport.inference import mixture, model
from mcsupport.inference.peaks import peaks
from tests.exact import SIGMAS, errors_off

NAMES = ["$\\nonsense{a}$", "mass <b>"]


def two_modes(x):
    """Normalized Gaussians: 0.2 of a narrow one, and 0.8 of a wide one."""
    narrow = math.log(0.2 / 0.02**2) - ((x[0] + 2) ** 2 + (x[1] - 1) ** 2) / (2 * 0.02**2)
    wide = math.log(0.8 / 0.3**2) - ((x[0] - 2) ** 2 + x[1] ** 2) / (2 * 0.3**2)
    return np.logaddexp(narrow, wide) - math.log(2 * math.pi)


def is_near(measured, exact, largest_error=0.3):
    return abs(measured.value - exact) < SIGMAS * measured.error < SIGMAS * largest_error


@pytest.fixture(scope="module")
def fitted():
    return mc.infer(two_modes, dict.fromkeys(NAMES, (-5, 5)), seed=1)


def test_the_weights_of_modes_and_the_evidence(fitted):
    assert errors_off(fitted.samples[NAMES[0]] < 0, 0.2) < SIGMAS
    assert is_near(fitted.log_evidence, -math.log(100))
    assert f"{NAMES[0]!r} has several modes" in fitted.cautions[0]


def skewed_is_right():
    """The prior exp(-x), cut off at 3 and not normalized, and the likelihood x^2."""
    run = mc.infer(
        lambda x: 2 * math.log(x[0]), {"x": (0, 3)}, log_prior=lambda x: 7 - x[0], seed=1
    )
    second, third = 2 - 17 * math.exp(-3), 6 - 78 * math.exp(-3)
    evidence = math.log(second / (1 - math.exp(-3)))
    mean_is_right = errors_off(run.samples["x"], third / second) < SIGMAS
    return mean_is_right, is_near(run.log_evidence, evidence, 0.05)


def test_a_prior_is_not_tempered_and_need_not_be_normalized():
    assert all(skewed_is_right())


def test_that_test_catches_a_move_without_its_hastings_ratio(monkeypatch):
    displace = model.displace
    monkeypatch.setattr(model, "displace", lambda *a: 0.0 if displace(*a) > -np.inf else -np.inf)
    assert not all(skewed_is_right())


def test_a_likelihood_that_is_zero_on_most_of_the_prior():
    run = mc.infer(lambda x: 0 if x @ x < 0.04 else -np.inf, {"x": (-1, 1), "y": (-1, 1)}, seed=1)
    assert is_near(run.log_evidence, math.log(math.pi * 0.04 / 4))
    assert errors_off(run.samples["x"] ** 2, 0.01) < SIGMAS


def test_a_prior_far_narrower_than_the_bounds():
    run = mc.infer(
        lambda x: -((x[0] - 1) ** 2) / 2, {"x": (-1e6, 1e6)}, log_prior=lambda x: -x @ x / 2, seed=1
    )
    assert is_near(run.log_evidence, -0.25 - math.log(2) / 2, 0.05)


def test_a_flat_likelihood():
    run = mc.infer(lambda x: -1e6, {"x": (0, 1)}, steps=3000, seed=1)
    assert run.log_evidence.value == pytest.approx(-1e6, abs=1e-6)
    assert not run.cautions


@numba.njit
def ridge(x):
    a, b = x[0] / 1e-4 - 3, x[1] / 1e3 - 3
    return -(((a - b) / 0.02) ** 2) / 2 - ((a + b) / 2) ** 2 / 2


@pytest.mark.slow
def test_a_narrow_ridge():
    run = mc.infer(ridge, {"a": (-0.01, 0.01), "b": (-1e5, 1e5)}, seed=0)
    assert is_near(run.log_evidence, math.log(2 * math.pi * 0.02 / 200**2))
    assert not run.cautions


@pytest.mark.sweep
def test_error_bars_cover_on_a_narrow_ridge_with_scales_that_differ_by_1e7():
    runs = [mc.infer(ridge, {"a": (-0.01, 0.01), "b": (-1e5, 1e5)}, seed=k) for k in range(100)]
    values, errors = np.transpose([run.log_evidence for run in runs])
    scores = (values - math.log(2 * math.pi * 0.02 / 200**2)) / errors
    assert np.sqrt(np.mean(scores**2)) == pytest.approx(1, abs=0.25)  # 3.5 standard errors
    spreads = [np.std(run.samples["b"]) for run in runs]
    assert np.mean(spreads) == pytest.approx(1e3, abs=SIGMAS * np.std(spreads) / 10)
    assert not any(run.cautions for run in runs)


CENTERS, WIDTHS = np.array([[-5.0, -4, 2], [2, -5, -5], [6, 3, 4]]), np.array([0.15, 0.4, 0.9])


@numba.njit
def three_modes(x):
    """The narrowest holds 0.1 of the posterior, and under 0.01 of the hotter rungs."""
    logs = np.log(np.array([0.1, 0.4, 0.5]) / WIDTHS**3)
    logs -= ((x - CENTERS) ** 2).sum(axis=1) / (2 * WIDTHS**2)
    return logs.max() + np.log(np.exp(logs - logs.max()).sum())


@pytest.mark.sweep
def test_a_mode_that_is_rare_when_hot_is_seldom_lost():
    runs = [mc.infer(three_modes, dict.fromkeys("xyz", (-10, 10)), seed=k) for k in range(40)]
    assert sum(abs(np.mean(run.samples["x"] < -3) - 0.1) < 0.03 for run in runs) >= 38


def test_a_mode_of_one_sample_ranks_next_to_the_best():
    points = np.random.default_rng(1).normal(size=(500, 3)) * [1, 1e7, 1e-3]
    energies = ((points / [1, 1e7, 1e-3]) ** 2).sum(axis=1)
    points[7], energies[7] = [9, 0, 0], np.median(energies)
    assert peaks(points, energies)[:2].tolist() == [energies.argmin(), 7]


@pytest.mark.parametrize("count", [1, 3, 40])
@pytest.mark.parametrize("kind", ["scattered", "on a line", "two points", "one point"])
def test_a_mixtures_roots_and_inverses_belong_together(count, kind):
    rng = np.random.default_rng(count)
    rank = count if kind == "scattered" else 1
    points = rng.normal(size=(1000, rank)) @ rng.normal(size=(rank, count))
    points = points[np.arange(1000) % {"two points": 2, "one point": 1}.get(kind, 1000)]
    _, _, roots, inverses, heights = mixture.fitted(points, np.outer([-50, 50], np.ones(count)))
    assert np.isfinite(heights).all()
    assert abs(inverses @ roots - np.eye(count)).max() < 1e-5


@pytest.mark.slow
def test_a_seed_gives_the_same_samples_on_an_older_processor():
    script = (
        "import mcsupport as mc; bounds = dict.fromkeys('abc', (-3, 3));"
        "fit = mc.infer(lambda x: -9 * abs(x[0] * x[1] - x[2]), bounds, steps=500, seed=1);"
        "print(fit.samples['a'].tolist())"
    )
    older = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL"}
    here, there = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | changes)
        for changes in ({}, older)
    )
    assert here == there


def test_the_summary(fitted):
    summary = repr(fitted)
    assert f"{np.median(fitted.samples[NAMES[0]]):.3g} (95 % within" in summary
    assert f"{fitted.log_evidence:.3f}" in summary
    assert fitted.proposals > fitted.steps * len(fitted.temperatures)


def test_cautions():
    short = mc.infer(two_modes, {"x": (-5, 5), "y": (-5, 5)}, steps=100, seed=1)
    assert np.isnan(short.log_evidence.value)
    assert "The evidence is unknown, since the run is too short" in short.cautions[0]
    cut = mc.infer(lambda x: -((x[0] - 3) ** 2) * 4, {"x": (0, 2)}, steps=3000, seed=1)
    assert cut.cautions == ["'x' presses against 2. If that is no true limit, widen it."]


@pytest.mark.parametrize("count", [1, 2, 7])
def test_the_plot_shows_each_name_as_it_is(count):
    names = [f"{NAMES[0]} {k}" for k in range(count)]
    run = mc.infer(lambda x: 5 * x.sum(), dict.fromkeys(names, (0, 1)), steps=200, seed=1)
    figure = run.plot()
    figure.canvas.draw()  # this would fail on the name, if it were read as mathematics
    assert [ax.get_xlabel() for ax in figure.axes if ax.get_xlabel()] == names
    plt.close(figure)


@pytest.mark.slow
def test_the_samples_go_into_corner_and_arviz():
    import arviz
    import corner

    run = mc.infer(two_modes, {"rate": (0, 5), "mass": (-5, 5)}, seed=1)
    figure = corner.corner(run.to_arviz())
    assert [ax.get_xlabel() for ax in figure.axes[-2:]] == ["rate", "mass"]
    plt.close(figure)
    assert arviz.summary(run.to_arviz())["mean"]["rate"] == pytest.approx(2, abs=0.03)


def test_it_repeats_saves_and_goes_on(fitted, tmp_path):
    first = mc.infer(two_modes, fitted.bounds, steps=200)
    again = mc.infer(two_modes, fitted.bounds, steps=200, seed=first.seed)
    np.testing.assert_equal(again.samples, first.samples)
    fitted.save(tmp_path / "fit.npz")
    for copy in mc.load(tmp_path / "fit.npz"), pickle.loads(pickle.dumps(fitted)):
        assert repr(copy) == repr(fitted)
    longer = mc.resume(first, steps=300)
    assert len(longer.samples[NAMES[0]]) == 451
    assert longer.proposals == first.proposals + 300 * len(first.temperatures)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"bounds": [(0, 1)]}, TypeError, "must name each parameter"),
        ({"bounds": {}}, ValueError, "a pair"),
        ({"bounds": {"x": (1, 0)}}, ValueError, r"bounds\['x'\] must be finite, with low below"),
        ({"bounds": {"x": (0, np.inf)}}, ValueError, r"bounds\['x'\] must be finite"),
        ({"log_likelihood": lambda x: np.nan}, ValueError, r"(?s)returned NaN.*parameters \[0\."),
        (
            {"log_likelihood": lambda x: np.nan if x[0] < 1e-7 else -1e7 * x[0]},
            ValueError,
            r"(?s)log_likelihood returned NaN.*the last trial was",
        ),
        ({"log_likelihood": lambda x: -np.inf}, ValueError, "-inf at every point tried"),
        ({"log_likelihood": lambda x, y: 0}, TypeError, "are given one array, of 'x'"),
        ({"log_likelihood": lambda x: np.ones(3)}, TypeError, "must return one number"),
        ({"log_prior": lambda x: np.nan}, ValueError, "log_prior returned NaN"),
        ({"log_prior": lambda x: -np.inf}, ValueError, "log_prior is -inf"),
        ({"steps": 5}, ValueError, "steps must be"),
    ],
)
def test_bad_input(changes, error, message):
    with pytest.raises(error, match=message):
        mc.infer(**{"log_likelihood": lambda x: 0, "bounds": {"x": (0, 1)}, "seed": 1} | changes)
