"""fit_image with an operator. python benchmarks/reconstruction.py; needs scikit-image and PyProximal.

With the argument `lam`: how much the automatic λ loses against the best one.
"""

from common import duration, header, row, timed  # isort: skip

import itertools
import sys

import numpy as np
import pylops
import pyproximal
import torch
from scipy.optimize import minimize_scalar
from skimage import data, transform

import splinelab as sl
from splinelab import datasets, operators

SLICE = datasets.mri()
TASKS = {  # the operator, the noise, and a λ near the best for HTV and for TV
    "Gaussian blur of 2 pixels": (operators.Blur(SLICE.shape, 2), 0.01, 0.001, 0.001),
    "MRI, 21% of the rows": (operators.Fourier.rows(SLICE.shape, 0.21), 0.01, 0.002, 0.005),
    "CT, 30 views": (operators.Radon(SLICE.shape, 30), 0.3, 0.5, 1.5),
}


def measured(A, picture, sigma, seed=0):
    clean = A @ picture.ravel()
    real, imaginary = sigma * np.random.default_rng(seed).normal(size=(2, len(clean)))
    return clean + (real + 1j * imaginary if np.iscomplexobj(clean) else real)


def in_pylops(A, scale):
    """The same torch code as a real PyLops operator in float32, so that the peer's products cost what ours do."""
    is_complex = A.dtype.kind == "c"

    def forward(x):
        values = A.forward(torch.from_numpy(x).float().view(A.image_shape)).flatten().numpy()
        return np.float32(scale) * values.view(np.float32)

    def adjoint(y):
        values = (np.float32(scale) * y.astype(np.float32, copy=False)).view(np.complex64 if is_complex else np.float32)
        return A.backward(torch.from_numpy(values).view(A.data_shape)).flatten().numpy()

    return pylops.FunctionOperator(forward, adjoint, A.shape[0] * (1 + is_complex), A.shape[1], dtype="float32")


def chambolle_pock(A, y, lam, norm, beta, sigma, iterations, callback=None):
    """PyProximal's primal-dual method, with dual steps β for the data and σ for the gradient, once ‖A‖ is 1."""
    scale = np.sqrt(beta / sigma) / norm
    K = in_pylops(A, scale)
    b = np.float32(scale * y.view(float))
    gradient = pylops.Gradient(A.image_shape, kind="forward", dtype="float32")
    terms = [pyproximal.L2(b=b, sigma=2 * sigma / beta), pyproximal.L21(2, sigma=lam / norm**2)]
    g = pyproximal.VStack(terms, nn=[len(b), gradient.shape[0]])
    start = K.H @ b * np.float32(sigma / beta)
    stacked = pylops.VStack([K, gradient], dtype="float32")
    solve = pyproximal.optimization.primaldual.PrimalDual
    return solve(
        pyproximal.Box(), g, stacked, start, 1 / (beta + 8 * sigma), sigma, niter=iterations, callback=callback
    )


def tuned_pyproximal(A, y, lam, target):
    """The time and iterations to reach the target, at the best of 25 pairs of steps. It is given ‖A‖ and the count."""
    plain, gradient = in_pylops(A, 1), pylops.Gradient(A.image_shape, kind="forward")
    norm = np.sqrt(1.01 * abs((plain.H @ plain).eigs(1, symmetric=True)[0]))

    def iterations(steps, most):
        values = []

        def watch(x):
            values.append(
                np.sum((plain @ x - y.view(float)) ** 2) + lam * np.hypot(*gradient @ x.reshape(A.image_shape)).sum()
            )
            if values[-1] <= target:
                raise StopIteration

        try:
            chambolle_pock(A, y, lam, norm, *steps, most, watch)
        except StopIteration:
            return len(values)
        return np.inf

    relative = lam / norm**2
    fewest, best = 1000, None
    for beta, sigma in itertools.product([2, 1, 4, 0.5, 8], [16, 8, 32, 4, 64]):
        steps = float(beta * relative**0.5), float(sigma * relative)
        if (count := iterations(steps, fewest)) < fewest:
            fewest, best = count, steps
    return timed(lambda: chambolle_pock(A, y, lam, norm, *best, fewest), 4)[0], fewest


def speed():
    header("256², to within 1e-3", "HTV", "TV", "PyProximal's TV, to our objective", "speed-up")
    for name, (A, sigma, *lams) in TASKS.items():
        y = measured(A, SLICE, sigma)
        cells = []
        for penalty, lam in zip(("htv", "tv"), lams):
            seconds, fit = timed(lambda: sl.fit_image(y, lam, operator=A, penalty=penalty, device="cpu"), 4)  # noqa: B023
            cells.append(f"{duration(seconds)} ({fit.iterations})")
        theirs, count = tuned_pyproximal(A, y, fit.lam, fit.objective)
        row(name, *cells, f"{duration(theirs)} ({count})", f"{theirs / seconds:.1f}×")


def loss(A, picture, noise, penalty, seed):
    """In dB. The noise is a share of the size of the measurements of the picture's contrast."""
    sigma = noise * np.linalg.norm(A @ (picture - picture.mean()).ravel()) / np.sqrt(A.shape[0])
    problem = sl.ReconstructionProblem(measured(A, picture, sigma, seed), A, shape=picture.shape, penalty=penalty)
    chosen = problem.solve()

    def error(decades):
        return -sl.psnr(problem.solve(chosen.lam * 10**decades, chosen).image, picture)

    best = minimize_scalar(error, bounds=(-1.5, 1.5), options={"xatol": 0.08})
    return max(-best.fun - sl.psnr(chosen.image, picture), 0)


def automatic_lam():
    """None of these pictures was used to set the rule's constants."""
    shape, rng = (96, 96), np.random.default_rng(8)
    kinds = {
        "Gaussian blur of 1.7 pixels": operators.Blur(shape, 1.7),
        "5 × 5 box blur": operators.Blur(shape, np.full((5, 5), 1 / 25)),
        "a third of the Fourier rows": operators.Fourier.rows(shape, 1 / 3, seed=3),
        "Radon, 24 views": operators.Radon(shape, 24),
        "Gaussian matrix, 40% (40²)": rng.normal(size=(640, 1600)),
        "matrix of 0 and 1, 60% (40²)": rng.integers(2, size=(960, 1600)),
    }
    colours = data.coffee(), data.rocket(), data.immunohistochemistry()
    pictures = [*(each.mean(axis=2) for each in colours), data.page(), data.cell()]
    cases = enumerate(itertools.cycle(pictures))
    header("dB lost at 1%, 5% and 20% of noise", "HTV", "TV", "Hessian")
    for name, A in kinds.items():
        side = round(np.sqrt(A.shape[1]))
        cells = []
        for penalty in "htv", "tv", "hessian":
            losses = []
            for noise, (seed, whole) in zip((0.01, 0.05, 0.2), cases):
                picture = transform.resize(whole / 255, (side, side), anti_aliasing=True)
                losses.append(loss(A, picture, noise, penalty, seed))
            cells.append(", ".join(f"{each:.2f}" for each in losses))
        row(name, *cells)


if __name__ == "__main__":
    automatic_lam() if "lam" in sys.argv else speed()
