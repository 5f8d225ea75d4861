"""fit_image from pixels to pixels. python benchmarks/images.py [cpu|cuda]; needs scikit-image.

With the argument `lam`: how much the automatic λ loses against the best one. With `large`: λ up to the flat limit.
With `against FOLDER`: the speed of another checkout, in turns with this one.
"""

from common import duration, header, row, timed  # isort: skip

import os
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from scipy import sparse

import splinelab as sl
from splinelab import datasets, labs
from splinelab.solvers.maps import StoredMatrix
from splinelab.spaces.pixels import pixel_centres

DEVICE = "cuda" if "cuda" in sys.argv else "cpu"
CLEAN = datasets.portrait()
NOISY = datasets.with_noise(CLEAN)


def measured(picture, lam, upscale):
    """Run in a fresh process, so that the peak memory is this case's own."""
    sl.fit_image(picture[:16, :16], lam, device=DEVICE)  # imports torch

    def restore():
        fit = sl.fit_image(picture, lam, upscale=upscale, device=DEVICE)
        return fit.iterations, fit.image

    first, (iterations, _) = timed(restore, most=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return first if first > 10 else min(first, timed(restore)[0]), iterations, peak


COMPARED = {
    "denoise 512²": "datasets.with_noise(datasets.portrait()), 0.05, {}",
    "the same, in colour": "datasets.with_noise(datasets.portrait(True)), 0.05, {}",
    "the same, grey, with TV": "datasets.with_noise(datasets.portrait()), 0.1, {'penalty': 'tv'}",
    "enlarge 128² ×4": "datasets.shrunk(datasets.portrait(), 4), 0.005, {'upscale': 4}",
    "the same, in colour ": "datasets.shrunk(datasets.portrait(True), 4), 0.005, {'upscale': 4}",
}
TIMING = """
from common import timed
from splinelab import datasets, fit_image
picture, lam, options = {}
fit_image(picture[:16, :16], lam, device="cpu")
def restore():
    fit = fit_image(picture, lam, device="cpu", **options)
    return fit.objective, fit.image
seconds, (objective, _) = timed(restore, 3)
print(seconds, objective)
"""


def against(other):
    here = Path(__file__).parent

    def run(checkout, case):
        environment = {**os.environ, "PYTHONPATH": str(Path(checkout).resolve())}
        output = subprocess.check_output([sys.executable, "-c", TIMING.format(case)], cwd=here, env=environment)
        return [float(word) for word in output.split()]

    header("task", "this", "the other", "speed-up", "objective over the other's")
    for name, case in COMPARED.items():
        (ours, objective), (theirs, their_objective) = run(here.parent, case), run(other, case)
        row(name, duration(ours), duration(theirs), f"{theirs / ours:.1f}×", f"{objective / their_objective:.4f}")


def large_lam():
    lams = 0.5, 5, 50, 500, 5e3, 1e9
    header("512², time and iterations", *(f"λ = {lam:g}" for lam in lams))
    for penalty in "htv", "tv":
        problem = sl.ImageProblem(NOISY, penalty=penalty, device=DEVICE)
        runs = (timed(partial(problem.solve, lam), most=1) for lam in lams)
        row(penalty, *(f"{duration(seconds)} ({fit.iterations})" for seconds, fit in runs))


def thesis_recipe(picture, lam, seconds):
    """Linearised ADMM from zero on the whole P = 820 lattice, with the same steps for every unknown.

    It stops within 1e-3 of its own problem's optimum, at 50,000 iterations, or when `seconds` are up.
    """
    mesh = sl.HexLattice(820, boundary="zero")
    H = mesh.H(pixel_centres(picture.shape, 512, 512) - 256)
    K = sparse.vstack([H, mesh.L], "csr")
    y, M = torch.tensor(picture.ravel(), dtype=torch.float32, device=DEVICE), picture.size
    A, tau = StoredMatrix(K), 1 / (36 + H.sum(axis=0).max())

    def run(count):
        z, (u, w, Kz) = y.new_zeros(K.shape[1]), y.new_zeros(3, K.shape[0])
        for done in range(1, count + 1):
            A.T.adding(z, Kz - u + w, -tau)()
            Kz = A @ z
            v = Kz + w
            u = torch.cat([(v[:M] + 2 * y) / 3, v[M:] - v[M:].clamp(-lam, lam)])
            w = v - u
            if done % 50 == 0:
                yield float((Kz[:M] - y).double().square().sum() + lam * Kz[M:].double().abs().sum())

    each = timed(lambda: list(run(100)), most=2)[0] / 100
    history = np.array(list(run(min(50_000, int(seconds / each)))))
    close = 50 * (1 + np.argmax(history <= 1.001 * history.min()))
    return each, close, 50 * len(history)


def framings(clean, sigma):
    """The noisy picture as people bring it, and the part of it that is the picture."""
    noisy = datasets.with_noise(clean, sigma)
    margin = [(70, 70), (70, 70), (0, 0)][: clean.ndim]
    inside = np.s_[70:-70, 70:-70]
    yield noisy, np.s_[:]
    yield np.pad(noisy, [(16, 16), (0, 0), (0, 0)][: clean.ndim], constant_values=16 / 255), np.s_[16:-16]
    yield datasets.with_noise(np.pad(clean, margin, constant_values=1 + 2 * sigma), sigma).clip(0, 1), inside
    yield np.dstack([np.pad(noisy, margin), np.pad(np.ones(clean.shape[:2]), 70)]), inside


def loss(picture, inside, clean, sigma):
    """In dB, on the part that is the picture."""
    bare = sl.ImageProblem(np.atleast_3d(picture[inside])[..., : np.atleast_3d(clean).shape[2]], device=DEVICE)
    lams = [sl.ImageProblem(picture, device=DEVICE).choose_lam(), *sigma * np.geomspace(3, 0.03, 13)]
    scores = [sl.psnr(fit.image, np.atleast_3d(clean)) for fit in bare.path(lams)]
    return max(scores) - scores[0]


def automatic_lam():
    from skimage import data

    pictures = {"portrait": CLEAN, "MRI": datasets.mri()}
    for name in "camera", "astronaut", "coffee", "coins", "moon", "page", "brick", "grass":
        pictures[name] = getattr(data, name)() / 255
    sigmas = 0.02, 0.08, 0.2
    header("dB lost at σ = 0.02, 0.08, 0.2", "bare", "between bars", "on saturated white", "on transparency")
    for name, whole in pictures.items():
        top, left = (np.array(whole.shape[:2]) - 128) // 2
        clean = whole[top : top + 128, left : left + 128]
        losses = [[loss(*framed, clean, sigma) for framed in framings(clean, sigma)] for sigma in sigmas]
        row(name, *(", ".join(f"{each:.2f}" for each in column) for column in zip(*losses)))


if __name__ == "__main__" and "lam" in sys.argv:
    automatic_lam()
elif __name__ == "__main__" and "large" in sys.argv:
    large_lam()
elif __name__ == "__main__" and "against" in sys.argv:
    against(sys.argv[-1])
elif __name__ == "__main__":
    from skimage import data, restoration  # here, so that it does not count in the workers' memory

    print(torch.cuda.get_device_name() if DEVICE == "cuda" else "one CPU thread")
    header("task", "time", "iterations", "peak memory of the process")
    cases = {"denoise 512²": (NOISY, 0.05, 1), "enlarge 128² ×4": (datasets.shrunk(CLEAN, 4), 0.005, 4)}
    cases["denoise 512², colour"] = datasets.with_noise(data.astronaut() / 255), 0.05, 1
    cases["denoise 1024²"] = datasets.with_noise(np.tile(data.camera() / 255, (2, 2))), 0.05, 1
    cases["denoise 512², automatic λ"] = NOISY, None, 1
    times = {}
    for name, arguments in cases.items():
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            times[name], iterations, megabytes = pool.submit(measured, *arguments).result()
        row(name, duration(times[name]), iterations, f"{megabytes:.0f} MB")
    row(
        "scikit-image's TV, 512²",
        duration(timed(lambda: restoration.denoise_tv_chambolle(NOISY, weight=0.075))[0]),
        "",
        "",
    )

    if DEVICE == "cuda":
        lab, lams = labs.image().wait(), iter(np.tile([0.02, 0.1, 0.05, 0.056, 0.03, 0.15], 4))
        moves = [timed(lambda: lab.set(lam=next(lams)).wait(), most=1)[0] for _ in range(24)]
        row("a move of the lab's λ, drawn", f"{duration(np.median(moves))} (worst {duration(max(moves))})", "", "")

    header("the thesis's recipe", "each iteration", "to 1e-3 of its best (of those run)", "speed-up", "at 50,000")
    for name in list(cases)[:2]:
        each, close, run = thesis_recipe(*cases[name][:2], seconds=90)
        row(
            name,
            duration(each),
            f"{close} ({run})",
            f"{close * each / times[name]:.0f}×",
            f"{50_000 * each / times[name]:.0f}×",
        )
