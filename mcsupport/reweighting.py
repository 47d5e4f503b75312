"""Multiple-histogram reweighting: averages and log Z between the rungs. Chapter 14 derives it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mcsupport import arguments
from mcsupport.arguments import Floats
from mcsupport.diagnostics import SHORTEST_SERIES, burn_in, effective_sizes
from mcsupport.kernel.run import Run

BLOCKS = 32  # stretches of the run, which the jackknife leaves out in turn
MOST_BINS, BINS_PER_RUNG = 8192, 256
WIDEST_BIN = 0.02  # as a share of its height above the lowest energy
FEWEST_SHARED = 10  # independent samples, that either of two neighboring rungs might have drawn


class Measurement(NamedTuple):
    """A value and its standard error. They are arrays if the temperature or the quantity is one."""

    value: Any
    error: Any

    def __format__(self, spec: str) -> str:
        if np.ndim(self.value):
            return repr(self)
        return f"{self.value:{spec or '.6g'}} ± {self.error:{spec or '.2g'}}"

    def __str__(self) -> str:
        return format(self)


def reweight(run: Run) -> Reweighting:
    """Combine the records of all rungs, to give results at any temperature within the ladder.

    The first tenth of the records is dropped as burn-in.

    Raises
    ------
    TypeError, ValueError
        If ``run`` is not a run, its records are not Boltzmann samples, or it has too few of them.
    """
    if not isinstance(run, Run):
        raise TypeError(f"run must be what temper returned, not {run!r}")
    if run.optimization_only or not (run.temperatures > 0).all():
        raise ValueError(
            "the run's records are not Boltzmann samples: reweight needs a run of temper or"
            " metropolis at fixed temperatures above zero, with a move that is fit for sampling"
        )
    if run.energies.shape[1] < 2 * BLOCKS:
        raise ValueError(f"the run is too short: reweight needs {2 * BLOCKS} records or more")
    return Reweighting(run)


class Reweighting:
    """Results anywhere within a ladder. Each method takes a temperature, or an array of them.

    Errors come from a jackknife that leaves out the same stretch of time on all rungs, so they
    allow for autocorrelation, and for the correlation that swaps make between rungs. A method
    raises ValueError for a temperature outside the ladder, for one that depends on two rungs whose
    energies hardly overlap, and if the run spans fewer than 50 autocorrelation times there.
    """

    def __init__(self, run: Run) -> None:
        records = run.energies.shape[1]
        kept = (records - burn_in(records)) // BLOCKS * BLOCKS
        self.temperatures = run.temperatures
        self._series = {
            name: values[:, -kept:]
            for name, values in {"energy": run.energies, **run.observed}.items()
        }
        self._effective: dict[str, Floats] = {}
        self._lowest = self._series["energy"].min()
        self._energies = energies = self._series["energy"] - self._lowest

        bins = _bin_edges(energies, self.temperatures[0]).searchsorted(energies)
        bins = (np.bincount(bins.ravel()) > 0).cumsum()[bins] - 1  # without the empty ones
        self._cells = (bins * BLOCKS + np.arange(kept) // (kept // BLOCKS)).ravel()
        self._counts = self._sums(np.ones_like(energies))
        self._levels = self._sums(energies)[0] / self._counts[0]  # each bin's mean energy

        # Neighboring rungs are about equally likely to have drawn the median of their energies.
        medians = np.median(np.hstack([energies[:-1], energies[1:]]), axis=1)
        betas = 1 / self.temperatures
        guess = np.cumsum([0, *(-np.diff(betas) * medians)])
        self._log_mixture, self._shared = _solve(self._counts, self._levels, betas, guess)

    def mean(self, name: str, temperature: ArrayLike) -> Measurement:
        """The average of ``"energy"``, or of a quantity that the run observed.

        That of an array has the array's shape, after the shape of the temperature.
        """
        series = self._series[arguments.choice("name", name, self._series)]
        if not np.isfinite(series).all():
            raise ValueError(f"{name!r} has no mean: some of its records are NaN or infinite")
        unseen = self._unseen(1) if name == "energy" else 0
        estimates = (  # one number at a time, since the sums of each may take megabytes
            partial(self._average, self._sums(number)) for number in _numbers_in(series)
        )
        means = [self._measure(name, temperature, each, lambda T: unseen * T) for each in estimates]
        if series.ndim == 2:
            return means[0]
        shape = np.shape(temperature) + series.shape[2:]
        return Measurement(*np.moveaxis(np.array(means), 0, -1).reshape(2, *shape))

    def heat_capacity(self, temperature: ArrayLike) -> Measurement:
        """The variance of the energy over T squared: that of the whole system, not per particle."""
        sums, squares = self._sums(self._energies), self._sums(self._energies**2)

        def capacity(T: float) -> Floats:
            return (self._average(squares, T) - self._average(sums, T) ** 2) / T / T

        return self._measure("energy", temperature, capacity, lambda T: self._unseen(2))

    def log_z(self, temperature: ArrayLike) -> Measurement:
        """The logarithm of the partition function, less that at the hottest rung."""

        def log_z(T: float) -> Floats:
            weights, log_scale = self._weights(T)
            total: Floats = np.log((weights * self._counts).sum(axis=1))
            return total + log_scale - float(self._lowest) / T

        top, unseen = self.temperatures[-1], self._unseen(0)
        hottest = log_z(top)
        return self._measure(
            "energy", temperature, lambda T: log_z(T) - hottest, lambda T: unseen * (1 - T / top),
            to_the_top=True,
        )  # fmt: skip

    def __repr__(self) -> str:
        cold, hot = self.temperatures[[0, -1]]
        return f"reweighting of {', '.join(map(repr, self._series))}, T = {cold:.3g} to {hot:.3g}"

    def _unseen(self, power: int) -> float:
        """What states that were too rare to be seen may add to the mean of (E / T) ** power.

        Among N records, a state with the chance 1 / N is easily missed. Its E / T is about ln N.
        """
        records = self._energies.shape[1]
        return float(np.log(records) ** power / records)

    def _sums(self, series: Floats) -> Floats:
        """[1 + block, bin] The sum in each bin: over the whole run, then without each block."""
        size = (self._cells.max() // BLOCKS + 1) * BLOCKS
        blocks = np.bincount(self._cells, series.ravel(), size).reshape(-1, BLOCKS).T
        return np.vstack([blocks.sum(axis=0), blocks.sum(axis=0) - blocks])

    def _weights(self, temperature: float) -> tuple[Floats, float]:
        """[1 + block, bin] The weight of one sample, less a factor whose logarithm comes second."""
        logs = -self._levels / temperature - self._log_mixture
        return np.exp(logs - logs.max()), logs.max()

    def _average(self, sums: Floats, temperature: float) -> Floats:
        weights, _ = self._weights(temperature)
        averages: Floats = (weights * sums).sum(axis=1) / (weights * self._counts).sum(axis=1)
        return averages

    def _measure(
        self, name: str, temperature: ArrayLike, estimate: Callable[[float], Floats],
        least_error: Callable[[Floats], Any], to_the_top: bool = False,
    ) -> Measurement:  # fmt: skip
        wanted = arguments.numbers("temperature", np.ravel(temperature))
        for each in wanted:
            self._require_cover(name, each, to_the_top)
        estimates = np.array([estimate(each) for each in wanted])
        shifts = estimates[:, 1:] - estimates[:, 1:].mean(axis=1, keepdims=True)
        # In a short run, neighboring stretches are still correlated, which adds to the variance.
        neighbors = (shifts[:, 1:] * shifts[:, :-1]).sum(axis=1).clip(0)
        variances = ((shifts**2).sum(axis=1) + 2 * neighbors) * (BLOCKS - 1) / BLOCKS
        parts = estimates[:, 0], np.maximum(np.sqrt(variances), least_error(wanted))
        shape = np.shape(temperature)
        return Measurement(*(part.reshape(shape) if shape else part.item() for part in parts))

    def _require_cover(self, name: str, temperature: float, to_the_top: bool) -> None:
        ladder, rounding = self.temperatures, 1 + 1e-9
        if not ladder[0] / rounding <= temperature <= ladder[-1] * rounding:
            raise ValueError(
                f"the samples don't cover T = {temperature:g}: it is outside the ladder, which runs"
                f" from {ladder[0]:g} to {ladder[-1]:g}"
            )
        below = int(ladder.searchsorted(temperature * rounding, "right")) - 1
        above = len(ladder) - 1 if to_the_top else int(ladder.searchsorted(temperature / rounding))
        records = self._energies.shape[1]
        for each in {"energy", name} - self._effective.keys():
            sizes = np.array([effective_sizes(one) for one in _numbers_in(self._series[each])])
            self._effective[each] = sizes.min(axis=0).clip(max=records)
        sizes = np.minimum(self._effective["energy"], self._effective[name])
        for rung in range(min(below, above), above + 1):
            if sizes[rung] < SHORTEST_SERIES:
                raise ValueError(
                    f"the run is too short: at T = {ladder[rung]:.3g} its records are worth fewer"
                    f" than {SHORTEST_SERIES} independent samples. Run longer"
                )
        for rung in range(below, above):
            if (
                self._shared[rung] * self._effective["energy"][rung : rung + 2].min()
                < FEWEST_SHARED
            ):
                raise ValueError(
                    f"the samples don't cover the gap from T = {ladder[rung]:.3g} to"
                    f" {ladder[rung + 1]:.3g}: those rungs' energies hardly overlap. Add rungs"
                    " there, or run longer"
                )


def _numbers_in(series: Floats) -> Floats:
    """[number, rung, record] Each number of an observed array, as a series of its own."""
    return np.moveaxis(series.reshape(*series.shape[:2], -1), 2, 0)


def _bin_edges(energies: Floats, coldest: float) -> Floats:
    """Bins within which a sample's weight hardly varies. ``energies`` count from the lowest.

    Each rung's range is cut finely. But a hot rung's range may be millions of times what matters
    just above its colder neighbor, so no bin is wider than a small share of its own energy either.
    """
    cuts = min(BINS_PER_RUNG, MOST_BINS // len(energies))
    even = np.linspace(energies.min(axis=1), energies.max(axis=1), cuts)
    logs = np.arange(np.log(coldest), np.log(max(energies.max(), coldest)), WIDEST_BIN)
    return np.union1d(even, np.exp(logs))


def _solve(counts: Floats, levels: Floats, betas: Floats, log_z: Floats) -> tuple[Floats, Floats]:
    """Newton's method, for the log Z at which each rung is credited with its own number of samples.

    Returns the logarithm of the sum over the rungs of exp(-E / T) / Z, as [1 + block, bin]; and for
    each pair of rungs the share of a rung's samples that might have come from the other side.
    """
    counts = counts / counts.sum(axis=1, keepdims=True) * len(betas)
    for _ in range(200):
        logs = -np.outer(levels, betas) - log_z  # [bin, rung]
        terms = np.exp(logs - logs.max(axis=1, keepdims=True))
        credit = terms / terms.sum(axis=1, keepdims=True)
        credited = counts @ credit  # [1 + block, rung]
        hessian = np.diag(credited[0]) - (credit.T * counts[0]) @ credit
        # Only differences in log Z are determined, and across a gap not even those.
        # A small diagonal keeps the equations solvable.
        steps = np.linalg.solve(hessian + 1e-8 * np.eye(len(betas)), (credited - 1).T)
        if np.abs(credited[0] - 1).max() < 1e-9:
            break
        log_z = log_z + steps[:, 0] / max(1, np.abs(np.diff(steps[:, 0])).max(initial=0))
    # Leaving out a block changes log Z so little that one more step is enough.
    log_mixture = logs.max(axis=1) + np.log(terms @ np.exp(-steps.clip(-30, 30))).T
    colder = credit.cumsum(axis=1)[:, :-1]
    return log_mixture, 4 * counts[0] @ (colder * (1 - colder))
