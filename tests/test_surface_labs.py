"""Turning a view, lifting a vertex and turning the lattice."""

import numpy as np
import pytest

import splinelab as sl
from splinelab import datasets, labs
from splinelab.plots.relief import Relief

UNIT = 2 / np.sqrt(3)  # the size of each entry of L on a lattice


def relief(lab):
    return next(artist for ax in lab.screen.axes for artist in ax.artists if isinstance(artist, Relief))


@pytest.mark.parametrize("build", [labs.fold, labs.htv, labs.lattice, labs.complexity, labs.sparsify, labs.adaptive])
def test_a_drag_turns_the_view_and_leaves_the_fit(build):
    lab = build().wait()
    view, fit, picture = relief(lab), lab.fit, lab.png
    panel = list(lab.screen.axes).index(view.axes)
    near_side = -view.camera.turn[:, 1:].T * view.plan.size.min() / 2
    before, elevation = view.camera.project(near_side, 0)[0, 0], view.elevation
    lab.drag((0.5, 0.5), (0.6, 0.4), panel=panel)
    assert view.camera.project(near_side, 0)[0, 0] > before and view.elevation > elevation  # it follows the pointer
    assert lab.fit is fit and lab.png != picture
    assert lab.drag((0.5, 0.5), (0.5, -9), panel=panel) and view.elevation == 90
    assert lab.reset().wait().png == picture


def test_a_lifted_vertex_costs_what_it_does_on_paper():
    """Its six spokes become ridges and the six edges around them valleys, each of (2/√3)·lift."""
    lab = labs.lift().set(lift=0).drag((1, 0), (1, 1.5), panel=1)
    mesh, vertex, z, jumps, rows, change, htv = lab.fit
    assert mesh.vertices[vertex].tolist() == [1, 0] and lab.values["lift"] == z[vertex] == z.sum() == 0.75
    distances = np.linalg.norm(mesh.vertices[mesh.edges].mean(axis=1) - [1, 0], axis=1)
    expected = 0.75 * UNIT * (1.0 * np.isclose(distances, np.sqrt(3) / 2) - np.isclose(distances, 0.5))
    assert np.allclose(jumps, expected) and np.allclose(jumps, mesh.L @ z) and np.allclose(change, expected[rows])
    assert htv == pytest.approx(0.75 * 8 * np.sqrt(3))
    assert "12 rows of L, and changes 6 by −0.866 and 6 by +0.866 · HTV 10.392" in lab.status


def test_lifts_stay_and_their_folds_can_cancel():
    lab = labs.lift().set(lift=1).click(1, 0, panel=1)
    assert lab.values["lift"] == 0 and lab.set(lift=1).fit.z.sum() == 2
    assert lab.fit.htv == pytest.approx(16 * UNIT)  # of 24: on four edges, a spoke of one is the rim of the other
    assert lab.click(0, 0, panel=1).values["lift"] == 1
    assert lab.reset().fit.z.sum() == 0.5


def test_the_base_decides_what_a_lift_adds():
    lab = labs.lift()
    for base, added in ("flat", 1.2 * UNIT), ("a plane", 1.2 * UNIT), ("a dome", 0):
        without = lab.set(base=base, lift=0).fit.htv
        assert lab.set(lift=0.1).fit.htv - without == pytest.approx(added, abs=1e-12)
        assert f"this lift adds +{added:.3f}" in lab.status


def test_a_vertex_follows_the_pointer_in_3d_and_the_rest_of_the_panel_turns():
    lab = labs.lift()
    view = relief(lab)
    corner = np.array([[-3.0, 0]])
    foot, top = (view.axes.transData.inverted().transform(view.camera.project(corner, z))[0] for z in (0, 0.8))
    azimuth = view.azimuth
    lab.drag(foot, top)
    assert lab.fit.z[lab.fit.vertex] == 0.8 and np.allclose(lab.fit.mesh.vertices[lab.fit.vertex], corner)
    assert (
        len(lab.fit.rows) == 3 and view.azimuth == azimuth
    )  # the rim cannot fold, which leaves one spoke and two more
    z = lab.fit.z
    assert np.array_equal(lab.drag((0.02, 0.02), (0.3, 0.02)).fit.z, z) and view.azimuth != azimuth


def test_pointing_at_an_edge_writes_out_its_row():
    lab = labs.lift().hover(0.5, 0, panel=1)
    formula, value = lab.status.split(" is ")[1].split(" · ")[0].replace("−", "-").split(" = ")
    assert eval(formula.replace("(2/√3)·", "UNIT * "), {"z": lab.fit.z, "UNIT": UNIT}) == pytest.approx(-0.5 * UNIT)
    assert float(value) == -0.577
    assert lab.hover(7.2, 0, panel=2).status.startswith("settled · row 7 of Lz")


def test_the_folds_turn_with_the_lattice():
    lab = labs.lattice()
    points, values, _ = datasets.ridge()
    objectives = {}
    for angle in 0, 20, 50:
        fit = lab.set(angle=angle).wait().fit
        runs = np.diff(fit.folds, axis=1)[:, 0] @ [1, 1j]
        assert np.allclose(np.exp(6j * np.angle(runs)), np.exp(6j * np.radians(angle)))
        assert fit.objective == pytest.approx(sl.fit_htv(points, values, fit.lam, mesh=fit.mesh).objective)
        objectives[angle] = fit.objective
    assert objectives[20] < objectives[0] < objectives[50]
    assert lab.drag((0.5, 0), (0.5, 0.5)).values["angle"] == (50 + 45) % 60
    assert lab.reset().values["angle"] == 0


@pytest.mark.parametrize("build", [labs.lattice, labs.htv])
def test_axes_in_very_unlike_units_start_from_a_good_fit(build):
    points, values, _ = datasets.planes()
    fit = build(points * [3000, 0.005], values).wait().fit
    assert np.std(fit.fitted - values) < 0.2 * np.std(values)
