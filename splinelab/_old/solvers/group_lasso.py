"""min ‖Aa − y‖² + λΣ|a_k| for complex a and y and real A, where each block of a must add up to 0.

A complex weight is a vector in the plane. Near a weight that is not 0, |a| is linear along it and quadratic across
it, so a Newton step is a non-negative least-squares problem, and its zeros are exact.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.linalg import null_space

from ...inputs import Array
from .nnls import peaks, positive_weights, triangular
from .objective import Iterate, norm, within

MAX_STALLS = 20  # steps in a row that gain nothing


def _real(columns: Array) -> Array:
    return np.concatenate([columns.real, columns.imag])


def _newton_target(A: Array, y: Array, lam: float, a: Array, pull: Array, sums: Array) -> Array:
    """The minimiser of the local model, over the support and the columns that pull hardest. `sums` @ a must be 0."""
    support, excess = np.flatnonzero(a), np.abs(pull) / lam
    turning = support[(pull[support] * a[support].conj()).real < 0.9 * np.abs(pull * a)[support]]
    fresh = np.concatenate([peaks(excess * (a == 0), len(support) + 20), turning[excess[turning] > 1]])
    for block in map(np.flatnonzero, sums[sums @ np.abs(a) == 0]):  # a first atom needs others to cancel it
        all_round = block[np.outer(np.exp(2j * np.pi * np.arange(8) / 8), pull[block]).real.argmax(axis=1)]
        fresh = np.union1d(fresh, all_round[excess[all_round] > 1])
    index = np.concatenate([support, fresh])
    directions = np.concatenate([np.sign(a[support]), np.sign(pull[fresh])])
    work, place = np.unique(index, return_inverse=True)
    R = triangular(np.column_stack([A[:, work], y.real, y.imag]))[: len(work)]
    # The constraint becomes heavy rows. Their multiplier is already in `pull`, and enters through the target.
    length = np.linalg.norm(R[:, :-2], axis=0).max()
    heavy = max(1e3 * np.sqrt(lam * length / norm(np.abs(y))), length)
    multiplier = np.linalg.lstsq(sums[:, work].T, 2 * ((y - A @ a) @ A[:, work]) - pull[work])[0]
    columns = np.vstack([R[:, :-2], heavy * sums[:, work]])[:, place] * directions
    target = _real(np.concatenate([R[:, -2] + 1j * R[:, -1], -multiplier / (2 * heavy)]))

    turnable = np.arange(len(support))
    while True:  # the steps across are unconstrained, so eliminate them by QR
        count, stiffness = len(turnable), np.sqrt(lam / 2 / np.abs(a[support[turnable]]))
        across = np.vstack([_real(1j * columns[:, turnable]), np.diag(stiffness)])
        T = triangular(np.hstack([across, np.pad(np.column_stack([_real(columns), target]), [(0, count), (0, 0)])]))
        along = positive_weights(T[count:, count:-1], T[count:, -1], lam)
        if along[turnable].all():
            break
        turnable = turnable[along[turnable] > 0]  # a weight that vanishes has no direction to turn
    steps = along + 0j
    steps[turnable] += 1j * np.linalg.solve(T[:count, :count], T[:count, -1] - T[:count, count:-1] @ along)
    result = np.zeros_like(a)
    np.add.at(result, index, directions * steps)
    return result


def group_lasso(A: Array, y: Array, lam: float, blocks: int, tol: float) -> Iterator[Iterate]:
    """The columns of A form `blocks` equal blocks, and are scaled so that λ = 1 is large enough for NNLS to see.

    A smaller λ is reached from there in one step: so near interpolation the knots no longer change, and the part
    of the residual that they can reach shrinks in proportion to λ.
    """
    sums = np.kron(np.eye(blocks), np.ones(A.shape[1] // blocks))
    if lam < 1 and len(A) >= A.shape[1]:  # the least-squares fit may well be close enough already
        a = np.linalg.lstsq(A, y)[0]
        state = next(_newton(A, y, lam, sums, tol, a * (np.abs(a) > 1e-9 * np.abs(a).max())))
        if state.converged:
            yield state
            return
    for state in _newton(A, y, max(lam, 1), sums, tol, np.zeros(A.shape[1], complex)):
        yield replace(state, converged=state.converged and lam >= 1)
    if lam < 1:
        a = state.c.copy()
        lengths = np.linalg.norm(A[:, a != 0], axis=0)
        moves = null_space(sums[:, a != 0] / lengths) / lengths[:, None]  # these keep each block's sum
        a[a != 0] += (1 - lam) * moves @ np.linalg.lstsq(A[:, a != 0] @ moves, y - A @ a)[0]
        for last in _newton(A, y, lam, sums, tol, a):
            yield replace(last, iteration=state.iteration + last.iteration)


def _newton(A: Array, y: Array, lam: float, sums: Array, tol: float, a: Array) -> Iterator[Iterate]:
    blocks = len(sums)

    def balanced(a: Array) -> Array:
        a = a * (np.abs(a) * lengths > 1e-11 * norm(np.abs(y)))
        shares = np.abs(a) / ((sums @ np.abs(a)) @ sums + 1e-300)
        return a - shares * ((sums @ a) @ sums)

    def cost(a: Array) -> float:
        return float(np.sum(np.abs(A[:, a != 0] @ a[a != 0] - y) ** 2) + lam * np.abs(a).sum())

    lengths = np.linalg.norm(A, axis=0)
    bound = 0.0
    previous = cost(a)
    stalls = 0
    for count in range(1, 200):
        residual = y - A[:, a != 0] @ a[a != 0]
        pull, value = 2 * (residual.real @ A + 1j * (residual.imag @ A)), cost(a)
        for block, weights in zip(pull.reshape(blocks, -1), a.reshape(blocks, -1)):  # subtract the multiplier
            sizes = np.abs(weights)
            block -= sizes @ (block - lam * np.sign(weights)) / sizes.sum() if sizes.any() else enclosing_centre(block)
        uncorrected = pull
        stalls = stalls + 1 if a.any() and previous - value < 1e-9 * value else 0
        if stalls:  # rounding in the residual is now all that spoils the bound
            moves = np.vstack([2 * A, lengths.max() * sums])  # of the pull, by the residual and by the multipliers
            fix = np.linalg.lstsq(moves[:, a != 0].T, (lam * np.sign(a) - pull)[a != 0])[0]
            residual, pull = residual + fix[: len(A)], pull + fix @ moves
        shrink, previous = lam / max(np.abs(pull).max(), lam), value
        bound = max(bound, float(shrink * np.vdot(residual, 2 * y - shrink * residual).real))
        converged = within(value, bound, tol, np.abs(y))
        yield Iterate(a, a, pull, value, bound, converged, count, "Newton")
        if converged or stalls > MAX_STALLS:
            return
        target = balanced(_newton_target(A, y, lam, a, uncorrected, sums))
        for length in 0.5 ** np.arange(25):
            if cost(trial := target if length == 1 else a + length * (target - a)) <= value * (1 + 1e-14):
                break
        a = trial


def enclosing_centre(points: Array) -> complex:
    """The centre of the smallest circle around complex points."""
    rim, centre = points[[0]], points[0]
    for _ in range(50):
        distances = np.abs(points - centre)
        if distances.max() <= np.abs(rim - centre).max() * (1 + 1e-12):
            break
        # The new circle passes through the farthest point, and one or two of the old rim's.
        far = points[distances.argmax()]
        p, q = (rim[k] - far for k in np.triu_indices(len(rim), 1))
        through_three = (np.abs(p) ** 2 * q - np.abs(q) ** 2 * p) / (2j * (p.conj() * q).imag + 1e-150)
        options, rim = far + np.concatenate([(rim - far) / 2, through_three]), np.append(rim, far)
        centre = options[np.abs(options[:, None] - rim).max(axis=1).argmin()]
        rim = rim[np.argsort(-np.abs(rim - centre))[:4]]
    return complex(centre)
