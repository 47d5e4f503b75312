"""A mixture of Gaussians that is fitted to samples, and a move that leaves it unchanged.

A chain magnifies the last bits of the fit until it takes another course. So that a seed gives one
run whatever vector instructions the processor has, the fit avoids ``@`` and ``numpy.linalg``, whose
rounding depends on them.
"""

import math

import numpy as np

from mcsupport.arguments import Floats, Ints
from mcsupport.jit import jitable

MOST_COMPONENTS, SAMPLES_EACH = 12, 20  # the second for each parameter
ROUNDS = 5  # of expectation and maximization


def _spread_out(points: Floats, count: int) -> Ints:
    """Each point is the farthest from those before it, so that even a rare mode gets one."""
    scaled, chosen = points / (points.std(axis=0) + 1e-100), [0]
    distances = np.full(len(points), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, ((scaled - scaled[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(int(distances.argmax()))
    return np.array(chosen)


def fitted(points: Floats, box: Floats) -> tuple[Floats, ...]:
    """The weights, means, roots of the covariances, their inverses, and the peaks' log heights."""
    length, count = points.shape
    center, scales, eye = points.mean(axis=0), points.std(axis=0), np.eye(count)
    scales = scales + 1e-16 * (box[1] - box[0])
    # The fit is made in coordinates in which the samples as a whole are round.
    standard = ((points - center) / scales).T.copy()
    whole, whitening = _cholesky(_product(standard, standard.T) / length + 1e-14 * count * eye)
    z = _product(whitening, standard)
    components = min(max(length // (SAMPLES_EACH * count), 1), MOST_COMPONENTS)
    logs = -1e3 * ((z - z.T[_spread_out(z.T, components), :, None]) ** 2).sum(axis=1)
    for _ in range(ROUNDS):
        # [component, sample]. The last bits of numpy's exp vary too, and are rounded away.
        shares = np.exp((logs - logs.max(axis=0)).clip(-30)).round(4) + 1e-13
        shares /= shares.sum(axis=0)
        sizes = shares.sum(axis=1)
        means = _product(shares, z.T) / sizes[:, None]
        offsets = z - means[:, :, None]
        covariances = _product(offsets * shares[:, None], offsets.mT) / sizes[:, None, None]
        # A component of few samples is made rounder, since they can't tell its shape.
        padding = np.trace(covariances, axis1=1, axis2=2) / (10 * sizes + 1) + 1e-10
        roots, inverses = _cholesky(covariances + padding[:, None, None] * eye)
        log_volumes = np.log(roots.diagonal(0, 1, 2)).sum(axis=1)
        squares = (_product(inverses, offsets) ** 2).sum(axis=1)
        logs = (np.log(sizes) - log_volumes)[:, None] - squares / 2
    weights = np.sqrt(sizes) / np.sqrt(sizes).sum()  # a rare mode is tried more than its share
    back = scales[:, None] * whole
    means, roots = center + _product(means, back.T), _product(back, roots)
    inverses = _product(inverses, whitening / scales)
    return weights, means, roots, inverses, np.log(weights) - log_volumes


def _product(left: Floats, right: Floats) -> Floats:
    product: Floats = np.einsum("...ij,...jk->...ik", left, right)
    return product


def _cholesky(matrices: Floats) -> tuple[Floats, Floats]:
    """The lower triangular root of each matrix, and the root's inverse."""
    count = matrices.shape[-1]
    rest, roots = matrices.copy(), np.zeros(matrices.shape)
    inverses = roots + np.eye(count)
    for k in range(count):
        roots[..., k:, k] = rest[..., k:, k] / np.sqrt(rest[..., k, k, None])
        below = roots[..., k + 1 :, k, None]
        rest[..., k + 1 :, k + 1 :] -= below * below.mT
        inverses[..., k, :] /= roots[..., k, k, None]
        inverses[..., k + 1 :, :] -= below * inverses[..., None, k, :]
    return roots, inverses


@jitable
def redraw(x: Floats, trial: Floats, mixture: tuple[Floats, ...], uniform: Floats) -> float:
    """Renew some of x's coordinates within its component, and perhaps take them to another.

    Returns the log Hastings ratio: that of the mixture's density at x to its density at the trial.
    """
    weights, means, roots, _, _ = mixture
    count = len(x)
    log_density, shares, coordinates = _decomposed(x, mixture)
    own = _pick(shares, uniform[0])
    new = own if uniform[1] < 0.25 else _pick(weights, (uniform[1] - 0.25) / 0.75)
    renewed = (2 * count) ** uniform[2] / count  # the share of the coordinates: from one to all
    for i in range(count):
        trial[i] = means[new, i]
    for k in range(count):
        z = coordinates[own, k]
        if uniform[3 + k] < renewed:  # the Box-Muller transform
            angle = 2 * math.pi * uniform[3 + k] / min(renewed, 1)
            z = math.sqrt(-2 * math.log(1 - uniform[3 + count + k])) * math.cos(angle)
        for i in range(k, count):
            trial[i] += roots[new, i, k] * z
    return log_density - _decomposed(trial, mixture)[0]


@jitable
def _decomposed(x: Floats, mixture: tuple[Floats, ...]) -> tuple[float, Floats, Floats]:
    """The log density at x, each component's share of it, and x in each one's coordinates."""
    _, means, _, inverses, log_heights = mixture
    coordinates, shares, largest = np.zeros(means.shape), log_heights.copy(), -math.inf
    for each in range(len(means)):
        for k in range(len(x)):
            for i in range(k + 1):
                coordinates[each, k] += inverses[each, k, i] * (x[i] - means[each, i])
            shares[each] -= coordinates[each, k] ** 2 / 2
        largest = max(largest, shares[each])
    total = 0.0
    for each in range(len(means)):
        shares[each] = math.exp(shares[each] - largest)
        total += shares[each]
    return largest + math.log(total), shares / total, coordinates


@jitable
def _pick(shares: Floats, uniform: float) -> int:
    index = 0
    while index < len(shares) - 1 and uniform >= shares[index]:
        uniform -= shares[index]
        index += 1
    return index
