"""Large samples of the generated families of tests/families, on seeds that the tests don't use."""

import mcsupport as mc
from benchmarks.timing import header, row
from tests.families import circuits, minima, partitions, reweighting, saving, tours

FIRST_SEED = 10_000
SAMPLES = {circuits: 200, partitions: 500, tours: 120, reweighting: 600, minima: 180, saving: 100}


def faults(find, seed):
    try:
        return find(seed)
    except Exception as error:
        return [f"it raises {error!r}"]


def main():
    header("family", "problems", "with a fault", "the first")
    for family, count in SAMPLES.items():
        seeds, find = range(FIRST_SEED, FIRST_SEED + count), family.faults
        found = zip(
            seeds, mc.repeat(lambda seed, find=find: faults(find, seed), seeds), strict=True
        )
        failed = [f"seed {seed}: {each[0]}" for seed, each in found if each]
        row(family.__name__.split(".")[-1], count, len(failed), "; ".join(failed[:2]))
