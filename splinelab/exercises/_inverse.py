"""Chapter 14."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import convolution_matrix

from ..inputs import Array
from ._cases import Case, count, exercise, positive, signed


@exercise
def tikhonov_by_svd(rng: Generator) -> Case:
    size = count(rng, 3, 4)
    U, V = (np.linalg.qr(rng.standard_normal((size, size)))[0] for _ in range(2))
    s, y, lam = np.sort(positive(rng, size))[::-1], signed(rng, size), positive(rng)
    A = U * s @ V.T
    slips = {
        "That is the filtered data. The inverse also divides by s.": V @ (s**2 / (s**2 + lam) * (U.T @ y)),
        "Our penalty is λ‖x‖², so λ is not squared.": V @ (s / (s**2 + lam**2) * (U.T @ y)),
        "The vectors v are the columns of V, so V needs no transpose.": V.T @ (s / (s**2 + lam) * (U.T @ y)),
    }
    hint = "Take the components of y with U.T, scale each by s/(s² + λ), and put them together with V."
    return Case((U, s, V, y, lam), np.linalg.solve(A.T @ A + lam * np.eye(size), A.T @ y), hint, slips)


@exercise
def blur_adjoint(rng: Generator) -> Case:
    kernel, y = signed(rng, count(rng, 2, 3)), signed(rng, count(rng, 4, 6))
    A = convolution_matrix(kernel, len(y) + len(kernel) - 1, "valid")
    slips = {"That is right only for a symmetric kernel: the adjoint reverses it.": np.convolve(y, kernel)}
    hint = "Write out A for a kernel of two entries, and read its columns. The result is as long as x."
    return Case((y, kernel), A.T @ y, hint, slips)


def _small_problem(rng: Generator) -> tuple[Array, Array]:
    """A and L."""
    size = count(rng, 3, 4)
    return signed(rng, count(rng, 2, 4), size) / 4, np.diff(np.eye(size), axis=0)


@exercise
def largest_step(rng: Generator) -> Case:
    (A, L), sigma = _small_problem(rng), positive(rng)
    a, b = (np.linalg.eigvalsh(matrix.T @ matrix)[-1] for matrix in (A, L))
    slips = {
        "np.linalg.norm(A) adds up all the squares. For the largest singular value, pass 2 as well.": (
            1 / (np.sum(A**2) + sigma * np.sum(L**2))
        ),
        "Both norms are squared.": 1 / (np.sqrt(a) + sigma * np.sqrt(b)),
    }
    return Case((A, L, sigma), 1 / (a + sigma * b), "Make 1/τ equal to ‖A‖² + σ‖L‖².", slips)


@exercise
def primal_dual_step(rng: Generator) -> Case:
    A, L = _small_problem(rng)
    x, q, p, y = (signed(rng, size) for size in (A.shape[1], len(A), len(L), len(A)))
    lam, tau, sigma = positive(rng), positive(rng) / 10, positive(rng)
    new = x - tau * np.vstack([A, L]).T @ np.concatenate([q, p])

    def duals(ahead: Array, limit: float) -> tuple[Array, Array]:
        return (q + A @ ahead - y) / 1.5, np.clip(p + sigma * L @ ahead, -limit, limit)

    slips = {
        "q and p look ahead, to twice the new x minus the old one.": (new, *duals(new, lam)),
        "Clip p, so that it stays between −λ and λ.": (new, *duals(2 * new - x, np.inf)),
    }
    hint = "Move x first, with the old q and p. Return the new x, not the point ahead."
    return Case((x, q, p, A, L, y, lam, tau, sigma), (new, *duals(2 * new - x, lam)), hint, slips)
