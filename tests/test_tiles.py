"""Large pictures, against the same picture solved at once. The tiles are made small, so that this is quick."""

import copy
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import splinelab as sl
from splinelab.core import stitching
from splinelab.models import TiledFit, restore
from splinelab.spaces import tiles

FACE = sl.datasets.portrait()[100:250, 150:343]
NOISY = FACE + 0.05 * np.random.default_rng(0).normal(size=FACE.shape)
COLOUR = (255 * np.dstack([NOISY, NOISY[::-1], 1 - NOISY]).clip(0, 1)).astype(np.uint8)
SCATTERED = np.random.default_rng(1).random(FACE.shape) < 0.3


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(restore, "MOST_UNTILED", 10_000)
    monkeypatch.setattr(tiles, "SIDE", 80)
    monkeypatch.setattr(tiles, "STRIP", 9000)


def objective(problem, fit):
    """From the whole picture's own matrices."""
    c = fit.coefficients.astype(float)
    misfit = np.sum((problem.space.H(problem.centres) @ c - problem.y.reshape(len(problem.y), -1)) ** 2)
    return misfit + fit.lam * problem.penalty.value(problem.canvas.stencil.tocsr() @ c)


@pytest.mark.parametrize(
    ("picture", "lam", "model"),
    [
        (NOISY, 0.03, {}),
        (NOISY, 0.3, {}),
        (NOISY, 0.5, {"penalty": "tv"}),
        (NOISY, 0.03, {"penalty": "hessian", "bounds": (0.2, 0.7)}),
        (COLOUR, 0.03, {}),
        (1e6 + 1e3 * NOISY, 30, {}),
        (FACE, 0.005, {"mask": SCATTERED}),
    ],
)
def test_tiles_reach_the_optimum_of_the_whole(picture, lam, model):
    fit = sl.fit_image(picture, lam, **model)
    problem = sl.ImageProblem(picture, **model)
    best = problem.solve(lam, tol=2e-4)
    assert isinstance(fit, TiledFit) and fit.converged
    assert fit.objective == pytest.approx(objective(problem, fit), rel=1e-6)
    assert fit.objective <= (1 + 1e-3) * best.objective
    assert fit.image.shape == best.image.shape
    assert np.std(fit.image - best.image) < 0.005 * np.std(best.image)


def test_a_vertex_on_a_cut_is_written_by_the_earlier_tile():
    """The later one may see it as still fading in, and would then disagree with a value that nobody wrote."""
    assert tiles.Span(0, 432, 864).share(432 + np.array([-1e-12, 0, 1e-12])).all()


def test_no_seam_shows():
    difference = sl.fit_image(NOISY, 0.1).image - sl.ImageProblem(NOISY).solve(0.1, tol=2e-4).image
    for axis in 0, 1:
        assert np.abs(np.diff(difference, axis=axis)).mean(axis=1 - axis).max() < 0.2 / 255


def test_a_hole_that_holds_whole_tiles_is_filled_with_the_plane_around_it():
    rows, columns = np.mgrid[:80, :400] / 400
    plane = 0.2 + 0.3 * rows + 0.4 * columns
    known = np.ones(plane.shape, bool)
    known[:, 96:304] = False
    fit = sl.fit_image(np.where(known, plane, np.nan), 0.01, mask=known)
    assert np.abs(fit.image - plane).max() < 1 / 255


def test_tiles_that_cannot_agree_say_so(monkeypatch):
    monkeypatch.setattr(stitching, "WIDEST_MARGIN", 16)
    with pytest.warns(sl.ConvergenceWarning, match="tiles .* disagree.* Lower lam"):
        assert not sl.fit_image(NOISY, 30, penalty="tv").converged


def test_lam_is_chosen_as_for_the_whole():
    assert sl.fit_image(NOISY).lam == pytest.approx(sl.ImageProblem(NOISY).choose_lam(), rel=0.05)


def test_a_transparent_photo_is_used_like_any_fit():
    alpha = np.full(FACE.shape, 255, np.uint8)
    alpha[:, 100:] = 0
    photo = Image.fromarray(np.dstack([COLOUR, alpha]))
    fit = sl.fit_image(photo, 0.03)
    whole = sl.ImageProblem(photo).solve(0.03)
    saved = fit.to_pil()
    assert saved.mode == "RGBA" and np.array_equal(np.asarray(saved)[..., 3], alpha)
    assert np.abs(np.asarray(saved, float) - np.asarray(whole.to_pil()))[:, :100].mean() < 0.1
    assert np.allclose(fit([[40.5, 90.5]]), fit.unclipped[90, 40], atol=1e-5)
    assert fit.plot(Figure().subplots()).images[0].get_array().shape == (*FACE.shape, 4)
    for again in pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit):
        assert np.array_equal(again.image, fit.image)


def test_a_fit_does_not_change_with_the_callers_array():
    mine = COLOUR.copy()
    fit = sl.fit_image(mine, 0.03)
    mine[:] = 0
    assert np.abs(fit.image - COLOUR / 255).mean() < 0.05


def test_a_missing_value_is_found_by_its_own_index():
    spoilt = np.tile(NOISY, (5, 5))
    spoilt[700, 7] = np.nan
    with pytest.raises(ValueError, match="NaN .* 700, 7"):
        sl.fit_image(spoilt, 0.03)


def test_past_the_limit_the_error_says_how_to_shrink():
    with pytest.raises(ValueError, match=r"8000 × 8000 .* 51,000,000.* image.reduce\(2\)"):
        sl.fit_image(Image.new("1", (8000, 8000)))
