"""The forward operators, against SciPy, scikit-image and closed forms."""

import copy
import pickle

import numpy as np
import pytest
import torch
from PIL import Image
from scipy import fft, ndimage, signal
from scipy.sparse.linalg import lsqr
from skimage.transform import iradon, radon

from splinelab.operators import Blur, Fourier, Radon

SHAPES = [(24, 24), (17, 30), (31, 12), (1, 9), (2, 1)]
KERNEL = np.random.default_rng(0).normal(size=(4, 7))
ANGLES = [0, 90, 45, 135, 180, -20, 33.3, 61, 200, 290, 33.3]
OPERATORS = {
    "Gaussian": lambda shape: Blur(shape, 1.5),
    "kernel": lambda shape: Blur(shape, KERNEL),
    "wrap": lambda shape: Blur(shape, KERNEL, border="wrap"),
    "valid": lambda shape: Blur(shape, KERNEL[: shape[0], : shape[1]], border="valid"),
    "rows": lambda shape: Fourier.rows(shape, 0.4),
    "mask": lambda shape: Fourier(noise(shape) > -0.5),
    "angles": lambda shape: Radon(shape, ANGLES),
    "one angle": lambda shape: Radon(shape, [80]),
    "few detectors": lambda shape: Radon(shape, 7, detectors=5, pixel_size=0.3),
}


def noise(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def data_for(A, *batch):
    real, imaginary = noise((2, *batch, *A.data_shape), seed=1)
    return real + 1j * imaginary if A.dtype.kind == "c" else real


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", OPERATORS)
def test_adjoint(name, shape):
    A = OPERATORS[name](shape)
    x, y = noise(shape), data_for(A)
    assert np.vdot(A(x), y).real == pytest.approx(np.vdot(x, A.back_project(y)), rel=1e-10)


@pytest.mark.parametrize("name", OPERATORS)
def test_scipy_sees_a_matrix_and_its_conjugate_transpose(name):
    A = OPERATORS[name]((6, 9))
    matrix = A @ np.eye(54)
    x = noise((6, 9))
    assert matrix @ x.ravel() == pytest.approx(A(x).ravel())
    assert A(x.ravel()) == pytest.approx(A(x).ravel())
    assert A @ (1j * x.ravel()) == pytest.approx(1j * A(x).ravel())
    assert A.H @ np.eye(len(matrix)) == pytest.approx(matrix.conj().T)
    y = (1 + 2j) * data_for(A).ravel()
    ridge = np.linalg.solve(matrix.conj().T @ matrix + np.eye(54), matrix.conj().T @ y)
    assert lsqr(A, y, damp=1, atol=1e-12, btol=1e-12)[0] == pytest.approx(ridge, abs=1e-6)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("name", OPERATORS)
def test_batches_in_single_precision(name, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA card")
    A = OPERATORS[name]((17, 30))
    x, y = noise((2, 3, 17, 30)), data_for(A, 2, 3)
    single = torch.complex64 if A.dtype.kind == "c" else torch.float32
    data = A.forward(torch.tensor(x, dtype=torch.float32, device=device))
    pixels = A.backward(torch.tensor(y, dtype=single, device=device))
    assert (data.dtype, pixels.dtype, data.device.type) == (single, torch.float32, device)
    assert data[1, 2].cpu().numpy() == pytest.approx(A(x[1, 2]), abs=1e-4)
    assert pixels[1, 2].cpu().numpy() == pytest.approx(A.back_project(y[1, 2]), abs=1e-4)


@pytest.mark.parametrize("name", OPERATORS)
def test_autograd_finds_the_same_adjoint(name):
    A = OPERATORS[name]((17, 30))
    x, y = torch.zeros(2, 17, 30, dtype=torch.float64, requires_grad=True), torch.tensor(data_for(A, 2))
    A.forward(x).backward(y)
    assert x.grad.numpy() == pytest.approx(A.backward(y).numpy())


@pytest.mark.parametrize("name", OPERATORS)
def test_nothing_leaves_the_tensors_device(name):
    """The meta device holds no numbers, so a copy to the CPU fails, and so does a constant left there."""
    A = OPERATORS[name]((17, 30))
    pixels = A.backward(A.forward(torch.empty(3, 17, 30, device="meta")))
    assert (pixels.shape, pixels.device.type) == ((3, 17, 30), "meta")


@pytest.mark.parametrize("name", OPERATORS)
def test_pictures_as_people_bring_them(name):
    photo = np.random.default_rng(0).integers(256, size=(12, 16, 3), dtype=np.uint8)
    A = OPERATORS[name](photo.shape[:2])
    green = A(photo[..., 1] / 255)
    assert A(photo)[..., 1] == pytest.approx(green)
    assert A(Image.fromarray(photo))[..., 1] == pytest.approx(green)
    assert A((photo[..., 1] / 255).tolist()) == pytest.approx(green)
    assert A.back_project(A(photo))[..., 1] == pytest.approx(A.back_project(green.tolist()))
    assert pickle.loads(pickle.dumps(copy.deepcopy(A)))(photo[..., 1]) == pytest.approx(green)


@pytest.mark.parametrize("shape", SHAPES[:3])
@pytest.mark.parametrize("border", ["reflect", "wrap"])
def test_blur_is_scipys(shape, border):
    x = noise(shape)
    assert Blur(shape, KERNEL, border=border)(x) == pytest.approx(ndimage.convolve(x, KERNEL, mode=border))
    for sigma in (0, 0.1, 0.7, 2, 9):
        assert Blur(shape, sigma, border=border)(x) == pytest.approx(ndimage.gaussian_filter(x, sigma, mode=border))
    assert Blur(shape, KERNEL, border="valid")(x) == pytest.approx(signal.convolve2d(x, KERNEL, "valid"))


@pytest.mark.parametrize("shape", SHAPES)
def test_fourier_is_scipys(shape):
    x, mask = noise(shape), noise(shape, seed=1) > 0
    assert Fourier(mask)(x) == pytest.approx(fft.fftshift(fft.fft2(x, norm="ortho"))[mask])


def test_rows_are_whole_nested_and_denser_at_the_centre():
    masks = [Fourier.rows((200, 30), fraction).mask for fraction in (0.001, 0.1, 0.25, 0.5, 1)]
    assert [mask.all(axis=1).sum() for mask in masks] == [mask.any(axis=1).sum() for mask in masks]
    assert [mask[:, 0].sum() for mask in masks] == [1, 20, 50, 100, 200]
    assert all(mask[100, 0] and (larger >= mask).all() for mask, larger in zip(masks, masks[1:]))
    assert masks[2][92:109].all() and masks[2][50:150].mean() > 2 * masks[2][:50].mean() > 0
    assert (Fourier.rows((200, 30), 0.25, seed=1).mask != masks[2]).any()


@pytest.mark.parametrize("shape", [(64, 64), (65, 65), (48, 71), (71, 48)])
def test_radon_is_scikit_images(shape):
    x = ndimage.gaussian_filter(np.pad(noise(np.subtract(shape, 16)), 8), 2)
    theirs = radon(x, ANGLES, circle=False)
    assert np.linalg.norm(Radon(shape, ANGLES)(x) - theirs) < 0.02 * np.linalg.norm(theirs)


def test_radon_of_a_bell_off_the_centre():
    y, x = np.mgrid[-100:100, -120:120]
    A = Radon(x.shape, 36)
    theta = np.radians(5 * np.arange(36))
    t = np.arange(A.data_shape[0])[:, None] - A.data_shape[0] // 2 - (30 * np.cos(theta) + 20 * np.sin(theta))
    exact = np.sqrt(200 * np.pi) * np.exp(-(t**2) / 200)
    assert A(np.exp(-((x - 30) ** 2 + (y + 20) ** 2) / 200)) == pytest.approx(exact, abs=0.005 * exact.max())


def test_radon_keeps_mass_and_sign():
    x = np.pad(noise((20, 30)) > 1, 2).astype(float)
    A = Radon(x.shape, ANGLES)
    assert A(x).sum(axis=0) == pytest.approx(np.full(len(ANGLES), x.sum()))
    assert A(x).min() >= 0
    assert Radon(x.shape, [0], detectors=34, pixel_size=2)(x)[:, 0] == pytest.approx(2 * x.sum(axis=0))


def test_scikit_image_inverts_our_sinogram():
    x = ndimage.gaussian_filter(np.pad(noise((30, 30)), 17), 3)
    A = Radon(x.shape, 90, detectors=64)
    assert np.linalg.norm(iradon(A(x), A.angles) - x) < 0.05 * np.linalg.norm(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Blur(8, 1), "shape must be the picture's"),
        (lambda: Blur(np.ones((8, 8)), 1), "shape must be the picture's .* an array of shape"),
        (lambda: Blur((8, 0), 1), r"shape\[1\] must be an integer"),
        (lambda: Blur((8, 8), -1), "kernel must be at least 0"),
        (lambda: Blur((8, 8), 1e9), "kernel is a width of"),
        (lambda: Blur((8, 8), [1, 2, 1]), "kernel must be a Gaussian's width or a 2-D array"),
        (lambda: Blur((8, 8), [[0, 0]]), "kernel is 0 everywhere"),
        (lambda: Blur((8, 8), [[1, np.nan]]), "kernel contains NaN"),
        (lambda: Blur((8, 8), 2, border="valid"), "kernel has shape"),
        (lambda: Blur((8, 8), 1, border="zero"), "border must be one of"),
        (lambda: Blur((8, 9), 1)(np.ones((9, 8))), r"picture must have shape \(8, 9\)"),
        (lambda: Fourier(np.ones(8)), "mask must have the picture's shape"),
        (lambda: Fourier(np.zeros((8, 8))), "False everywhere"),
        (lambda: Fourier.rows((8, 8), 25), "fraction must be at most 1"),
        (lambda: Radon((8, 8), 0), "angles must be an integer"),
        (lambda: Radon((8, 8), []), "angles is empty"),
        (lambda: Radon((8, 8), 4, detectors=2.5), "detectors must be an integer"),
        (lambda: Radon((8, 8), 4).back_project(np.ones((4, 12))), r"data must have shape \(12, 4\)"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
