"""Is `converged` true of small pictures, by Clarabel's answer? python benchmarks/picture_promise.py [cases] [seed]

Each case draws a picture, a task, a penalty, bounds and a λ. It is solved from cold, and then at another λ from there.
"""

from common import header, row  # isort: skip

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import sparse

import splinelab as sl
from splinelab import datasets, operators

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from reference import conic_minimiser

PORTRAIT = datasets.portrait()
TOLERANCE = 1e-3
OPERATORS = {
    "blur": lambda shape, rng: operators.Blur(shape, rng.uniform(0.5, 2)),
    "Fourier rows": lambda shape, rng: operators.Fourier.rows(shape, rng.uniform(0.3, 0.8)),
    "Radon": lambda shape, rng: operators.Radon(shape, int(rng.integers(3, 12))),
    "random matrix": lambda shape, rng: rng.normal(rng.integers(2), size=(np.prod(shape) // 2, np.prod(shape))),
}
TASKS = "denoise", "scattered pixels", "a hole", "enlarge", *OPERATORS


def draw_problem(task, rng):
    """A problem, and its H and y as the caller would state them."""
    shape = tuple(map(int, rng.integers(5, 12 if task == "enlarge" else 22, 2)))
    step, (top, left) = rng.choice([1, 4, 12]), rng.integers(240, size=2)
    picture = PORTRAIT[top::step, left::step][: shape[0], : shape[1]]
    noise = rng.choice([0, 0.02, 0.2]) * picture.std()
    bounds = [None, None, (np.quantile(picture, 0.3), None), tuple(np.quantile(picture, [0.1, 0.9]))][rng.integers(4)]
    model = {"penalty": str(rng.choice(["htv", "htv", "tv", "hessian"])), "bounds": bounds}
    if task in OPERATORS:
        operator = OPERATORS[task](shape, rng)
        A = operator @ np.eye(picture.size)
        y = A @ (picture.ravel() + noise * rng.normal(size=picture.size))
        problem = sl.ReconstructionProblem(y, operator, shape=shape, **model)
        H = A @ problem.space.H(problem.centres).toarray()
        return problem, np.vstack([H.real, H.imag]), np.concatenate([y.real, y.imag])
    known = rng.random(shape) < (rng.uniform(0.2, 0.7) if task == "scattered pixels" else 1)
    known[:2, :2] = True
    if task == "a hole":
        known[2 : -1 - shape[0] // 4, 2:-2] = False
    picture = picture + noise * rng.normal(size=shape)
    problem = sl.ImageProblem(picture, mask=known, upscale=rng.choice([2, 3]) if task == "enlarge" else 1, **model)
    return problem, problem.space.H(problem.centres).toarray(), picture[known]


def excess(fit, H, y):
    """Of the fit's objective over Clarabel's, both worked out from the coefficients."""
    problem, L, unknowns = fit.problem, fit.problem.L.tocsr(), H.shape[1]
    unit = np.linalg.norm(H, 2)
    H, y, lam = H / unit, y / unit, fit.lam / unit**2
    groups = L.shape[0] if problem.canvas.kind == "htv" else unknowns
    parts = [2**0.5 * L[:unknowns], 2**0.5 * L[unknowns:]] if problem.canvas.kind == "hessian" else [L]

    def cost(c):
        lengths = [np.linalg.norm((G @ c).reshape(-1, groups), axis=0) for G in parts]
        return np.sum((H @ c - y) ** 2) + lam * np.max(lengths, axis=0).sum()

    box = [end if np.isfinite(end) else None for end in problem.bounds]
    best = conic_minimiser(sparse.csr_array(H), y, [lam * G for G in parts], groups, shared=True, box=box)
    return cost(fit.coefficients[:, 0]) / cost(best) - 1


def sweep(cases=400, seed=0):
    found = defaultdict(list)
    for case in range(cases):
        rng = np.random.default_rng([seed, case])
        task = TASKS[case % len(TASKS)]
        problem, H, y = draw_problem(task, rng)
        low, high = problem.lam_range
        lam = np.exp(rng.uniform(np.log(low), np.log(10 * high)))
        for fit in problem.path([lam, max(lam * 3 ** rng.uniform(-1, 1), low)]):
            found[task].append((fit.converged, excess(fit, H, y), fit.iterations))
            if not fit.converged or found[task][-1][1] > TOLERANCE:
                print(f"case {case}: {task}, {problem.canvas.kind}, {found[task][-1]}", file=sys.stderr)
    header("task", "fits", "converged", "of those, over 1e-3 too high", "worst", "iterations: median (most)")
    for task, results in found.items():
        converged, excesses, iterations = map(np.array, zip(*results))
        claimed = excesses[converged]
        counts = f"{np.median(iterations):.0f} ({iterations.max():,})"
        row(task, len(results), converged.sum(), np.sum(claimed > TOLERANCE), f"{claimed.max():.1e}", counts)


if __name__ == "__main__":
    sweep(*map(int, sys.argv[1:]))
