"""Rules of thumb for the λ that are worth trying: from nearly interpolating to nearly flat."""

import numpy as np

from ..inputs import Array
from ..solvers import Objective
from ..solvers.objective import norm
from ..solvers.penalties import Norm, blocks_of
from ..solvers.unpenalised import column_lengths

POWER_STEPS = 12  # of the power method. The singular values of an integral lie far apart, so it converges fast
BEYOND_THE_FINEST = 100  # at a λ this far below what the finest feature can pay, it is fitted to 1%


def flat_lams(objective: Objective) -> list[float]:
    """For each block, the solver's λ from which on only free functions are left, or for a smooth penalty, nearly so."""
    _, pulls = objective.flat
    lams = []
    for block in blocks_of(objective.penalty):
        p = pulls[block.rows]
        if isinstance(block.penalty, Norm) or not p.any():
            lams.append((block.penalty.dual_norm(p) if isinstance(block.penalty, Norm) else 0) or 1.0)
        else:  # a step along p that would gain a little, and the λ at which its penalty is thrice that gain
            gain = objective.total(objective.y**2) / BEYOND_THE_FINEST
            cost = block.penalty.value(p * gain / norm(p) ** 2)
            lams.append(3 * gain / cost if 0 < cost < np.inf else 1.0)
    return lams


def general_ranges(objective: Objective, highs: list[float], lam_unit: float) -> list[tuple[float, float]]:
    """From the flat limits, down to where a typical jump costs a thousandth of a typical squared value."""
    shape = objective.L.shape[0], *objective.y.shape[1:]
    ranges = []
    for block, high in zip(blocks_of(objective.penalty), highs):
        slope = block.penalty.slope(np.full(shape, objective.jump_size)[block.rows]) or 1.0
        ranges.append((min(1e-4 * high, 1e-3 * lam_unit / (slope * objective.jump_size)), high))
    return ranges


def ridge_range(objective: Objective) -> tuple[float, float]:
    """Ridge halves each singular direction of the data when λ reaches its squared singular value.

    Columns in unlike units would hide the smallest in rounding, so it is bounded from columns of length 1.
    """
    A, _ = objective.dictionary
    lengths = column_lengths(A)
    if not lengths.any():
        return 1e-3 * objective.weight_unit, 1e2 * objective.weight_unit
    singular = np.linalg.svd(A[:, lengths > 0] / lengths[lengths > 0], compute_uv=False)
    smallest = singular[singular > 1e-7 * singular[0]][-1] * lengths[lengths > 0].min()
    return 1e-3 * smallest**2 * objective.weight_unit, 1e2 * (lengths @ lengths) * objective.weight_unit


def lasso_range(objective: Objective, flat_lam: float) -> tuple[float, float]:
    """Four decades below the flat limit, and further if some columns are in smaller units than others."""
    lengths = column_lengths(objective.dictionary[0])
    spread = lengths[lengths > 0].min() / lengths.max() if lengths.any() else 1.0
    return 1e-4 * spread * flat_lam, flat_lam


def spline_range(flat_lam: float, pieces: float, order: float) -> tuple[float, float]:
    """A wiggle that is `pieces` times shorter than the domain pays for a λ that is pieces**order times smaller."""
    return flat_lam / float(pieces) ** order / BEYOND_THE_FINEST, flat_lam


def surface_range(flat_lam: float, lam_unit: float) -> tuple[float, float]:
    """On a surface a spike costs the same at any width, so one sample is fitted from about λ = lam_unit down."""
    return 2e-3 * min(lam_unit, flat_lam), flat_lam


def component_range(flat_lam: float, pieces: int, order: int) -> tuple[float, float]:
    """For one of two splines. They share the work, so neither needs its smallest λ, and each may be switched off."""
    low, high = spline_range(flat_lam, pieces, 0.7 * order)
    return low, 2 * high


def smoothing_range(objective: Objective, pieces: int, order: int) -> tuple[float, float]:
    """For a squared penalty on the last block of L. As in ridge, the largest singular value sets the upper end."""
    assert objective.atoms
    root = np.sqrt(objective.weights)
    rows = blocks_of(objective.penalty)[-1].rows
    u = np.zeros(objective.L.shape[0])
    u[rows] = np.random.default_rng(0).normal(size=len(u[rows]))
    for _ in range(POWER_STEPS):
        u /= norm(u) or 1.0
        measured = root * (objective.H @ objective.atoms.from_jumps(u))
        pull = objective.Ht @ (root * objective.unpenalised.remove_from_atoms(measured[:, None])[:, 0])
        u[rows] = objective.atoms.dictionary(pull[None])[0, rows]
    high = 10 * norm(u) * objective.weight_unit or 1.0
    return spline_range(high, pieces, 1.5 * order)


def image_range(deviation: float) -> tuple[float, float]:
    """From the picture's standard deviation. Beyond the upper end only a blur is left."""
    return 5e-3 * deviation, 2 * deviation


def reconstruction_range(unit: float) -> tuple[float, float]:
    """`unit` is the picture's deviation times the operator's squared gain. A blur needs a much smaller λ than noise."""
    return 1e-5 * unit, 2 * unit


def logistic_range(sizes: Array) -> tuple[float, float]:
    """`sizes` holds each feature's weighted sum of squares. A feature starts to count when λ falls below its own."""
    sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
    return 1e-6 * sizes.min(), 10 * sizes.max()


def svm_range(sizes: Array, weights: Array) -> tuple[float, float]:
    """All samples together can move a score by 1 once λ is below sizes.sum(), and a single one far below that."""
    sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
    return 1e-4 * sizes.min() / np.count_nonzero(weights), sizes.sum()


def kernel_ridge_range(sizes: Array) -> tuple[float, float]:
    """The eigenvalues of the weighted kernel matrix add up to sizes.sum(). Few that matter are below 1e-9 of that."""
    trace = sizes.sum() or 1.0
    return 1e-9 * trace, 10 * trace
