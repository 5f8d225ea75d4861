"""Choosing a device, with stand-ins for the cards."""

import numpy as np
import pytest
import torch

import splinelab as sl
from splinelab import devices, nn
from splinelab.devices import pick_device

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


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
