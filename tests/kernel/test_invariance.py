"""The samplers against exact enumeration, and proof that these checks catch a broken kernel."""

import dataclasses

import numpy as np
import pytest

import mcsupport as mc
from mcsupport.kernel import loop, step
from mcsupport.samplers import SWAP_SCHEMES
from tests.exact import (
    RECT_LENGTHS,
    SIGMAS,
    all_lengths,
    boltzmann,
    errors_off,
    is_boltzmann,
    rect_problem,
)

MOVES = ["reverse", "exchange"]


def test_rect_has_the_known_shares():
    assert boltzmann(RECT_LENGTHS, 2) == pytest.approx([0.665, 0.245, 0.090], abs=5e-4)
    assert boltzmann(RECT_LENGTHS, 8) == pytest.approx([0.419, 0.326, 0.254], abs=5e-4)


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("temperature", [2, 8])
def test_metropolis_on_rect(move, temperature):
    run = mc.metropolis(rect_problem(move), temperature, 200_000, seed=1, record_every=1)
    assert is_boltzmann(run.energies[0], RECT_LENGTHS, temperature)


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("swaps", SWAP_SCHEMES)
def test_every_rung_on_rect(move, swaps):
    run = mc.temper(
        rect_problem(move), 200_000, temperatures=[8, 2, 4], swap_every=1, swaps=swaps, seed=2
    )
    for energies, temperature in zip(run.energies, [2, 4, 8], strict=True):
        assert is_boltzmann(energies, RECT_LENGTHS, temperature)


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("metric", ["euclidean", "torus", "manhattan"])
def test_mean_length_of_seven_cities(move, metric):
    cities = mc.tsp.random_cities(7, seed=3, metric=metric)
    lengths = all_lengths(cities)
    run = mc.temper(mc.tsp.problem(cities, move), 500_000, temperatures=[0.1, 0.3, 1], seed=3)
    for energies, temperature in zip(run.energies, run.temperatures, strict=True):
        assert errors_off(energies, lengths @ boltzmann(lengths, temperature)) < SIGMAS


def test_tempering_mixes_where_one_chain_does_not():
    """Doing nothing leaves a distribution invariant too."""
    exact = mc.landscapes.shares(mc.landscapes.WELL_EDGES, 0.5)
    run = mc.temper(mc.landscapes.hyman(), 2_000_000, temperatures=[0.5, 1, 2, 4], seed=4)
    wells = np.digitize(run.states[0, 200:], mc.landscapes.WELL_EDGES[1:-1])
    assert max(errors_off(wells == well, exact[well]) for well in range(5)) < SIGMAS
    alone = mc.metropolis(mc.landscapes.hyman(), 0.25, 100_000, seed=4)
    assert alone.states.max() < 0.75


def test_a_swap_is_accepted_with_the_exact_probability():
    rng, accepted = np.random.default_rng(5), []
    for _ in range(20_000):
        replica_at = np.arange(2)
        made = step.swap_step(0, replica_at, np.array([14.0, 18.0]), np.array([2.0, 8.0]), rng)
        assert replica_at.tolist() == ([1, 0] if made else [0, 1])
        accepted.append(made)
    assert errors_off(accepted, np.exp(-1.5)) < SIGMAS


def test_swap_rate_is_the_exact_average():
    cold, hot = boltzmann(RECT_LENGTHS, 2), boltzmann(RECT_LENGTHS, 8)
    gaps = RECT_LENGTHS[None, :] - RECT_LENGTHS[:, None]
    exact = cold @ np.minimum(1, np.exp(-(1 / 2 - 1 / 8) * gaps)) @ hot
    runs = [mc.temper(rect_problem(), 20_000, temperatures=[2, 8], seed=s) for s in range(50)]
    assert errors_off([run.swap_rates[0] for run in runs], exact) < SIGMAS


@pytest.mark.parametrize(
    ("swaps", "exact"), [("even-odd", 0.1032), ("random-even-odd", 0.0565)]
)  # 1 / (2 + 2E) and 1 / (2N + 2E), from Syed and others
def test_round_trips_follow_the_closed_forms(swaps, exact, monkeypatch):
    rejection = [0.3, 0.5, 0.2, 0.6, 0.4]

    def swap_by_coin(cold, replica_at, energies, temperatures, rng):
        accepted = rng.random() >= rejection[cold]
        if accepted:
            replica_at[cold : cold + 2] = replica_at[cold : cold + 2][::-1]
        return accepted

    monkeypatch.setattr(loop, "swap_step", swap_by_coin)
    still = mc.Problem(start=0, energy=float, move=lambda state, rng: state)
    options = {"temperatures": range(1, 7), "swap_every": 1, "swaps": swaps, "record_every": 10**6}
    trips = mc.temper(still, 40_000, seed=6, **options).round_trips
    # Trips are more regular than a Poisson process, whose error this is.
    assert abs(trips - exact * 40_000) < 3 * np.sqrt(exact * 40_000)


def uncompiled_rect_is_boltzmann():
    """The loop runs as plain Python here, so that a test can put a broken step in it."""
    problem = rect_problem()
    plain = dataclasses.replace(problem, propose=lambda *args: problem.propose(*args))
    run = mc.temper(plain, 10_000, temperatures=[2, 8], swap_every=1, seed=7)
    return is_boltzmann(run.energies[0], RECT_LENGTHS, 2) and is_boltzmann(
        run.energies[1], RECT_LENGTHS, 8
    )


def inverted_temperature(state, temperature, *rest):
    return step.metropolis_step(state, 1 / temperature, *rest)


def half_again_too_hot(state, temperature, *rest):
    return step.metropolis_step(state, 1.5 * temperature, *rest)


def retry_until_accepted(*args):
    while not (outcome := step.metropolis_step(*args))[0]:
        pass
    return outcome


def flipped_swap(cold, replica_at, energies, *rest):
    return step.swap_step(cold, replica_at, -np.array(energies), *rest)


def always_swap(cold, replica_at, energies, *rest):
    return step.swap_step(cold, replica_at, 0 * np.array(energies), *rest)


def test_the_uncompiled_loop_passes():
    assert uncompiled_rect_is_boltzmann()


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("metropolis_step", inverted_temperature),
        ("metropolis_step", half_again_too_hot),
        ("metropolis_step", retry_until_accepted),
        ("swap_step", flipped_swap),
        ("swap_step", always_swap),
    ],
)
def test_a_broken_kernel_is_caught(name, broken, monkeypatch):
    monkeypatch.setattr(loop, name, broken)
    assert not uncompiled_rect_is_boltzmann()
