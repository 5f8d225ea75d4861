"""The spline layer and the thesis's μ search against DeepSplines 1.0.0 (pip install --no-deps deepsplines==1.0.0).

python benchmarks/networks.py [cpu|cuda] [--full]. Without --full, DeepSplines trains one run and it counts 45 times.
"""

from common import duration, header, row, timed  # isort: skip

import sys

import numpy as np
import torch
from deepsplines.ds_modules.deepBspline import DeepBSpline
from torch.profiler import ProfilerActivity, profile

from splinelab import datasets, nn

DEVICE = "cuda" if "cuda" in sys.argv else "cpu"
SHAPES = (128, 16, 32, 32), (128, 64, 8, 8), (256, 128), (4096, 128), (10, 2), (32, 512, 2, 2), (16, 3, 224, 224)


def peer_layer(channels, dense, init):
    layer = DeepBSpline("fc" if dense else "conv", channels, size=21, range_=1, init=init).to(DEVICE)
    layer.grid, layer.zero_knot_indexes = layer.grid.to(DEVICE), layer.zero_knot_indexes.to(DEVICE)
    return layer


def finished(function):
    def run():
        result = function()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        return result

    return run


def peak_bytes(function):
    if DEVICE == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        function()
        return torch.cuda.max_memory_allocated() - before
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as trace:
        function()
    events = sorted(trace.profiler.kineto_results.events(), key=lambda event: event.start_ns())
    return np.cumsum([event.nbytes() for event in events if event.name() == "[memory]"]).max()


def layer_case(shape):
    x, upstream = torch.randn(shape, device=DEVICE, requires_grad=True), torch.randn(shape, device=DEVICE)
    layers = nn.DeepSpline(shape[1], init="relu").to(DEVICE), peer_layer(shape[1], len(shape) == 2, "relu")
    assert torch.allclose(layers[0](x), layers[1](x), atol=1e-4)
    passes = [finished(lambda f=f: torch.autograd.grad(f(x), [x, *f.parameters()], upstream)) for f in layers]
    ours, peer = np.min([[timed(each, 0.5)[0] for each in passes] for _ in range(3)], axis=0)
    row(
        shape,
        duration(ours),
        duration(peer),
        f"{peer / ours:.1f}×",
        f"{peak_bytes(passes[0]) / peak_bytes(passes[1]):.2f}",
    )


def peer_run(x, y, mu):
    spline = peer_layer(2, True, "even_odd")
    first, last = torch.nn.Linear(2, 2, bias=False, device=DEVICE), torch.nn.Linear(2, 1, device=DEVICE)
    model = torch.nn.Sequential(first, spline, last)
    groups = [
        {"params": [first.weight, last.weight], "weight_decay": 2 * mu},
        {"params": [last.bias, *spline.parameters()]},
    ]
    adam = torch.optim.Adam(groups, 1e-3, fused=True)
    schedule = torch.optim.lr_scheduler.MultiStepLR(adam, [175, 225])
    x, y = (torch.tensor(each, dtype=torch.float32, device=DEVICE) for each in (x, y))
    for _ in range(250):
        order = torch.randperm(len(y), device=DEVICE)
        for inputs, labels in zip(x[order].split(10), y[order].split(10)):
            adam.zero_grad()
            loss = torch.nn.functional.binary_cross_entropy_with_logits(model(inputs)[:, 0], labels)
            (loss + 16 / 33 * mu * spline.totalVariation(mode="additive").sum()).backward()
            adam.step()
        schedule.step()


def search():
    sets, mus = [datasets.disc(seed=seed) for seed in range(5)] * 9, np.repeat(10.0 ** np.arange(-10, -1), 5)
    X, y = [each.x for each in sets], [each.y for each in sets]
    recipe = {"epochs": 250, "batch_size": 10, "rate": 1e-3, "schedule": "steps", "device": DEVICE}
    ours, _ = timed(
        finished(lambda: nn.Training(X, y, 16 / 33 * mus, mu=mus, seed=range(45), **recipe).run(False)), most=1
    )
    runs = 45 if "--full" in sys.argv else 1
    peer, _ = timed(finished(lambda: [peer_run(*each) for each in list(zip(X, y, mus))[-runs:]]), most=1)
    header("45 runs, 250 epochs, batch 10", f"DeepSplines ({runs} of them timed)", "speed-up")
    row(duration(ours), duration(peer * 45 / runs), f"{peer * 45 / runs / ours:.0f}×")


print(torch.cuda.get_device_name() if DEVICE == "cuda" else "one CPU thread")
header("input", "`DeepSpline`", "DeepSplines", "speed-up", "peak memory, ours / theirs")
for each in SHAPES:
    layer_case(each)
search()
