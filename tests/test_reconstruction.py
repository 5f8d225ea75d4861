"""fit_image with a forward operator, or with bounds."""

import pickle

import numpy as np
import pytest
from PIL import Image
from reference import conic_minimiser
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

import splinelab as sl
from splinelab import datasets, operators, solvers
from splinelab.spaces.pixels import pixel_centres

rng = np.random.default_rng
SHAPE = 10, 12
TRUTH = datasets.shrunk(datasets.portrait(), 16)[8:18, 10:22]
GAUSSIAN = rng(0).normal(size=(60, 120))
DIFFERENCES = sparse.kron(sparse.eye_array(10), np.diff(np.eye(12), axis=0))
OPERATORS = {
    "blur": operators.Blur(SHAPE, 1),
    "fourier": operators.Fourier.rows(SHAPE, 0.5),
    "radon": operators.Radon(SHAPE, 5),
    "huge": 1e6 * GAUSSIAN,
    "zeros and ones": (GAUSSIAN > 0).astype(int),
    "tiny and complex": aslinearoperator(1e-6 * (GAUSSIAN[:30] + 1j * GAUSSIAN[30:])),
    "blind to constants": sparse.vstack([DIFFERENCES, sparse.eye_array(108, 120, k=12) - sparse.eye_array(108, 120)]),
}


def as_matrix(operator):
    return aslinearoperator(operator) @ np.eye(operator.shape[1])


def measured(operator, noise=0.03, truth=TRUTH):
    clean = aslinearoperator(operator) @ truth.ravel()
    return clean + noise * clean.std() * rng(1).normal(size=len(clean))


def objectives(fit, A, data, penalty, bounds=(None, None)):
    """The fit's objective, worked out from its coefficients, and Clarabel's optimum."""
    space = fit.problem.space
    H = A @ space.H(pixel_centres(SHAPE, 12, 10)).toarray()
    unit = np.linalg.norm(H, 2)
    H, y = np.vstack([H.real, H.imag]) / unit, np.concatenate([data.real, data.imag]) / unit
    lam = fit.lam / unit**2
    L = sl.Mesh(space.vertices, space.triangles).L if penalty == "htv" else fit.problem.L.tocsr()
    groups = L.shape[0] if penalty == "htv" else 120
    parts = [2**0.5 * L[:120], 2**0.5 * L[120:]] if penalty == "hessian" else [L]  # the nuclear norm is the larger

    def cost(c):
        lengths = [np.linalg.norm((G @ c).reshape(-1, groups), axis=0) for G in parts]
        return unit**2 * (np.sum((H @ c - y) ** 2) + lam * np.max(lengths, axis=0).sum())

    best = conic_minimiser(sparse.csr_array(H), y, [lam * G for G in parts], groups, shared=True, box=bounds)
    return cost(fit.coefficients[:, 0]), cost(best)


@pytest.mark.parametrize("penalty", ["htv", "tv", "hessian"])
@pytest.mark.parametrize("name", OPERATORS)
def test_converged_is_true_for_every_kind_of_operator(name, penalty, device):
    A, data = as_matrix(OPERATORS[name]), measured(OPERATORS[name])
    unit = np.linalg.norm(A, "fro") ** 2 / 120
    for bounds, lams in ((None, None), [0.03, 0.002]), ((0.3, 0.7), [0.01]):
        problem = sl.ReconstructionProblem(
            data, OPERATORS[name], shape=SHAPE, penalty=penalty, bounds=bounds, device=device
        )
        for fit in problem.path(unit * np.array(lams)):
            ours, optimum = objectives(fit, A, data, penalty, bounds)
            assert fit.converged and fit.objective == pytest.approx(ours, rel=1e-5)
            assert 1 - 1e-5 <= ours / optimum <= 1 + 1e-3
            assert np.allclose(fit.fitted, A @ fit.image.ravel(), rtol=0, atol=1e-5 * np.abs(data).max())
    assert fit.image.min() >= 0.3 and fit.image.max() <= 0.7


@pytest.mark.parametrize("penalty", ["htv", "tv", "hessian"])
@pytest.mark.parametrize("bounds", [(0.4, None), (None, 0.5), (2, 3)])
def test_bounds_on_plain_denoising(penalty, bounds):
    noisy = datasets.with_noise(TRUTH, 0.1)
    fit = sl.fit_image(noisy, 0.05, penalty=penalty, bounds=bounds)
    ours, optimum = objectives(fit, np.eye(120), noisy.ravel(), penalty, bounds)
    assert 1 - 1e-5 <= ours / optimum <= 1 + 1e-3 and fit.objective == pytest.approx(ours, rel=1e-5)
    assert np.allclose(fit.image, fit.unclipped.clip(min(noisy.min(), 0), max(noisy.max(), 1)).clip(*bounds))


@pytest.mark.parametrize("penalty", ["htv", "tv", "hessian"])
@pytest.mark.parametrize("bounds", [(None, None), (0.45, 0.5)])
def test_a_large_lam_converges(penalty, bounds):
    blur, data = OPERATORS["blur"], measured(OPERATORS["blur"])
    problem = sl.ReconstructionProblem(data, blur, penalty=penalty, bounds=bounds)
    for lam in 0.5, 5, 100:
        ours, optimum = objectives(problem.solve(lam), as_matrix(blur), data, penalty, bounds)
        assert 1 - 1e-5 <= ours / optimum <= 1 + 1e-3
    assert problem.solve(1e14).objective == pytest.approx(optimum, rel=1e-3)


@pytest.mark.parametrize(
    ("operator", "noise", "penalty"),
    [
        (operators.Blur((32, 32), 1.2), 0.1, "htv"),
        (operators.Fourier.rows((48, 48), 0.4), 0.03, "tv"),
        (operators.Radon((32, 32), 14), 0.05, "tv"),
        (rng(0).normal(size=(400, 24 * 24)), 0.2, "htv"),
    ],
)
def test_automatic_lam_is_nearly_the_best(operator, noise, penalty):
    side = round(operator.shape[1] ** 0.5)
    truth = datasets.shrunk(datasets.portrait()[40:424, 60:444], 384 // side)
    problem = sl.ReconstructionProblem(measured(operator, noise, truth), operator, shape=truth.shape, penalty=penalty)
    scores = [sl.psnr(fit.image, truth) for fit in problem.path(problem.choose_lam() * 2.0 ** np.arange(3, -4, -1))]
    assert 0 < np.argmax(scores) < 6 and scores[3] > max(scores) - 0.5


@pytest.mark.parametrize("penalty", ["htv", "tv"])
def test_data_that_say_little(penalty):
    blur = OPERATORS["blur"]
    for level in 0.0, 0.3:
        assert np.allclose(sl.fit_image(np.full(SHAPE, level), operator=blur, penalty=penalty).image, level)
    mean = sl.fit_image([0.4], operator=np.full((1, 120), 1 / 120), shape=SHAPE, penalty=penalty)
    assert np.allclose(mean.image, 0.4)
    assert np.allclose(sl.fit_image([1.0, 1.2], operator=[[2], [2]], shape=(1, 1), penalty=penalty).image, 0.55)


def test_few_exact_measurements_recover_a_simple_picture():
    blocks = np.kron([[0.2, 0.9, 0.4], [0.6, 0.1, 0.8]], np.ones((5, 4)))
    fit = sl.fit_image(GAUSSIAN @ blocks.ravel(), 0, operator=GAUSSIAN, shape=SHAPE, penalty="tv", max_iter=2000)
    assert np.allclose(fit.image, blocks, atol=1e-3)


def test_no_penalty_on_noisy_data_soon_says_why_it_fails():
    truth = datasets.shrunk(datasets.mri(), 16)
    blur = operators.Blur(truth.shape, 2)
    with pytest.warns(sl.ConvergenceWarning, match="No picture fits these data exactly.* Raise lam, or leave it out"):
        fit = sl.fit_image(measured(blur, 0.01, truth), 0, operator=blur)
    assert not fit.converged and fit.iterations < 1000


def test_the_identity_is_denoising():
    pixels = np.uint8(255 * TRUTH)
    expected = sl.fit_image(pixels, 0.05)
    for data in pixels, Image.fromarray(pixels), (pixels / 255).ravel().tolist():
        fit = sl.fit_image(data, 0.05, operator=sparse.eye_array(120), shape=SHAPE)
        assert fit.objective == pytest.approx(expected.objective, rel=1e-3)
        assert fit.to_pil().size == (12, 10) and fit.plot().has_data()


def test_an_offset_changes_nothing_else():
    blur, data = OPERATORS["blur"], measured(OPERATORS["blur"])
    plain, raised = (sl.fit_image(data + offset, 0.003, operator=blur) for offset in (0, 1e6))
    assert np.allclose(raised.image - 1e6, plain.image, atol=1e-3)


@pytest.mark.parametrize("name", ["fourier", "huge", "tiny and complex"])
def test_colours_are_measured_alike(name):
    A = OPERATORS[name]
    data = np.column_stack([measured(A, truth=each) for each in (TRUTH, 1 - TRUTH, TRUTH[::-1])])
    options = {"lam": 0.01 * np.linalg.norm(as_matrix(A), 2) ** 2, "operator": A, "shape": SHAPE, "bounds": (0.2, None)}
    fit = sl.fit_image(data, **options)
    assert fit.image.shape == (*SHAPE, 3) and fit.fitted.shape == data.shape
    assert fit.objective == pytest.approx(sum(sl.fit_image(each, **options).objective for each in data.T), rel=1e-3)
    assert pickle.loads(pickle.dumps(fit)).objective == fit.objective


def test_pylops_operators_know_their_shape():
    pylops = pytest.importorskip("pylops")
    for A in pylops.Smoothing2D((3, 3), SHAPE), pylops.signalprocessing.FFT2D(SHAPE):
        data = A @ TRUTH
        expected = sl.fit_image(data, 0.01, operator=A.todense(), shape=SHAPE)
        assert sl.fit_image(data, 0.01, operator=A).objective == pytest.approx(expected.objective, rel=1e-3)


def by_functions(matvec, rmatvec=None, dtype=float):
    return LinearOperator((60, 120), matvec, rmatvec, dtype=dtype)


COMPLEX = GAUSSIAN + 1j * GAUSSIAN[::-1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"operator": by_functions(GAUSSIAN.dot, (1.01 * GAUSSIAN.T).dot)}, "wrong adjoint"),
        ({"operator": by_functions(GAUSSIAN.dot, GAUSSIAN[::-1].T.dot)}, "wrong adjoint"),
        ({"operator": by_functions(COMPLEX.dot, COMPLEX.T.dot, complex)}, "wrong adjoint"),
        ({"operator": by_functions(GAUSSIAN.dot)}, "operator must have both matvec and its adjoint"),
        ({"operator": by_functions(GAUSSIAN[1:].dot, GAUSSIAN.T.dot)}, "its matvec does not fit"),
        ({"operator": np.sin}, "operator must be a matrix or a LinearOperator"),
        ({"operator": np.nan * GAUSSIAN}, "operator contains NaN"),
        ({"operator": 0 * GAUSSIAN}, "operator maps every picture to 0"),
        ({"operator": GAUSSIAN[1:]}, "data must have an entry for each of the operator's 59 rows"),
        ({"operator": OPERATORS["blur"], "shape": (12, 10)}, "operator was made for"),
        ({"operator": OPERATORS["blur"], "image": TRUTH.T}, "but the operator gives"),
        ({"operator": None}, "shape must be left out"),
        ({"shape": None}, "shape must be the picture's"),
        ({"shape": (10, 10)}, "operator has 120 columns"),
        ({"image": np.full(60, np.nan * 1j)}, "data contains NaN"),
        ({"upscale": 2}, "upscale must be left out"),
        ({"bounds": (1, 0)}, "bounds must have low < high"),
        ({"bounds": 0}, "bounds must be a pair"),
        ({"solver": solvers.ADMM()}, "solver must be left out"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(ValueError, match=message):
        sl.fit_image(**{"image": np.arange(60.0), "lam": 0.1, "operator": GAUSSIAN, "shape": SHAPE, **changes})
