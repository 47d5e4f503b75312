"""``import mcsupport`` loads the core, and the rest comes on first use."""

import subprocess
import sys

import mcsupport as mc

LATER = "book", "chips", "course", "figures", "inference", "real_variables", "reweighting", "tsp"


def loaded_by(code):
    program = f"import sys, mcsupport as mc; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_the_import_loads_only_the_core():
    later = {f"mcsupport.{name}" for name in LATER} | {"matplotlib", "pandas", "joblib"}
    assert not loaded_by("mc.anneal") & later


def test_tours_come_without_their_solver_until_it_is_used():
    assert "mcsupport.tsp.solver" not in loaded_by("mc.tsp.random_cities")
    assert "mcsupport.tsp.solver" in loaded_by("mc.tsp.solve")


def test_every_public_name_loads_and_is_offered_for_completion():
    assert all(getattr(mc, name) for name in mc.__all__)
    assert set(mc.__all__) <= set(dir(mc))
