"""Published instances with published answers. See docs/building.md for where to get them."""

import os
from pathlib import Path

import numpy as np
import pytest

import mcsupport as mc
from mcsupport import chips

DATA = Path(os.environ.get("MCSUPPORT_PUBLIC_DATA", ""))
pytestmark = pytest.mark.skipif(not DATA.name, reason="MCSUPPORT_PUBLIC_DATA is not set")

QAPLIB = {
    "nug12": ((3, 4), 578),
    "scr12": ((3, 4), 31410),
    "nug30": ((5, 6), 6124),
    "tho30": ((3, 10), 149936),
    "ste36a": ((4, 9), 9526),
    "sko100a": ((10, 10), 152002),
}


@pytest.mark.parametrize("name", QAPLIB)
def test_published_placements_recount(name):
    netlist, grid = chips.read_qaplib(DATA / f"qaplib/{name}.dat")
    words = (DATA / f"qaplib/{name}.sln").read_text().replace(",", " ").split()
    listed = np.array(words[2:], dtype=int) - 1
    # A solution lists each site's cell, unless the grid is second or the file is inverted.
    sites = listed if name in ("scr12", "tho30") else np.argsort(listed)
    assert (grid, 2 * chips.placement(netlist, grid).energy(sites)) == QAPLIB[name]


@pytest.mark.parametrize(
    ("name", "steps", "percent"),
    [("nug12", 10**6, 0), ("nug30", 3e6, 0.3), ("ste36a", 5e6, 1), ("sko100a", 4e6, 0.3)],
)
@pytest.mark.sweep
def test_default_annealing_comes_close(name, steps, percent):
    problem = chips.placement(*chips.read_qaplib(DATA / f"qaplib/{name}.dat"))
    costs = mc.repeat(lambda seed: 2 * mc.anneal(problem, steps, seed=seed).best_energy, range(6))
    assert QAPLIB[name][1] <= np.median(costs) <= QAPLIB[name][1] * (1 + percent / 100)


def test_an_instance_that_is_no_grid_is_refused_by_name():
    with pytest.raises(ValueError, match="chr12a"):
        chips.read_qaplib(DATA / "qaplib/chr12a.dat")


def test_the_published_partition_recounts_and_the_balance_is_exact():
    problem = chips.partition(chips.read(DATA / "netlists/ibm01.hgr"), imbalance=0.02)
    assert problem.energy(np.loadtxt(DATA / "netlists/ibm01.cut201.part")) == 201
    allowed = [np.isfinite(problem.energy(np.arange(12752) < n)) for n in (6120, 6121, 6631, 6632)]
    assert allowed == [False, True, True, False]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ibm01.weight.hgr", 12752),
        ("ibm02.hgr", 19601),
        ("b12_opt.bench", 995),
        ("b14_opt.bench", 5592),
    ],
)
def test_real_netlists_are_read_and_cut_within_the_balance(name, cells):
    netlist = chips.read(DATA / "netlists" / name)
    problem = chips.partition(netlist)
    run = mc.anneal(problem, 10**6, seed=1)
    assert netlist.cells == cells
    assert 0.48 <= np.average(run.best_state, weights=netlist.cell_weights) <= 0.52
    assert (
        run.best_energy
        == chips.nets_cut(netlist, run.best_state)
        < problem.energy(problem.start) / 3
    )


@pytest.mark.parametrize("name", ["berlin52", "kroA100", "rd100"])
def test_optimum_is_no_longer_than_the_published_tour(name):
    """TSPLIB rounds each edge, so its tour is only close to optimal in exact distances."""
    coordinates = (DATA / f"tsplib/{name}.tsp").read_text().split("NODE_COORD_SECTION")[1]
    cities = mc.tsp.Cities(np.loadtxt(coordinates.splitlines(), comments="EOF")[:, 1:])
    tour = (DATA / f"tsplib/{name}.opt.tour").read_text().split("TOUR_SECTION")[1].split()
    published = cities.length(np.array(tour[: len(cities)], dtype=int) - 1)
    assert 0.999 * published < cities.length(mc.tsp.optimum(cities)) <= published * (1 + 1e-9)


def tsplib(name):
    return mc.tsp.read(DATA / f"tsplib/{name}.tsp")


def test_every_published_tour_recounts_to_its_optimum():
    optima = dict(line.split(",") for line in (DATA / "tsplib/optima.csv").read_text().split())
    files = sorted(DATA.glob("tsplib/*.opt.tour"))
    assert files
    for file in files:
        name = file.name.removesuffix(".opt.tour")
        cities = tsplib(name)
        assert cities.length(mc.tsp.read_tour(file, cities)) == int(optima[name]), name


@pytest.mark.parametrize(
    ("name", "length"), [("pcb442", 221440), ("gr666", 423710), ("att532", 309636)]
)
def test_the_formats_own_checks_of_its_distances(name, length):
    cities = tsplib(name)
    assert cities.length(range(len(cities))) == length


def test_geo_on_a_great_circle():
    cities = mc.tsp.read(DATA / "tsplib/burma14.tsp", metric="great-circle")
    assert cities.distances(0, 1) == pytest.approx(152.6, abs=0.05)


def test_geo_truncates_degrees_and_a_fixed_edge_is_refused():
    assert tsplib("gr96").distances(2, 94) == 9849
    with pytest.raises(ValueError, match="FIXED_EDGES_SECTION"):
        tsplib("linhp318")


@pytest.mark.parametrize(
    ("name", "optimum"), [("si175", 21407), ("rat783", 8806), ("ali535", 202339)]
)
@pytest.mark.slow
def test_solve_comes_close(name, optimum):
    lengths = [mc.tsp.solve(tsplib(name), seed=seed).best_energy for seed in range(3)]
    assert optimum <= np.median(lengths) <= 1.001 * optimum
