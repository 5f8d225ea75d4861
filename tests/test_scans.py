"""Chapter 14's instruments, its rivals and its lab."""

import numpy as np
import pytest
from PIL import Image
from skimage.transform import iradon

import splinelab as sl
from splinelab import datasets, labs
from splinelab.experiments.reconstructions import tuned
from splinelab.experiments.scans import INSTRUMENTS, inverse_filter, scan
from splinelab.experiments.tikhonov import Tikhonov

SMALL = datasets.phantom(48)


@pytest.mark.parametrize("shape", [(128, 128), (126, 160)])
@pytest.mark.parametrize("instrument", INSTRUMENTS)
def test_both_grids_see_a_smooth_scene_in_the_same_place(instrument, shape):
    """A shift of half a fine pixel would make a difference of 2% or more."""
    y, x = np.indices(shape)
    measured = scan(np.exp(-((x - 75) ** 2 + (y - 50) ** 2) / 300), instrument, noise=0)
    assert np.linalg.norm(measured.data - measured.A(measured.truth)) < 0.005 * np.linalg.norm(measured.data)


@pytest.mark.parametrize("instrument", INSTRUMENTS)
def test_the_data_hold_detail_that_the_coarse_grid_lacks(instrument):
    coarse = np.kron(datasets.shrunk(SMALL, 2), np.ones((2, 2)))
    first, second = (scan(scene, instrument) for scene in (SMALL, coarse))
    assert np.allclose(first.truth, second.truth) and np.abs(first.data - second.data).max() > 1e-3


def test_the_direct_inversions():
    ct = scan(datasets.phantom(), "CT")
    theirs = iradon(ct.data / ct.A.pixel_size, ct.A.angles, 128, circle=False)
    assert sl.psnr(ct.direct, ct.truth) >= sl.psnr(theirs, ct.truth)  # they interpolate the noise differently
    full = scan(datasets.pyramids(), "CT", severity=1, noise=0)
    assert sl.psnr(full.direct, full.truth) > 45
    blur = sl.operators.Blur(SMALL.shape, 1)
    assert inverse_filter(blur, blur(SMALL)) == pytest.approx(SMALL, abs=1e-8)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("instrument", INSTRUMENTS)
def test_tikhonov_solves_its_least_squares_problem(instrument, order):
    measured = scan(SMALL[::2, ::2], instrument)
    A, y = measured.A @ np.eye(144), measured.data.ravel()
    steps = np.diff(np.eye(12), axis=0)
    gradient = np.vstack([np.kron(steps, np.eye(12)), np.kron(np.eye(12), steps)])
    D = gradient if order == 1 else gradient.T @ gradient
    stacked = np.vstack([A.real, A.imag, np.sqrt(0.03) * D])
    exact = np.linalg.lstsq(stacked, np.concatenate([y.real, y.imag, np.zeros(len(D))]))[0]
    *_, fit = Tikhonov(measured.A, measured.data, order).steps(0.03)
    assert fit.converged and fit.unclipped.ravel() == pytest.approx(exact, abs=2e-3)


@pytest.mark.parametrize("start", [1e-4, 0.1])
def test_tuning_finds_the_best_lam_from_either_side(start):
    measured = scan(SMALL, "blur", severity=2)
    fits = sl.ReconstructionProblem(measured.data, measured.A, penalty="tv").path(np.geomspace(1e-4, 0.1, 13))
    best = max(sl.psnr(fit.image.clip(0, 1), measured.truth) for fit in fits)
    assert tuned(measured, "tv", start).psnr == pytest.approx(best, abs=0.2)


def test_the_lab_takes_a_picture_of_any_shape():
    photo = Image.fromarray((255 * datasets.portrait(colour=True)[150:251]).astype(np.uint8))
    lab = labs.reconstruction(photo, 0.003, device="cpu").set(penalty="tv")
    for operator in INSTRUMENTS:
        shown = lab.set(operator=operator).wait().fit.image.clip(0, 1)
        assert sl.psnr(shown, photo.convert("L").resize((128, 32), Image.Resampling.BOX)) > 19
