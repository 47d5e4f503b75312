"""Random sequences of run, stop, save, load and resume over a few paths."""

import os
import tempfile
import warnings
from pathlib import Path

import numpy as np

import mcsupport as mc

OPERATIONS, STEPS = 14, 300
BRIEFLY = 1e-9  # seconds: the run makes a few steps, and stops


def shared_list(x):
    both = [x]
    return {"a": both, "b": both}


def nudge_shared(state, rng):
    state["a"][0] += rng.normal()
    return state


#: A state that holds x, the x in a state, and a move.
STATES = [
    (float, float, lambda x, rng: x + rng.normal()),
    (lambda x: np.array([x, np.inf]), lambda s: s[0], lambda s, rng: s + rng.normal()),
    (lambda x: (x, -np.inf, b"\0"), lambda s: s[0], lambda s, rng: (s[0] + rng.normal(), *s[1:])),
    (lambda x: 10**5000 + int(x), lambda s: s - 10**5000, lambda s, rng: s + int(rng.normal(0, 2))),
    (lambda x: b"%r" % x, float, lambda s, rng: b"%r" % (float(s) + rng.normal())),
    (shared_list, lambda s: s["b"][0], nudge_shared),
]
SAMPLERS = [
    lambda problem, **options: mc.metropolis(problem, 1, STEPS, **options),
    lambda problem, **options: mc.anneal(problem, STEPS, **options),
    lambda problem, **options: mc.temper(problem, STEPS, temperatures=[1, 2], **options),
]


def faults(seed):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*held an unfinished run")
        return list(_play(np.random.default_rng(seed), Path(folder)))


def _name(run):
    """The runs share a seed, and are told apart by where they began."""
    return int(run.energies[0, 0])


def _play(rng, folder):
    def pick(options):
        return options[rng.integers(len(options))]

    make, read, move = pick(STATES)
    problem = mc.Problem(start=make(0.0), energy=lambda state: abs(read(state)), move=move)
    runs, unbroken, owed = [], {}, {}  # owed: how far each unfinished run has got on the disk
    for turn in range(1, OPERATIONS + 1):
        path, seconds = folder / f"{pick('aab')}.npz", pick([BRIEFLY, BRIEFLY, None])
        operation = pick(["run", "resume", "resume", "save", "load"]) if runs else "run"
        if operation == "run":
            sampler, options = pick(SAMPLERS), {"seed": 1, "start": make(float(turn))}
            run = sampler(problem, seconds=seconds, save=path, **options)
            unbroken[turn] = sampler(problem, **options)
        elif operation == "resume":
            run = mc.resume(pick(runs), seconds=seconds, save=path)
        elif operation == "save":
            (run := pick(runs)).save(path)
        else:
            run = mc.load(pick(sorted(folder.glob("*.npz"))), problem)
        runs.append(run)
        if operation != "load":
            if not path.exists() or mc.load(path).proposals != run.proposals:
                yield f"{operation} did not write its run"
                return
            owed[_name(run)] = max(run.proposals, owed.get(_name(run), 0)) if run.stopped else 0
        stored = [mc.load(file) for file in folder.glob("*.npz")]
        for name, proposals in owed.items():
            if (
                max((each.proposals for each in stored if _name(each) == name), default=0)
                < proposals
            ):
                yield f"{operation} lost unfinished work"
                return
    for name in sorted(os.listdir(folder)):
        run = mc.resume(mc.load(folder / name, problem), save=os.devnull)
        if not np.array_equal(run.energies, unbroken[_name(run)].energies):
            yield "a resumed run is not the unbroken one"
