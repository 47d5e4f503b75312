"""The cache of compiled code holds only the package's own code, and can be done without."""

import functools
import os
import shutil
import subprocess
import sys

import numba
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcsupport as mc
from mcsupport.engine.statistics import BIN_MIDDLES
from mcsupport.kernel.loop import bin_of
from tests.notebooks import ROOT

compiled_bin_of = numba.njit(lambda size: bin_of(size))


@given(st.floats(1e-290, 1e290))
def test_a_change_falls_in_the_same_bin_compiled_or_not(size):
    assert compiled_bin_of(size) == bin_of(size) == bin_of(2 * size) - 4
    assert BIN_MIDDLES[bin_of(size)] == pytest.approx(size, rel=0.13)


@pytest.mark.slow
def test_a_function_with_a_borrowed_name_is_not_taken_for_the_built_in_one():
    problem = mc.landscapes.hyman()

    @numba.njit
    @functools.wraps(problem.propose.py_func)
    def standing_still(state, step, rng):
        return 0.0, (state[0][0], state[1][0])

    borrowed = mc.Problem(**vars(problem) | {"propose": standing_still})
    assert mc.metropolis(problem, 1, 100, seed=1).final_states != [problem.start]
    assert mc.metropolis(borrowed, 1, 100, seed=1).final_states == [problem.start]
    assert mc.metropolis(problem, 1, 100, seed=1).final_states != [problem.start]


@pytest.mark.slow
def test_an_edit_recompiles_only_what_can_reach_it(tmp_path):
    shutil.copytree(
        ROOT / "mcsupport", tmp_path / "mcsupport", ignore=shutil.ignore_patterns("*.nb?")
    )
    script = "from mcsupport.tsp.solver.lin_kernighan import *; print(descend_from.__qualname__)"

    def cached_name_after_editing(name):
        with open(tmp_path / "mcsupport" / name, "a") as source:
            source.write("# an edit\n")
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)

    names = list(map(cached_name_after_editing, ["py.typed", "figures/runs.py", "tsp/metrics.py"]))
    assert names[0] == names[1] != names[2]


@pytest.mark.parametrize("fault", ["no folder", "a full disk"])
@pytest.mark.slow
def test_it_compiles_without_a_cache(fault, tmp_path):
    script = """
import numba.core.caching as caching
def refuse(*_):
    raise OSError(28, "No space left on device")
caching.{} = refuse
import mcsupport as mc
assert mc.tsp.Cities([(0, 0), (3, 4)]).length([0, 1]) == 10
""".format("_CacheLocator.ensure_cache_path" if fault == "no folder" else "IndexDataCacheFile.save")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "call", ["solve(cities, steps=10)", "descend(cities, range(2000))", "problem(cities)"]
)
def test_ctrl_c_is_heard_while_compiling_and_the_process_ends_cleanly(call, tmp_path):
    script = f"""
import _thread, signal, numba.core.event, mcsupport as mc
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
cities = mc.tsp.random_cities(2000, seed=1)
class Press(numba.core.event.Listener):
    left = 1
    def on_start(self, _):
        self.left -= 1
        self.left or _thread.interrupt_main()
    def on_end(self, _): pass
numba.core.event.register("numba:llvm_lock", Press())
try:
    mc.tsp.{call}
except KeyboardInterrupt:
    print("heard")
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).split() == [
        b"heard"
    ]


def test_a_built_in_problem_that_is_sent_to_a_worker_still_uses_the_cached_loop():
    problem = mc.tsp.problem(mc.tsp.random_cities(10, seed=1))
    assert all(mc.repeat(lambda _: mc.jit.is_built_in(problem.propose), range(2), workers=2))
