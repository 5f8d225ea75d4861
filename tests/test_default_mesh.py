"""Surfaces with no mesh given, on points as people have them."""

import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.tri import LinearTriInterpolator, Triangulation
from reference import optimum
from scipy.interpolate import RBFInterpolator
from scipy.spatial import ConvexHull

import splinelab as sl
from splinelab import datasets, labs
from splinelab.spaces.mesh import cross

rng = np.random.default_rng
NOISE = 0.03


def waves(points):
    return np.sin(4 * points[:, 0]) * np.cos(4 * points[:, 1])


def turn(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def square(count, seed=0):
    return rng(seed).random((count, 2))


def polar(radii, seed):
    angles = rng(seed + 10).uniform(0, 2 * np.pi, len(radii))
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def clusters(count, seed):
    return square(count, seed) + np.array([[0, 0], [100, 30], [20, 80]])[np.arange(count) % 3]


def town(count, seed):
    return polar(rng(seed).lognormal(0, 1.5, count), seed)


def hill(points):
    """Rough in the town, and level far out, where there is nothing to go by."""
    return waves(points) / (1 + np.sum(points**2, axis=1))


def strip(count, seed):
    return square(count, seed) * [25, 1]


def lines(count, each):
    """As from a few boreholes, each with a reading at many depths."""
    return np.stack(np.meshgrid(np.linspace(0, 1, count), np.linspace(0, 1, each)), axis=-1).reshape(-1, 2)


def ring(count, seed):
    return polar(rng(seed).uniform(2.7, 3, count), seed)


def case(draw=square, count=300, truth=waves, units=((1, 0), (0, 1)), origin=0, far=(), points=None):
    """Samples and tests in the caller's units, and the error of a thin-plate spline that knows the right units."""
    points = draw(count, 0) if points is None else points
    values = datasets.with_noise(truth(points), NOISE)
    tests = draw(1000, 1)
    plates = (RBFInterpolator(points, values, smoothing=weight) for weight in (1e-4, 1e-3, 1e-2))
    attainable = min(rms(plate(tests) - truth(tests)) for plate in plates)
    points, values = np.vstack([points, *far]), np.append(values, np.zeros(len(far)))
    return points @ units + origin, values, tests @ units + origin, truth(tests), attainable


KINDS = {
    "a far point": lambda: case(far=[[60, 40]]),
    "far points": lambda: case(far=[[100, 0], [-50, 90], [3, -120]], units=1e3 * np.eye(2), origin=[5e5, 4.2e6]),
    "(0, 0) on a map": lambda: case(far=[[-500, -4200]], units=1e3 * np.eye(2), origin=[5e5, 4.2e6]),
    "clusters": lambda: case(clusters, 600),
    "a town": lambda: case(town, 800, hill),
    "1:30": lambda: case(count=150, units=np.diag([30, 1])),
    "1:1000": lambda: case(count=150, units=np.diag([1000, 1])),
    "100,000:1": lambda: case(units=np.diag([1, 1e5]), origin=[2000, 3e5]),
    "1:30, turned": lambda: case(units=np.diag([30, 1]) @ turn(37)),
    "1:100, and a far point": lambda: case(units=np.diag([100, 1]), far=[[3, 40]]),
    "a grid at 1:1000": lambda: case(points=datasets.square_grid(14) * 0.54 + 0.5, units=np.diag([1000, 1])),
    "a strip": lambda: case(strip, 1200),
    "a strip at a bearing": lambda: case(strip, 1200, units=turn(52.5)),
    "a ring": lambda: case(ring, 600),
    "repeats": lambda: case(points=square(100).repeat(5, axis=0) + 1e-7 * square(500)),
}


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_the_mesh_suits_the_points(kind):
    points, values, tests, truth, attainable = kind()
    problem = sl.HTVProblem(points, values)
    lam = 0.005 / problem.mesh.fold_size
    assert problem.lam_range[0] < lam < problem.lam_range[1]
    assert rms(problem.solve(lam)(tests) - truth) < 1.8 * attainable  # these waves suit it better than HTV
    assert rms(sl.fit_adaptive_htv(points, values, lam)(tests) - truth) < 2.2 * attainable


@pytest.mark.parametrize("stretch", [30, 1000])
def test_unlike_axes_need_nothing_else(stretch):
    points, tests = square(150), square(1000, 1)
    fit = sl.fit_htv(points * [stretch, 1], waves(points))
    assert rms(fit(tests * [stretch, 1]) - waves(tests)) < 0.025


def test_a_stretched_mesh_keeps_the_meaning_of_lam():
    points, values, *_ = KINDS["1:30"]()
    fit = pickle.loads(pickle.dumps(sl.fit_htv(points, values, 1e-3)))
    plain = sl.Mesh(fit.mesh.vertices, fit.mesh.triangles)
    assert fit.objective == pytest.approx(np.sum((fit(points) - values) ** 2) + 1e-3 * plain.htv(fit.coefficients))
    assert fit.objective == pytest.approx(optimum(plain.H(points), values, plain.L, 1e-3), rel=1e-5)


@pytest.mark.parametrize("kind", ["a town", "1:30"])
def test_order_copies_and_units_do_not_change_the_mesh(kind):
    points, values, *_ = KINDS[kind]()
    copies = rng(0).integers(0, 4, len(values))
    rows = rng(1).permutation(np.arange(len(values)).repeat(copies))
    weighted = sl.HTVProblem(points, values, weights=copies).mesh
    moved = sl.HTVProblem(100 * points[rows] + 4e6, 7 * values[rows] - 3).mesh
    assert np.allclose((moved.vertices - 4e6) / 100, weighted.vertices, atol=1e-5)


def test_even_samples_keep_the_lattice():
    for points, values, _ in datasets.planes(), datasets.terrain(), datasets.roof_and_hill(30_000):
        assert isinstance(sl.HTVProblem(points, values).mesh, sl.HexLattice)


def test_a_ripple_on_a_large_trend_is_within_reach():
    points, tests = square(2000), 0.1 + 0.8 * square(1000, 1)

    def truth(points):
        return 3000 * points[:, 0] * (1 - points[:, 0]) + waves(5 * points)

    problem = sl.HTVProblem(points, truth(points))
    lowest = problem.solve(problem.lam_range[0], sparsify=False)
    assert rms(lowest(tests) - truth(tests)) < 1.1 * rms(problem.solve(1e-3, sparsify=False)(tests) - truth(tests))


def test_growth_does_not_stop_before_fine_waves_show():
    points, values, tests, truth, attainable = case(count=2000, truth=lambda points: waves(8 * points))
    assert rms(sl.fit_adaptive_htv(points, values, 0.005)(tests) - truth) < 2 * attainable


@pytest.mark.parametrize(
    ("points", "remedy"),
    [
        (square(50) * [1e9, 1], r"pass points / \[9.\d+e\+08, 0.9\d+\]"),
        (np.vstack([square(49), [1e9, 1e9]]), r"1 far from the rest, such as \(1e\+09, 1e\+09\)"),
    ],
)
def test_what_rounding_forbids_is_refused_with_a_remedy(points, remedy):
    with pytest.raises(ValueError, match=remedy):
        sl.fit_htv(points, np.arange(50))


@pytest.mark.parametrize("fit_surface", [sl.fit_htv, sl.fit_adaptive_htv])
@pytest.mark.parametrize("kind", ["far points", "1:1000", "a grid at 1:1000", "a ring"])
def test_the_exported_mesh_is_the_surface_over_the_hull(fit_surface, kind):
    points, values, *_ = KINDS[kind]()
    fit = fit_surface(points, values, 1e-3, sparsify=False, tol=1e-3)
    vertices, triangles, heights = fit.to_mesh()
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    areas = cross(b - a, c - a) / 2
    assert areas.min() > 0 and areas.sum() == pytest.approx(ConvexHull(points).volume)
    assert len(np.unique(triangles)) == len(np.unique(vertices, axis=0)) == len(heights)
    between = (points[1:] + points[:-1] + points.mean(axis=0)) / 3
    surface = LinearTriInterpolator(Triangulation(*vertices.T, triangles), heights)
    assert np.allclose(surface(*between.T).filled(np.nan), fit(between), atol=1e-6)
    assert Figure().add_subplot(projection="3d").plot_trisurf(*vertices.T, heights, triangles=triangles)


@pytest.mark.parametrize("lab", [labs.htv, labs.sparsify, labs.adaptive])
@pytest.mark.parametrize("kind", ["a far point", "1:1000"])
def test_the_labs_start_from_a_good_fit(lab, kind):
    points, values, tests, truth, _ = KINDS[kind]()
    assert rms(lab(points, values).wait().fit(tests) - truth) < 0.05


@pytest.mark.parametrize(("count", "each", "ratio"), [(6, 60, 30), (8, 100, 1000), (4, 100, 5)])
def test_a_few_lines_of_samples_fit_as_well_in_unlike_units(count, each, ratio):
    errors = []
    for units in np.eye(2), np.diag([ratio, 1]):
        points, values, tests, truth, _ = case(points=lines(count, each), units=units)
        errors.append(rms(sl.fit_htv(points, values)(tests) - truth))
    assert errors[1] < 1.3 * errors[0]
