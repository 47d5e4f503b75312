"""The moves of ``infer``. They draw on an archive of earlier samples, and so need no step size.

The archive has samples for each rung, and is fixed within a run. A move is one of:

- a jump in one parameter, which can reach any point, whatever the archive lacks;
- differential evolution: add the difference between two archived samples. Such differences have
  the scales and correlations of the distribution, whatever its shape;
- a draw from a mixture of Gaussians that was fitted to the archive. That goes from mode to mode;
- a draw of one parameter from the archive's histogram, while the others keep their places relative
  to the samples in its bin. That finds a needle which the mixture has missed.
"""

import math

import numpy as np

from mcsupport.arguments import Floats
from mcsupport.inference.mixture import fitted, redraw
from mcsupport.jit import cached_on_disk, jitable
from mcsupport.real_variables import jump, wrap

JUMPS, DIFFERENCES, MIXTURE = 0.05, 0.25, 0.85  # where each kind ends, among uniform numbers
WHOLE_DIFFERENCES = 0.25  # the share of them; the others go only part of the way
SCOUTS_SHARE = 0.1  # of a difference, at most: too little to reach another mode
BINS = 48  # of a histogram, with equal shares of the samples


def archived(samples: Floats, box: Floats) -> tuple[Floats, ...]:
    """``samples[rung, sample, parameter]``, each rung's histograms, and its mixture.

    A histogram is the edges of its bins, and the mean of the samples in each.
    """
    length = samples.shape[1]
    cuts = np.linspace(0, length - 1, BINS + 1).astype(int)
    means = [
        [np.add.reduceat(points[order], cuts[:-1]) for order in points.T.argsort(kind="stable")]
        for points in samples
    ] / np.diff([*cuts[:-1], length])[:, None]
    mixtures = zip(*(fitted(points, box) for points in samples), strict=True)
    parts = samples, np.sort(samples.mT)[..., cuts], means, *mixtures
    return tuple(np.array(part, order="C") for part in parts)


@cached_on_disk
def displace(
    x: Floats, trial: Floats, rung: int, uniform: Floats,
    scouts: int, box: Floats, samples: Floats, edges: Floats, bin_means: Floats,
    weights: Floats, means: Floats, roots: Floats, inverses: Floats, log_heights: Floats,
) -> float:  # fmt: skip
    """Make a trial. Returns its log Hastings ratio, without the prior.

    The first ``scouts`` chains take only short steps, so that each stays in its own mode.
    """
    kind, first, second, size = uniform[:4]
    is_scout, count, log_ratio = rung < scouts, len(x), 0.0
    rung = min(rung, len(samples) - 1)  # one rung's samples may serve many chains
    for i in range(count):
        trial[i] = x[i]
    if kind < JUMPS and not is_scout:
        jump(trial, box, first, second)
        wrap(trial, box)
    elif kind < DIFFERENCES or is_scout:
        a, b = int(first * samples.shape[1]), int(second * samples.shape[1])
        if is_scout:
            share = SCOUTS_SHARE * 30**-size
        elif uniform[4] < WHOLE_DIFFERENCES:
            share = 1.0
        else:
            share = 2.38 / math.sqrt(2 * count) * 30 ** -(size**2)  # best for a Gaussian, or less
        for i in range(count):
            trial[i] += share * (samples[rung, a, i] - samples[rung, b, i])
        wrap(trial, box)
    elif kind < MIXTURE:
        mixture = weights[rung], means[rung], roots[rung], inverses[rung], log_heights[rung]
        log_ratio = redraw(x, trial, mixture, uniform[1:])
    else:
        k = int(first * count)
        log_ratio = _change_bin(trial, k, edges[rung, k], bin_means[rung, k], second)
    for i in range(count):
        if not box[0, i] <= trial[i] <= box[1, i]:
            return -math.inf
    return log_ratio


@jitable
def _change_bin(trial: Floats, k: int, edges: Floats, means: Floats, uniform: float) -> float:
    """Draw parameter k from its histogram. Returns the log Hastings ratio."""
    new, old = int(uniform * BINS), 0
    while old < BINS - 1 and edges[old + 1] < trial[k]:
        old += 1
    # The bins hold equal shares, so a bin's density is the inverse of its width.
    new_width, old_width = edges[new + 1] - edges[new], edges[old + 1] - edges[old]
    if new_width == 0 or not edges[0] < trial[k] <= edges[-1]:
        return -math.inf  # there would be no way back
    for i in range(len(trial)):
        trial[i] += means[new, i] - means[old, i]
    trial[k] = edges[new] + uniform * BINS % 1 * new_width
    return math.log(new_width / old_width)
