"""A hint is right or is not given. Each mistake here is one edit to a right answer."""

import math
import re

import numpy as np
import pytest

from mcsupport.course import check
from tests.course.test_self_checks import seeded  # noqa: F401

CHAIN = """
def answer(energy, move, state, T, steps, rng):
    samples, once = [], rng.random()
    for _ in range(steps):
        trial = move(state, rng)
        change = energy(trial) - energy(state)
        if change <= 0 or rng.random() < exp(-change / T):
            state = trial
        samples.append(state)
    return samples
"""
SWAP = """
def answer(states, energy, T, cold, rng):
    hot = cold + 1
    gap = energy(states[hot]) - energy(states[cold])
    if rng.random() < exp(-(1 / T[cold] - 1 / T[hot]) * gap):
        states[cold], states[hot] = states[hot], states[cold]
    return None
"""
APPEND, BETAS = "        samples.append(state)", "(1 / T[cold] - 1 / T[hot])"
TRADE = "states[cold], states[hot] = states[hot], states[cold]"
ONLY_FACTS = "At T =|Between T ="

#: What is there, what a student writes, and how the verdict begins.
CHAIN_MISTAKES = [
    (APPEND, APPEND[4:], "10,000 steps gave one sample. Append inside the loop"),
    (APPEND, "        samples = [state]", "10,000 steps gave one sample"),
    (APPEND, "        pass", "10,000 steps gave 0 samples"),
    (APPEND, "    " + APPEND, "No state is ever repeated"),
    (APPEND, "        else: samples.append(state)", r"10,000 steps gave [\d,]+ samples"),
    (APPEND, f"    {APPEND}\n{APPEND}", r"10,000 steps gave [\d,]+ samples"),
    (APPEND, APPEND + "; break", "10,000 steps called move only once"),
    ("append(state)", "append(trial)", "Those are the trials"),
    ("append(state)", "append(energy(state))", "Those are energies"),
    ("append(state)", "append(change)", "Your list holds"),
    ("append(state)", "append(_)", "Your list holds 3"),
    ("append(state)", "append(state == trial)", "Your list is not the path"),
    ("append(state)", "append([state, trial])", "Return one list"),
    ("return samples", "return state", "Your function returned a single number"),
    ("return samples", "return np.mean(samples)", "Your function returned a single number"),
    ("return samples", "return samples[::10]", "10,000 steps gave 1,000 samples"),
    ("return samples", "return np.unique(samples)", "10,000 steps gave 3 samples"),
    ("return samples", "return sorted(samples)", "Your list is not the path"),
    ("return samples", "return samples, state", "Your function should return numbers"),
    ("return samples", "pass", "Your function returned nothing"),
    ("    return samples", "        return samples", "10,000 steps called move only once"),
    ("    return samples", "        return state", "10,000 steps called move only once"),
    ("range(steps)", "range(100)", "10,000 steps called move 100 times"),
    ("move(state, rng)", "move(state)", "Your function raised TypeError"),
    ("move(state, rng)", "move(rng, state)", "move takes a state"),
    ("move(state, rng)", "rng.integers(3)", "10,000 steps called move 0 times"),
    ("move(state, rng)", "state + move(state, rng)", "energy takes a state"),
    ("move(state, rng)", "move(0, rng)", "Your list is not the path"),
    ("state = trial", "state = move(state, rng)", r"10,000 steps called move [\d,]+ times"),
    ("state = trial", "state = energy(trial)", "move takes a state"),
    ("state = trial", "trial = state", ONLY_FACTS),
    ("energy(trial) - energy(state)", "energy(trial - state)", "energy takes a state"),
    ("energy(trial) - energy(state)", "trial - state", ONLY_FACTS),
    ("energy(trial) - energy(state)", "abs(energy(trial) - energy(state))", ONLY_FACTS),
    ("energy(trial) - energy(state)", "energy(trial) / energy(state)", ONLY_FACTS),
    ("change <= 0", "change >= 0", "Every move is accepted"),
    ("rng.random() <", "rng.integers(0, 1) <", "Every move is accepted. .* from 0 to 1"),
    ("rng.random() <", "once <", f"{ONLY_FACTS}|(Every move is|It never climbs).* fresh"),
    ("rng.random() <", "rng.normal() <", ONLY_FACTS),
    ("exp(-change / T)", "exp(-change) / T", ONLY_FACTS),
    ("exp(-change / T)", "exp(-change / 2)", ONLY_FACTS),
    ("exp(-change / T)", "2 ** (-change / T)", ONLY_FACTS),
    ("exp(-change / T)", "exp(-T / change)", ONLY_FACTS),
    ("exp(-change / T)", "-change / T", r"It never climbs.* exp\("),
]
SWAP_MISTAKES = [
    (TRADE, "states = states[::-1]", "No swap is ever made"),
    (TRADE, "return True", "No swap is ever made"),
    (TRADE, "return [states[hot], states[cold]]", "No swap is ever made"),
    (TRADE, "states[cold] = states[hot]; states[hot] = states[cold]", "Two rungs now hold"),
    (TRADE, "states[0], states[1] = states[1], states[0]", "Only the states on"),
    (TRADE, "states.reverse()", "Only the states on"),
    (TRADE, "states.pop(hot)", "The list had 3 states, and now has 2"),
    (TRADE, "states.insert(cold, states[hot])", "The list had 3 states, and now has 4"),
    (TRADE, "states[cold], states[hot] = hot, cold", "The list now holds"),
    (TRADE, "states[cold] = states[hot], states[cold]", "The list now holds"),
    (TRADE, "T[cold], T[hot] = T[hot], T[cold]", "Leave the temperatures"),
    (TRADE, TRADE + "; T[cold], T[hot] = T[hot], T[cold]", "Leave the temperatures"),
    ("cold + 1", "cold - 1", "Only the states on"),
    ("energy(states[hot])", "energy(hot)", "energy takes a state"),
    ("energy(states[hot])", "energy(states)", "energy takes a state"),
    ("energy(states[hot])", "energy[hot]", "Your function raised TypeError"),
    ("* gap", "* abs(gap)", ONLY_FACTS),
    ("* gap", "/ gap", ONLY_FACTS),
    ("rng.random() <", "rng.random() >", ONLY_FACTS),
    ("rng.random() <", "gap < 0 and rng.random() <", ONLY_FACTS),
    ("< exp", "< ", ONLY_FACTS),
    (BETAS, "1", ONLY_FACTS),
    (BETAS, "T[cold]", ONLY_FACTS),
    (BETAS, "T[hot]", ONLY_FACTS),
    (BETAS, "1 / T[cold]", ONLY_FACTS),
    (BETAS, "T[hot] / T[cold]", ONLY_FACTS),
    (BETAS, "(1 / T[0] - 1 / T[1])", ONLY_FACTS),
    (BETAS, "(1 / T[cold] + 1 / T[hot])", ONLY_FACTS),
]


def answer(source):
    scope = {"exp": math.exp, "np": np}
    exec(source, scope)
    return scope["answer"]


@pytest.mark.parametrize(
    ("examine", "right", "old", "new", "start"),
    [
        pytest.param(examine, right, *mistake, id=mistake[1].strip())
        for examine, right, mistakes in [
            (check.metropolis, CHAIN, CHAIN_MISTAKES),
            (check.swap, SWAP, SWAP_MISTAKES),
        ]
        for mistake in mistakes
    ],
)
def test_a_mistake_gets_its_own_hint_or_none(examine, right, old, new, start):
    assert right.count(old) == 1
    assert re.match(rf"Not yet\. ({start})", examine(answer(right.replace(old, new))).message)


@pytest.mark.parametrize("result", ["None", "states", "True", "[cold, hot]", "T", "tuple(states)"])
def test_a_right_swap_may_return_anything(result):
    assert check.swap(answer(SWAP.replace("None", result)))


@pytest.mark.parametrize("result", ["samples", "np.array(samples, float)", "tuple(samples)"])
def test_a_right_chain_may_return_any_sequence(result):
    assert check.metropolis(answer(CHAIN.replace("return samples", f"return {result}")))
