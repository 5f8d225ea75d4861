"""Regression with a limit on the slopes v, for increasing x, by an interior-point method.

It minimises Σ w·(z − y)² + λ·Σ|Δv| with every |v| ≤ B, or with no B given, Σ w·(z − y)² + λ·max|v|. The slopes are
unknowns in their own right, tied to z by Δz = h·v, so that nothing is divided by a spacing h that may be tiny.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import lapack

from ...inputs import Array
from .mehrotra import SIDES, Step, mehrotra
from .objective import Iterate, within

LIGHTEST = 1e-10  # the system holds 1/w, so a lighter sample would drown its neighbours in rounding
MAX_STEPS = 80


def _rows(v: Array, bends: int) -> Array:
    """What the inequalities limit: the changes of slope, if they are penalised, then the slopes."""
    return np.concatenate([v[1 : bends + 1] - v[:bends], v])


def _rows_transposed(p: Array, bends: int) -> Array:
    forces = p[bends:].copy()
    forces[:bends] -= p[:bends]
    forces[1 : bends + 1] += p[:bends]
    return forces


def _factorise(h: Array, w: Array, D: Array, bends: int) -> Callable[[Array, Array], Array]:
    """A solver for dv in ΔW⁻¹Δᵀν/2 + h·dv = top, −h·ν + RᵀDR·dv = bottom. Interleaved, that is a band matrix."""
    w = w.clip(LIGHTEST * w.max())
    band = np.zeros((7, 2 * len(h)), order="F")
    band[4, ::2], band[4, 1::2] = 0.5 / w[:-1] + 0.5 / w[1:], D[bends:]
    band[2, 2::2] = band[6, :-2:2] = -0.5 / w[1:-1]
    band[3, 1::2], band[5, ::2] = h, -h
    if bends:
        band[2, 3::2] = band[6, 1:-2:2] = -D[:bends]
        band[4, 1:-2:2] += D[:bends]
        band[4, 3::2] += D[:bends]
    factor, pivots, _ = lapack.dgbtrf(band, 2, 2, overwrite_ab=True)

    def solve(top: Array, bottom: Array) -> Array:
        b = np.empty(2 * len(h))
        b[::2], b[1::2] = top, bottom
        return lapack.dgbtrs(factor, 2, 2, b, pivots, overwrite_b=True)[0][1::2]

    return solve


def _heights(h: Array, y: Array, w: Array, v: Array) -> Array:
    z = np.concatenate([[0], (h * v).cumsum()])
    return z + w @ (y - z) / w.sum()


def limited_slopes(x: Array, y: Array, w: Array, lam: float, B: float | None, tol: float) -> Iterator[Iterate]:
    """Yields z and the jump of the slope at every x, for x in [0, 1] and y of unit size."""
    h, rises = np.diff(x), np.diff(y)
    bends, v = 0 if B is None else len(h) - 1, np.zeros(len(h))
    scale = max(1.0, min(1 / lam, np.abs(rises / h).max() if B is None else B))
    caps = np.concatenate([np.full(bends, scale), np.full(len(h), scale if B is None else B)])
    gaps = np.array([caps, caps])  # caps ∓ rows, and s their multipliers
    s, bound = max(lam * scale / (1 if bends else len(h)), 1 / len(h)) / gaps, 0.0

    def direction(target: Array | float) -> Step:
        aims = target / gaps
        total, force = aims[0] + aims[1], aims[0] - aims[1]
        force[:bends] -= lean[:bends] * (total[:bends] - lam) / both[:bends]
        dv, dcaps = solve(rises - h * v, -_rows_transposed(force, bends)), np.zeros(len(caps))
        if B is None:  # all the caps are one unknown, which borders the band
            dcaps += (total.sum() - lam + lean @ dv) / (both.sum() - lean @ by_cap)
            dv = dv + dcaps * by_cap
        drows = _rows(dv, bends)
        dcaps[:bends] = (total[:bends] - lam + lean[:bends] * drows[:bends]) / both[:bends]
        dgaps = dcaps - SIDES * drows
        return dgaps, aims - ratio * dgaps - s, dv

    for count in range(1, MAX_STEPS + 1):
        ratio = s / gaps
        both, lean = ratio[0] + ratio[1], ratio[0] - ratio[1]
        D = np.concatenate([4 * ratio[0, :bends] * ratio[1, :bends] / both[:bends], both[bends:]])
        solve = _factorise(h, w, D, bends)
        by_cap = solve(0 * h, lean) if B is None else h
        length, (dgaps, ds, dv) = mehrotra(gaps, s, direction)
        closing = dgaps * s < np.minimum(ds * gaps, -0.5 * gaps * s)  # these inequalities are becoming equalities
        gaps, s, v = gaps + length * dgaps, s + length * ds, v + length * dv
        if np.vdot(gaps, s) > 1e-4 * (w @ y**2) and count < MAX_STEPS:
            continue

        residual = y - _heights(h, y, w, v)
        pull = -2 * h * (w * residual).cumsum()[:-1]  # on each slope
        if B is None:
            shrink, price = lam / max(np.abs(pull).sum(), lam), 0.0
        else:
            p = np.concatenate([(s[0] - s[1])[:bends].clip(-lam, lam), 0 * h])
            shrink, price = 1.0, B * np.abs(pull - _rows_transposed(p, bends)).sum()
        bound = max(bound, float(shrink * (w * residual) @ (2 * y - shrink * residual) - price))
        sharp = _sharpened(h, v, closing, bends, np.abs(v).max() if B is None else B)
        z, jumps = _heights(h, y, w, sharp), np.concatenate([[0], sharp[1:] - sharp[:-1], [0]])
        value = float(w @ (z - y) ** 2 + lam * (np.abs(sharp).max() if B is None else np.abs(jumps).sum()))
        converged = within(value, bound, tol, y) and np.vdot(gaps, s) < 0.01 * tol * value
        yield Iterate(z, jumps, pull, value, bound, converged, count, "interior point")
        if converged or np.vdot(gaps, s) < 1e-15 * value:
            return


def _sharpened(h: Array, v: Array, closing: Array, bends: int, limit: float) -> Array:
    """Make slopes exactly equal, and exactly at the limit, where they are heading there."""
    at_limit = closing[:, bends:].any(axis=0)
    if bends:
        piece = np.concatenate([[0], (~closing[:, :bends].all(axis=0)).cumsum()])
        v, at_limit = (
            (np.bincount(piece, h * v) / np.bincount(piece, h))[piece],
            np.bincount(piece, at_limit)[piece] > 0,
        )
    return np.where(at_limit, limit * np.sign(v), v.clip(-limit, limit))
