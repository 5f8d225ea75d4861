"""Choosing a device, with stand-ins for the cards."""

import tracemalloc

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

import splinelab as sl
from splinelab import devices, nn
from splinelab.devices import pick_device

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"
TINY = sl.datasets.portrait()[::43, ::43]
RADON = sl.operators.Radon(TINY.shape, 4)


@pytest.fixture
def card(monkeypatch):
    """One card that torch calls available. Its kernels raise `card.error`, if that is set."""
    ones = torch.ones

    def kernel(*shape, device=None, **options):
        if device is not None and torch.device(device).type == "cuda":
            kernel.launches += 1
            if kernel.error:
                raise kernel.error
        return ones(*shape, **options)

    kernel.launches, kernel.error = 0, None
    monkeypatch.setattr(torch, "ones", kernel)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    devices._fault.cache_clear()
    yield kernel
    devices._fault.cache_clear()


def test_a_card_that_works_is_chosen_and_tried_once(card):
    assert [pick_device(name).type for name in (None, "cuda", "cpu", None)] == ["cuda", "cuda", "cpu", "cuda"]
    assert card.launches == 1


def test_an_unsupported_card_gives_way_to_the_cpu(card):
    card.error = RuntimeError(f"{NO_KERNEL}\nCUDA kernel errors might be asynchronously reported")
    with pytest.warns(UserWarning, match=rf"\({NO_KERNEL}\), so the CPU is used. Install a build"):
        fit = sl.fit_image(np.eye(8), 0.1)
    assert fit.objective == sl.fit_image(np.eye(8), 0.1, device="cpu").objective
    with pytest.raises(ValueError, match=f"device is 'cuda', but torch cannot compute there \\({NO_KERNEL}"):
        sl.fit_image(np.eye(8), 0.1, device="cuda")


@pytest.mark.parametrize(("name", "message"), [("mps", "no float64"), ("meta", "cannot compute"), ("cuda:99", "finds")])
def test_devices_that_cannot_serve_are_refused(name, message):
    with pytest.raises(ValueError, match=message):
        sl.fit_image(np.eye(8), 0.1, device=name)
    with pytest.raises(ValueError, match=message):
        sl.fit_image(np.ones(4), 0.1, operator=np.eye(4), shape=(2, 2), device=name)
    with pytest.raises(ValueError, match=message):
        nn.fit_network(np.eye(8), np.linspace(0, 1, 8), 0.1, device=name)


class Crossings(TorchFunctionMode):
    """Takes the CPU's tensors for a card's, and lists the sizes of what passes between them and NumPy."""

    def __init__(self):
        super().__init__()
        self.uploads, self.downloads, self.waits = [], [], 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name = function.__name__
        arrays = [each for each in args if isinstance(each, np.ndarray)]
        assert not arrays or name == "as_tensor", f"{name} mixes a tensor with a NumPy array"
        self.uploads += [each.size for each in arrays]
        self.downloads += [args[0].numel()] if name in ("__array__", "numpy", "tolist") else []
        self.waits += name in ("__float__", "__int__", "__bool__", "item", "equal", "nonzero")
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("penalty", ["htv", "tv", "hessian"])
def test_a_denoising_goes_to_the_device_once_and_comes_back_once(penalty, colour):
    noisy = sl.datasets.with_noise(sl.datasets.portrait(colour)[100:228, 150:310])
    expected = sl.fit_image(noisy, 0.04, penalty=penalty, bounds=(0, 1), device="cpu").image
    tracemalloc.start()  # it sees NumPy's arrays, and not torch's
    with torch.device("meta"), Crossings() as crossings:  # a tensor that is made with no device is then unusable
        fit = sl.fit_image(noisy, 0.04, penalty=penalty, bounds=(0, 1), device="cpu")
        image = fit.image
    in_numpy = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(image, expected)
    assert [size for size in crossings.uploads if size > 10 * len(noisy)] == crossings.downloads == [noisy.size]
    assert crossings.waits < 40 + 2 * fit.iterations
    assert in_numpy < 3 * noisy.nbytes


@pytest.mark.parametrize(
    "task",
    [
        {"upscale": 2},
        {"mask": np.eye(12) == 0},
        {"lam": 1e9},
        {"lam": None, "penalty": "tv"},
        {"operator": sl.operators.Blur((12, 12), 1), "bounds": (0, None)},
        {"operator": RADON, "image": RADON(TINY), "lam": 1},
    ],
    ids=lambda task: next(iter(task)),
)
def test_no_tensor_is_made_on_another_device(task):
    arguments = {"image": TINY, "lam": 0.04, "device": "cpu", **task}
    with torch.device("meta"), Crossings():
        image = sl.fit_image(**arguments).image
    assert np.array_equal(image, sl.fit_image(**arguments).image)
