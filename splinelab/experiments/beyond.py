"""The experiments of chapter 13. Each function takes its size, so that the chapter can run a reduced one."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets, nn
from ..complexity import htv
from ..inputs import Array
from ..inputs.pictures import psnr
from ..models import HTVProblem, ImageProblem, grow_mesh
from ..spaces import HexLattice, Mesh
from ..spaces.patch import HexPatch


def _timed(function: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def sparsifiers(problem: HTVProblem, lam: float, simplex: bool) -> dict[str, tuple[float, int]]:
    """The seconds and the folds of a whole fit, for each way of sparsifying."""
    ways: dict[str, Any] = {"not sparsified": False, "tilted": True, **({"simplex": "simplex"} if simplex else {})}
    runs = {name: _timed(partial(problem.solve, lam, sparsify=way)) for name, way in ways.items()}
    return {name: (seconds, len(fit.folds)) for name, (seconds, fit) in runs.items()}


def image_problem(side: int) -> HTVProblem:
    """The noisy portrait's central side × side pixels, as samples on the lattice under them."""
    crop = slice(256 - side // 2, 256 + side // 2)
    noisy = datasets.with_noise(datasets.portrait()[crop, crop])
    pixels = ImageProblem(noisy, device="cpu")
    return HTVProblem(pixels.centres, noisy.ravel(), mesh=HexPatch(*pixels.size, 1))


def image_models(image: Array, width: int, epochs: int, seed: int) -> dict[str, tuple[Array, int, float, float, float]]:
    """Fit a square image with about the same number of stored parameters each way, at the best of a few settings.

    Gives the picture, its parameters, its PSNR, the seconds for each setting, and its HTV.
    """
    points, values, square = datasets.square_grid(len(image)), image.ravel(), [(-1, 1), (-1, 1)]
    level, spread, found = values.mean(), values.std(), {}

    def stored(activation: str, width: int) -> int:
        return sum(each.numel() for each in nn.network((2, width, width, 1), activation).parameters())

    budget = stored("relu", width)
    for name, activation in ("ReLU network", "relu"), ("spline network", "spline"):
        hidden = [max(each for each in range(1, width + 1) if stored(activation, each) <= budget)] * 2
        recipe: Any = {"hidden": hidden, "activation": activation, "task": "regression", "batch_size": 256}
        runs = nn.Training(
            2 * points, (values - level) / spread, 1e-6, rate=[0.003, 0.01, 0.03], seed=seed, epochs=epochs, **recipe
        )
        seconds, _ = _timed(lambda runs=runs: runs.run(progress=False))  # type: ignore[misc]
        best = int(np.nanargmin(runs.objective()))
        picture = level + spread * runs.outputs(2 * points)[best].reshape(image.shape)
        measured = spread * htv(runs.network(best), 2 * np.array(square))
        found[name] = picture, stored(activation, hidden[0]), psnr(picture, image), seconds / 3, measured

    side = int(np.sqrt(budget))
    ticks = np.linspace(-1, 1, side)
    mesh = Mesh(np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2))
    seconds, fit = _timed(lambda: HTVProblem(points, values, mesh=mesh).solve(1e-3))
    picture = fit(points).reshape(image.shape)
    return {"HTV": (picture, len(mesh), psnr(picture, image), seconds, fit.htv), **found}


def _pyramid_and_bump(points: Array) -> Array:
    x, y = points.T
    return np.maximum(0.6 - np.maximum(np.abs(x), np.abs(y)), 0) + 0.4 * np.exp(
        -((x - 0.7) ** 2 + (y - 0.7) ** 2) / 0.01
    )


def mesh_problems(samples: int, seed: int) -> dict[str, tuple[datasets.Dataset, float]]:
    """Three surfaces, each with the smallest λ worth trying."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-1, 1, (samples, 2))
    bump = datasets.Dataset(points, _pyramid_and_bump(points) + 0.003 * rng.standard_normal(samples), _pyramid_and_bump)
    planes, terrain = datasets.planes(samples, 0.003, seed), datasets.terrain(samples, seed)
    return {"planes": (planes, 3e-4), "pyramid and bump": (bump, 3e-4), "terrain": (terrain, 0.5)}


def meshes(data: datasets.Dataset, lams: ArrayLike, sizes: Sequence[int], seed: int) -> tuple[Array, Array, float]:
    """Rows (vertices, test error) for uniform lattices and for the growing mesh, and their `vertex_ratio`.

    Each row has the least error that any of the `lams` reaches with so many vertices. Lattices count only the
    vertices within the samples' bounding box, and use as many samples as the growing mesh does.
    """
    low, high = np.quantile(data.x, [0.03, 0.97], axis=0)
    tests = np.random.default_rng(99).uniform(low, high, (20_000, 2))
    wanted = data.truth(tests)
    used = len(data.y) * 4 // 5

    def error(fit: Any) -> float:
        return float(np.sqrt(np.mean((fit(tests) - wanted) ** 2)))

    uniform = []
    for size in sizes:
        lattice = HexLattice.covering(data.x, size)
        fits = HTVProblem(data.x[:used], data.y[:used], mesh=lattice).path(lams, sparsify=False, tol=1e-4)
        inside = np.all((lattice.vertices >= data.x.min(axis=0)) & (lattice.vertices <= data.x.max(axis=0)), axis=1)
        uniform.append((inside.sum(), min(map(error, fits))))
    grown = []
    for lam in np.atleast_1d(lams):
        *rounds, _ = grow_mesh(data.x, data.y, lam, max_vertices=max(sizes) // 2, seed=seed, sparsify=False)
        grown += [(len(fit.mesh), error(fit)) for fit in rounds]
    curves = _records(uniform), _records(grown)
    return *curves, vertex_ratio(*curves)


def _records(rows: list[tuple[int, float]]) -> Array:
    """The rows (vertices, error) that no smaller mesh beats."""
    table = np.array(sorted(rows))
    return table[table[:, 1] == np.minimum.accumulate(table[:, 1])]


def vertex_ratio(uniform: Array, adaptive: Array, slack: float = 1.0) -> float:
    """The adaptive mesh's vertices over the lattice's, at `slack` times the least error that both reach."""
    goal = slack * max(uniform[-1, 1], adaptive[-1, 1])
    needed = [np.interp(-np.log(goal), -np.log(curve[:, 1]), np.log(curve[:, 0])) for curve in (uniform, adaptive)]
    return float(np.exp(needed[1] - needed[0]))


def activations(dataset: Callable[..., datasets.Dataset], seeds: int) -> dict[str, tuple[Array, int, Any]]:
    """Test accuracies over several training sets, the stored parameters, and the first set's network.

    Each gets six starts for each of two λ, and keeps the one with the lowest training loss.
    """
    sets, tests, found = [dataset(seed=seed) for seed in range(seeds)], datasets.square_grid(100), {}
    which, strength, start = np.indices((seeds, 2, 6)).reshape(3, -1)
    X, y, lam = [sets[k].x for k in which], np.array([sets[k].y for k in which]), np.array([1e-5, 1e-4])[strength]
    kinds: dict[str, Any] = {
        "DeepSpline": {"hidden": [5], "num_coefficients": 15},
        "BoxSpline": {"hidden": [1], "activation": "box", "size": 8},
    }
    for name, options in kinds.items():
        runs = nn.Training(X, y, lam, mu=lam / 10, seed=start, rate=0.1, **options).run(progress=False)
        losses = np.logaddexp(0, runs.outputs(X) * (1 - 2 * y)).mean(axis=1)
        best = losses.reshape(seeds, -1).argmin(axis=1) + 12 * np.arange(seeds)
        found[name] = runs.accuracy(tests, sets[0].truth(tests))[best], runs.parameters.shape[1], runs.network(best[0])
    return found


if __name__ == "__main__":
    print("Sparsifying (seconds, folds)")
    for size in 10, 20, 30, 36, 64, 128:
        planes = HTVProblem(*datasets.planes()[:2], mesh=HexLattice(size, 1 / size))
        print(f"  planes, P = {size}:", sparsifiers(planes, 4e-3, simplex=size <= 36), flush=True)
    print("  portrait, 512 × 512:", sparsifiers(image_problem(512), 0.05, simplex=False), flush=True)
    print("Models of a 64 × 64 image after ten times the chapter's training (parameters, PSNR, seconds, HTV)")
    for seed in range(3):
        for name, (_, *figures) in image_models(
            datasets.shrunk(datasets.portrait()[110:302, 160:352], 3), 28, 800, seed
        ).items():
            print(f"  seed {seed}, {name}:", np.round(figures, 2), flush=True)
    print("Vertices of the adaptive mesh over those of a lattice, at the least test error and at twice that")
    for seed in range(3):
        for name, (data, lam) in mesh_problems(10_000, seed).items():
            uniform, adaptive, ratio = meshes(data, lam * np.array([1, 3, 10, 30]), [400, 1000, 2500, 6500], seed)
            print(f"  seed {seed}, {name}: {ratio:.2f}, {vertex_ratio(uniform, adaptive, slack=2):.2f}", flush=True)
    print("Test accuracy over ten training sets (quartiles), and stored parameters")
    for dataset in datasets.disc, datasets.spirals:
        for name, (right, count, _) in activations(dataset, 10).items():
            print(
                f"  {dataset.__name__}, {name}:",
                np.quantile(100 * right, [0.25, 0.5, 0.75]).round(2),
                count,
                flush=True,
            )
