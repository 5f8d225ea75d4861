"""The 3-D view and the plan, against rays followed step by step and against the pixels themselves."""

import numpy as np
import pytest
from lab_checks import faults
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.tri import LinearTriInterpolator, Triangulation
from scipy.spatial import KDTree

import splinelab as sl
from splinelab import datasets, labs, plots
from splinelab.plots.facets import CORNERS, Facets, facet_colours
from splinelab.plots.marks import Dots
from splinelab.plots.plan import Plan
from splinelab.plots.relief import Relief, _View


def survey(shape, bearing):
    """400 spot heights, in metres on a UTM grid."""
    rng = np.random.default_rng(0)
    u, v = rng.uniform(size=(2, 400))
    along, across = {
        "strip": (5000 * u, 200 * v),
        "road": (5000 * u, 600 * np.sin(7 * u) + 20 * v),
        "L": np.where(np.arange(400) % 2, [3000 * u, 200 * v], [200 * v, 3000 * u]),
    }[shape]
    sites = (along + 1j * across) * np.exp(1j * np.radians(bearing)) + 512_000 + 4_200_000j
    return np.column_stack([sites.real, sites.imag]), 300 + 30 * np.sin(along / 600) + rng.normal(size=400)


def relief_of(mesh, z, over, azimuth, elevation, sharp=True):
    figure = Figure(figsize=(4, 4), dpi=90)
    ax = figure.add_axes((0.1, 0.25, 0.8, 0.65))
    ax.set_axis_off()
    plan = Plan(over, ("east", "north"))
    relief = ax.add_artist(Relief(plan, (0, 1), "up", lambda: sharp))
    relief.surface = Facets(plan, mesh, 1)
    relief.surface.z = z
    relief.azimuth, relief.elevation = azimuth, elevation
    return relief


def pixels(figure):
    """From the bottom up, as display coordinates are."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[::-1, :, :3].astype(int)


def rough():
    rng = np.random.default_rng(1)
    vertices = np.vstack([CORNERS, rng.uniform(-1, 1, (25, 2))])
    return sl.Mesh(vertices), rng.uniform(size=29)


@pytest.mark.parametrize(("azimuth", "elevation"), [(0, 30), (90, 5), (-33, 20), (200, 60)])
def test_each_pixel_shows_the_first_facet_that_its_ray_meets(azimuth, elevation):
    mesh, z = rough()
    relief = relief_of(mesh, z, 0.9 * CORNERS, azimuth, elevation, sharp=False)
    view, camera = _View(relief.surface, relief.camera, sharp=False), relief.camera
    triangulation = Triangulation(*mesh.vertices.T, mesh.triangles)
    colours = facet_colours(mesh.gradients(z), 1)
    depths = np.linspace(-1.3, 1.3, 3001)
    sin, cos = np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))
    picture, right, met = view.pixels(), 0, 0
    for column, row in np.random.default_rng(0).integers(view.seen.shape, size=(300, 2)):
        x, y = view.corner + [column + 0.5, row + 0.5]
        sideways = (x - camera.project(np.zeros((1, 2)), 0)[0, 0]) / camera.scale
        places = np.column_stack([sideways * cos - depths * sin, sideways * sin + depths * cos])
        places = places[np.abs(places).max(axis=1) < 0.9]
        over = camera.project(places, LinearTriInterpolator(triangulation, z)(*places.T).data)[:, 1] > y
        crossings = np.flatnonzero(np.diff(over))
        if not len(crossings):
            right += picture[row, column, 3] == 0
            continue
        met += 1
        facet = triangulation.get_trifinder()(*places[crossings[:1]].T)[0]
        from_above = not over[crossings[0]]
        right += picture[row, column, 3] == 255 and (picture[row, column, :3] == colours[facet]).all() == from_above
    assert met > 60 and right >= 297  # a ray's steps can straddle an edge


def test_a_sample_behind_a_ridge_is_dimmed_until_the_view_goes_round():
    mesh = sl.HexLattice(16, 0.25)
    z = np.maximum(1 - 2 * np.abs(mesh.vertices[:, 1]), 0)
    sample = np.array([[0, 0.7, 0.05]])
    darkest = []
    for azimuth in 0, 180:
        relief = relief_of(mesh, z, CORNERS, azimuth, 15)
        relief.marks = [Dots(sample, 6)]
        column, row = relief.camera.project(sample[:, :2], sample[:, 2])[0].astype(int)
        darkest.append(pixels(relief.figure)[row, column].max())
    assert darkest[0] > 100 and darkest[1] == 0


@pytest.mark.parametrize("ratio", [1, 2.8])
def test_the_plan_has_its_true_proportions(ratio):
    mesh = sl.Mesh(CORNERS * [ratio, 1])
    for azimuth, expected in (0, ratio), (90, 1 / ratio):
        relief = relief_of(mesh, np.zeros(4), mesh.vertices, azimuth, 90)
        rows, columns = np.nonzero(_View(relief.surface, relief.camera, sharp=True).pixels()[..., 3] > 127)
        assert (np.ptp(columns) + 1) / (np.ptp(rows) + 1) == pytest.approx(expected, rel=0.02)


def test_no_face_has_the_colour_of_the_page():
    directions = np.exp(1j * np.linspace(0, 2 * np.pi, 200))[:, None] * [0, 1, 1e6]
    colours = facet_colours(np.column_stack([directions.real.ravel(), directions.imag.ravel()]), 1)
    lightness = colours @ [0.2126, 0.7152, 0.0722]
    assert lightness.min() > 50 and lightness.max() < 215


@pytest.mark.parametrize("azimuth", range(-170, 180, 50))
def test_the_view_has_its_scales_and_stays_in_its_panel(azimuth):
    mesh, z = rough()
    for elevation in 3, 35, 90:
        relief = relief_of(mesh, 5 * z - 2, CORNERS, azimuth, elevation)  # well beyond the heights that it was given
        rows, columns = np.nonzero(pixels(relief.figure).min(axis=2) < 255)
        assert relief.bounds.padded(1).count_contains(np.column_stack([columns, rows])) == len(rows)
        if elevation == 35:
            assert {"east", "north", "up", "2"} <= set(relief.written)


def test_a_huge_mesh_looks_like_a_small_one():
    pictures = []
    for size in 24, 300:
        mesh = sl.HexLattice(size, 4 / size)
        relief = relief_of(mesh, np.abs(mesh.vertices[:, 1]), CORNERS, -30, 30, sharp=False)
        pictures.append(pixels(relief.figure))
    assert not relief.surface.sheet(sharp=False).exact
    assert np.mean(np.abs(pictures[0] - pictures[1]).max(axis=2) > 20) < 0.01


@pytest.mark.parametrize(
    ("shape", "bearing"), [("strip", 0), ("strip", 3), ("strip", 37), ("strip", 90), ("L", 40), ("road", 160)]
)
def test_a_fit_fills_its_plot_and_its_folds_stay_near_the_samples(shape, bearing):
    points, heights = survey(shape, bearing)
    fit = sl.fit_htv(points, heights, 0.01, sparsify=False)
    for plot in fit.plot, lambda ax: plots.plot_folds(fit, ax):
        ax = plot(Figure(figsize=(5, 4), layout="constrained").subplots())
        picture = pixels(ax.figure)
        samples = ax.transData.transform(points)  # whatever a caller adds is in map coordinates
        assert np.ptp(samples, axis=0).min() > 140 and ax.bbox.count_contains(samples) == len(points)
        boxes = [label.get_window_extent() for label in ax.get_xticklabels() + ax.get_yticklabels()]
        assert len(boxes) >= 4 and all(box.count_overlaps(boxes) == 1 for box in boxes)
    rows, columns = np.nonzero(np.abs(picture - 255 * np.array(to_rgb(plots.ORANGE))).max(axis=2) < 40)
    gaps, _ = KDTree(samples).query(np.column_stack([columns, rows]))
    assert len(gaps) > 500 and gaps.max() < 0.08 * ax.bbox.size.max()


def test_a_slanting_strip_can_be_explored():
    lab = labs.explore(sl.HTVProblem(*survey("strip", 37))).wait()
    assert faults(lab.set(lam=30).wait()) == [] and min(lab.screen.axes[0].bbox.size) > 200


def test_the_ground_between_lines_or_scattered_samples_is_drawn():
    lines = np.column_stack([np.arange(180) % 3, np.linspace(0, 2, 180)])
    for points in lines, *(datasets.planes(count)[0] for count in (5, 12, 40, 2000)):
        plan = Plan(points)
        assert plan.covers(0.999 * plan.drawn((points + np.roll(points, 1, axis=0)) / 2)).mean() > 0.99


@pytest.mark.parametrize(
    ("lab", "shape", "bearing"),
    [
        (labs.htv, "strip", 0),
        (labs.htv, "road", 20),
        (labs.sparsify, "strip", 90),
        (labs.adaptive, "strip", 125),
        (labs.complexity, "strip", 60),
        (labs.lattice, "L", 40),
    ],
)
def test_a_survey_is_readable_in_the_labs(lab, shape, bearing):
    shown = lab(*survey(shape, bearing)).wait()
    for width in 900, 400:
        shown.screen.resize(width)
        assert faults(shown) == []
        maps = [ax for ax in shown.screen.axes if ax.artists]
        assert min(min(ax.bbox.size) for ax in maps) > (60 if shape == "road" else 110)
    shown.close()
