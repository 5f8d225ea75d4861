"""The proof behind `converged`: a lower bound on the optimum, by weak duality.

Give each sample a pull s, and each row of L a multiplier p. For every c,

    loss(Hc, y) ≥ loss.dual(s, y) − s·Hc    and    λ·penalty(Lc) ≥ ⟨p, Lc⟩ − penalty.conjugate(p).

Add these up, with the weights:

    objective(c) ≥ Σ weights·loss.dual(s, y) − penalty.conjugate(p) − ⟨e, c⟩,    e = Hᵀ(weights·s) − Lᵀp.

If the imbalance e is 0, the right side does not depend on c, so it bounds the optimum from below. Any such s and p will
do: a solver that cuts a corner can make the bound poor, but not wrong. Solvers leave e at the level of their rounding,
or of their tolerance. For that small term alone, we assume that the optimal c is at most twice as large as ours.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..csr import entry_rows
from ..inputs import Array
from .iterate import Certified, Iterate
from .objective import Objective
from .penalties import Penalty, blocks_of, inner, soft_threshold

TRUSTED = 1e-14  # c is taken to be exact to fourteen digits
STENCIL = 6  # the most that the sizes of the entries in a row of an L on a grid add up to
HEADROOM = 2  # the optimal c may be this many times ours. With 1, an e along c would go unpunished
SUMMED = 1e-6  # a p that was summed from the pulls is taken to be exact to six digits
UNNOTICED = 1e-4  # of the penalty. A gap this small hardly shows in the predictions


def certify(objective: Objective, lam: float, iterate: Iterate, tol: float, iteration: int, known: float) -> Certified:
    """Evaluate the objective and bound it. `known` is a bound from earlier iterates."""
    fitted = objective.H @ iterate.c
    u = _jumps(objective, iterate)
    value = objective.total(objective.loss.value(fitted, objective.y)) + _price(objective, lam, iterate, u)
    pull = objective.loss.pull(fitted, objective.y) if iterate.pull is None else iterate.pull
    pull = objective.loss.possible(pull, objective.y)

    def proves(bound: float) -> bool:
        return value - bound <= tol * bound + objective.negligible(lam)

    bound = max(known, _lower_bound(objective, lam, iterate, pull, fitted, u))
    if iterate.ready and iterate.near and not proves(bound):
        # Shrinking s along with p wastes a good s. Mend p alone, and pay for the imbalance instead.
        p = objective.penalty.repaired(iterate.dual, lam, iterate.jumps)
        if p is not iterate.dual:
            bound = max(bound, _lower_bound(objective, lam, replace(iterate, dual=p, balanced=False), pull, fitted, u))
    if iterate.ready and iterate.balanced and not proves(bound):
        # Between samples that lie far apart, summing magnifies the rounding in p, but L is small. Mend p only there.
        p = objective.penalty.repaired(iterate.dual, lam * (1 + tol / 4), iterate.jumps)
        if p is not iterate.dual:
            bound = max(bound, _lower_bound(objective, lam, iterate, pull, fitted, u, mended=p))
    verdict = {"objective": value, "bound": bound, "converged": bool(iterate.ready and proves(bound))}
    return Certified(**{**vars(iterate), **verdict, "pull": pull, "fitted": fitted, "iteration": iteration})


def unproved(objective: Objective, iterate: Iterate) -> Certified:
    """With its predictions, and no claim about its objective. That is all that cross-validation needs."""
    verdict = {"objective": np.inf, "bound": 0.0, "converged": False, "iteration": iterate.steps}
    return Certified(**{**vars(iterate), **verdict, "fitted": objective.H @ iterate.c})


def survives_repricing(iterate: Iterate, old: Penalty, new: Penalty) -> bool:
    """Does a solution stay nearly optimal once some blocks of the penalty have other prices?

    Only the second inequality above involves the price. What it leaves open is all that the gap can gain.
    """
    gap = 0.0
    for before, block in zip(blocks_of(old), blocks_of(new)):
        if block.price == before.price:
            continue
        u, p = iterate.jumps[block.rows], iterate.dual[block.rows]
        if not block.penalty.has_conjugate or block.penalty.shrink(p, block.price) < 1:
            return False
        gap += block.price * block.penalty.value(u) + block.penalty.conjugate(p, block.price, u) - inner(p, u)
    return gap <= UNNOTICED * old.value(iterate.jumps)


def _jumps(objective: Objective, iterate: Iterate) -> Array:
    """Lc. Differences of nearly equal coefficients are mostly rounding, so within that we take the solver's word."""
    Lc = objective.L @ iterate.c
    if not len(Lc):
        return Lc
    if not isinstance(objective.L, sparse.csr_array):
        is_flat = not iterate.jumps.any() and abs(Lc).max() <= STENCIL * TRUSTED * abs(iterate.c).max()
        return 0 * Lc if is_flat else Lc
    rounding = TRUSTED * np.abs(iterate.c).max() * _sizes(objective, "L", Lc)
    return iterate.jumps + soft_threshold(Lc - iterate.jumps, rounding)


def _price(objective: Objective, lam: float, iterate: Iterate, u: Array) -> float:
    """λ·penalty(u). A constraint is never met exactly, so it is judged at the solver's jumps, plus their error."""
    value = objective.penalty.value(u)
    if value < np.inf:
        return lam * value
    at_jumps = objective.penalty.value(iterate.jumps)
    if at_jumps == np.inf:
        return np.inf
    return lam * at_jumps + inner(abs(iterate.dual), abs(u - iterate.jumps))


def _lower_bound(
    objective: Objective,
    lam: float,
    iterate: Iterate,
    pull: Array,
    fitted: Array,
    u: Array,
    mended: Array | None = None,
) -> float:
    """The bound of the formula above, with s and p shrunk together until the conjugate is finite."""
    p = iterate.dual
    imbalance = _imbalance(objective, iterate, pull, fitted, u)
    if mended is not None:
        imbalance += _at_worst(objective, objective.Lt @ objective.penalty.force(mended - p), iterate.c)
        p = mended
    shrink = objective.penalty.shrink(p, lam)
    from_samples = objective.total(objective.loss.dual(shrink * pull, objective.y))
    return from_samples - objective.penalty.conjugate(shrink * p, lam, iterate.jumps) - shrink * imbalance


def _imbalance(objective: Objective, iterate: Iterate, pull: Array, fitted: Array, u: Array) -> float:
    """How large ⟨e, c⟩ can be at the optimal c, which we do not know."""
    if iterate.imbalance is not None:
        return iterate.imbalance
    q = objective.weighted(pull)
    p = objective.penalty.force(iterate.dual)
    e = objective.Ht @ q - objective.Lt @ p
    along_ours = 0.0
    if iterate.balanced:
        # The solver got p by solving Lᵀp = Hᵀq, which for a spline means summing Hᵀq N times. Lᵀ undoes that by
        # differences, which magnify the rounding in p. That part of e zigzags, so it nearly cancels against any
        # smooth c. We charge only what it does against ours.
        along_ours = abs(inner(q, fitted) - inner(p, u))
        e = soft_threshold(e, SUMMED * np.abs(p).max(initial=0) * _sizes(objective, "Lt", e))
    return along_ours + _at_worst(objective, e, iterate.c)


def _at_worst(objective: Objective, e: Array, c: Array) -> float:
    """The largest ⟨e, c*⟩ for a c* that is not much larger than our c."""
    reach = objective.remember("reach", lambda: _reach(objective))
    return HEADROOM * inner(np.abs(e), np.maximum(np.abs(c).T, reach).T)


def _sizes(objective: Objective, name: str, product: Array) -> Array | float:
    """The sum of the sizes of the entries in each row of L or Lt, shaped like a product with that matrix."""
    L = objective.L
    if not isinstance(L, sparse.csr_array):
        return 1.0

    def add_up() -> Array:
        return np.bincount(entry_rows(L) if name == "L" else L.indices, np.abs(L.data), len(product))

    return objective.remember(("sizes", name), add_up).reshape(-1, *[1] * (product.ndim - 1))


def _reach(objective: Objective) -> Array | float:
    """The size that each optimal coefficient is allowed even where ours is 0: enough to move a fitted value by y."""
    size = np.sqrt(objective.total(objective.y**2) / objective.weights.sum())
    return size / objective.column_sizes
