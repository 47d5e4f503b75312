"""In (a), the data are Gaussian with a mean of zero, as in equation 15.3. Their covariance is
the noise's, plus the sum over the powers k of the products of x[i] ** k and x[j] ** k.

In (c), give one point for the direction and the size: the Bayes factor falls by a factor of about
100, since the slopes that fit the data now hold a hundredth as much of the prior. Give one for the
contrast: the posterior is normalized, so a prior that is nearly flat where the likelihood is large
cancels out of it, while the evidence is that very normalization.
"""

from typing import Any

import numpy as np

SOLUTION = "polynomial_evidence"


def polynomial_evidence(x: Any, y: Any, noise: float, degree: int) -> Any:
    powers = np.vander(x, degree + 1)
    covariance = powers @ powers.T + noise**2 * np.eye(len(x))
    _, log_determinant = np.linalg.slogdet(2 * np.pi * covariance)
    return -(y @ np.linalg.solve(covariance, y) + log_determinant) / 2


def reference(own_x: Any, own_y: Any) -> Any:
    line, constant = (polynomial_evidence(own_x, own_y, 0.2, degree) for degree in (1, 0))
    return np.exp(line - constant)


def cases() -> dict[str, list[Any]]:
    x, y = np.random.default_rng(15).normal(size=(2, 30))
    return {
        "a constant, and a single measurement": [(x[:1], y[:1], 1.0, 0)],
        "a straight line, and a few measurements": [(x[:6], y[:6], 0.5, 1)],
        "a cubic, and data so unlikely that Z itself underflows": [(x, y + x**2, 0.1, 3)],
    }
