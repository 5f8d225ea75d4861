"""The labs of chapter 13: one for each of the thesis's open questions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets
from ..core.options import TO_PREDICT_HEIGHTS
from ..inputs import Array
from ..inputs.pictures import Picture, as_picture, colours_and_alpha, for_display, opacity, psnr
from ..models import AdaptiveFit, HTVProblem, SurfaceFit, grow_mesh
from ..plots.labels import label_plane, relabel
from ..plots.raster import TopView, facet_colours, typical_slope
from ..plots.style import BLUE, padded
from ..plots.surfaces import fold_strokes
from ..spaces import HexLattice
from ..spaces.stretch import aspect_for
from ._controls import choice, log_slider, slider
from ._engine import Lab
from ._own_data import own_data
from ._relief import ReliefPanel
from ._screen import Screen
from ._status import describe
from ._training import TrainingPanels, describe_training, labelled_data, training_lab

if TYPE_CHECKING:
    import torch

    from ..nn import BoxSpline, NetworkFit

TIED_LAM = 1e-3  # small, because surfaces tie most where they nearly interpolate
PIXELS = 32  # to a side: a network learns so many within seconds
SHOWN_PIXELS = 96  # it is drawn on a finer grid, to show what it does between them
SHOWN_LATTICE = 120  # a multiple of every size on the slider, so that each lattice is a part of the one that is drawn


def sparsify(
    points: ArrayLike | None = None,
    values: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
    **options: Any,
) -> Lab[SurfaceFit]:
    """The folds of fit_htv before and after tilting. The seed picks among the tied corners."""
    data = own_data(points, values, ("points", "values"))
    if data is None:
        data = datasets.dome()[:2]
        options.setdefault("mesh", HexLattice(18, boundary="zero"))
    problem = HTVProblem(*data, **options)
    lam = TIED_LAM / problem.mesh.fold_size if lam is None else lam
    controls = {"lam": log_slider("λ", *problem.lam_range, lam), "seed": slider("seed", 0, 20, 0)}
    screen = Screen(1, 1)
    lines = []
    before: list[SurfaceFit] = []
    across, up = (problem.mesh.vertices if problem.mesh.boundary == "zero" else problem.points).T
    for ax, title in zip(screen.axes, ("the centre of the solution set", "after tilting")):
        ax.set(
            xlim=padded(across, 0.05),
            ylim=padded(up, 0.05),
            aspect=aspect_for(problem.mesh, problem.points),
            title=title,
        )
        label_plane(ax, problem.names)
        relabel(ax, xlabel, ylabel)
        lines.append(screen.line(ax, color=BLUE, linewidth=1))
        screen.line(ax, ".", color="black", markersize=5).set_data(*problem.points.T)

    def steps(previous: SurfaceFit | None, lam: float, seed: int) -> Iterator[SurfaceFit]:
        for fit in problem.steps(lam, seed=seed):
            if fit.method == "interior point":
                before[:] = [fit]
            yield fit

    def draw(fit: SurfaceFit) -> str:
        for line, shown in zip(lines, (before[0], fit)):
            line.set_data(*fold_strokes(shown.folds))
        return f"{describe(fit)} ({len(before[0].folds):,} before tilting)"

    def idle(**values: float) -> list[str]:
        return ["seed"] if before and not len(before[0].folds) else []

    return Lab("sparsify", controls, steps, screen, draw, idle=idle, playback=True, blocking=blocking)


def _central_grey(picture: Array) -> Array:
    """The square in the middle, with its colours averaged, on a white ground where it is transparent."""
    colours, alpha = colours_and_alpha(for_display(picture))
    on_white = opacity(alpha) * colours + (1 - opacity(alpha))
    height, width = picture.shape[:2]
    side = min(PIXELS, height, width)
    top = (height - side) // 2
    left = (width - side) // 2
    return on_white[top : top + side, left : left + side].mean(axis=2)


def image_network(
    picture: "Picture | None" = None,
    lam: float = 1e-5,
    *,
    device: "str | torch.device | None" = None,
    blocking: bool = False,
) -> Lab["NetworkFit"]:
    """A small network learns the central 32 × 32 pixels of a picture, in grey."""
    from ..devices import pick_device
    from ..nn import NetworkProblem

    whole = datasets.shrunk(datasets.portrait()[110:302, 160:352], 6) if picture is None else as_picture(picture)[0]
    grey = _central_grey(whole)
    points = datasets.square_grid(len(grey))
    fine = datasets.square_grid(SHOWN_PIXELS)
    device = pick_device(device)
    controls = {
        "lam": log_slider("λ", 1e-7, 1e-2, lam),
        "width": slider("neurons", 4, 20, 12, width=240),
        "activation": choice("activation", ("spline", "relu"), "spline", width=170),
    }
    screen = Screen(1, 1, mode="L")
    views = [screen.picture(ax) for ax in screen.axes]
    for ax, title in zip(screen.axes, ("the pixels", "the network")):
        ax.set(title=title, box_aspect=1, xticks=[], yticks=[])
    views[0].show(grey)

    def steps(previous: "NetworkFit | None", lam: float, width: int, activation: str) -> Iterator["NetworkFit"]:
        problem = NetworkProblem(
            points,
            grey.ravel(),
            hidden=[width] * 2,
            activation=activation,
            task="regression",
            starts=1,
            rate=0.03,
            batch_size=256,
            epochs=120,
            device=device,
        )
        return problem.steps(lam, sparsify=False)

    def draw(fit: "NetworkFit") -> str:
        views[1].show(fit(fine).reshape(SHOWN_PIXELS, SHOWN_PIXELS).clip(0, 1))
        return f"{describe_training(fit)} · {psnr(fit(points).reshape(grey.shape), grey, white=1):.1f} dB"

    return training_lab("image_network", controls, steps, screen, draw, device=device, blocking=blocking)


def adaptive(
    points: ArrayLike | None = None,
    values: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[AdaptiveFit]:
    """fit_adaptive_htv, round by round."""
    data = own_data(points, values, ("points", "values"))
    if data is None:
        data = datasets.roof_and_hill(2000, 0.005)[:2]
        lam = lam or 1e-3
    problem = HTVProblem(*data)
    lam = problem.typical_lam if lam is None else lam
    controls = {"lam": log_slider("λ", *problem.lam_range, lam), "most": slider("most vertices", 50, 800, 400, 10, 350)}
    slope = typical_slope(problem.mesh, problem.solve(lam, **TO_PREDICT_HEIGHTS).coefficients, problem.points)
    screen = Screen(1, 1, 1)
    size = problem.y.std() or 1.0
    wires, above, errors = screen.axes
    box = np.transpose([problem.points.min(axis=0), problem.points.max(axis=0)])
    for ax, title in (wires, "the mesh"), (above, "facets from above"):
        ax.set(
            xlim=box[0], ylim=box[1], aspect=aspect_for(problem.mesh, problem.points), title=title, xticks=[], yticks=[]
        )
    label_plane(wires, problem.names)
    relabel(wires, xlabel, ylabel)
    edges = screen.line(wires, color="black", linewidth=0.4)
    facets = screen.picture(above)
    errors.set(
        xscale="log", yscale="log", xlim=(20, 1000), ylim=(size / 100, size), xlabel="vertices", title="held-out error"
    )
    errors.minorticks_off()
    curve = screen.line(errors, "o-", color=BLUE, markersize=4)

    def steps(previous: AdaptiveFit | None, lam: float, most: int) -> Iterator[AdaptiveFit]:
        return grow_mesh(problem.names.table(problem.points), problem.y, lam, max_vertices=most)

    def draw(fit: AdaptiveFit) -> str:
        edges.set_data(*fold_strokes(fit.mesh.vertices[fit.mesh.edges]))
        colours = facet_colours(fit.mesh.gradients(fit.coefficients), slope)
        facets.show(TopView(fit.mesh, problem.points, 150)(colours)[::-1] / 255)
        curve.set_data(*fit.history.T)
        return f"{describe(fit)} · round {len(fit.history)}"

    return Lab("adaptive", controls, steps, screen, draw, playback=True, blocking=blocking)


def box_spline(
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    lam: float = 1e-4,
    *,
    test: tuple[ArrayLike, ArrayLike] | None = None,
    device: "str | torch.device | None" = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab["NetworkFit"]:
    """nn.fit_network(X, y, lam, hidden=[1], activation="box", size=size, starts=4), and the surface that it learns."""
    from ..devices import pick_device

    sets = labelled_data(X, y, test)
    device = pick_device(device)
    controls = {
        "lam": log_slider("λ", 1e-6, 0.3, lam),
        "size": slider("lattice size", 2, 12, 8, 2, width=260),
        "dataset": choice("data", tuple(sets), list(sets)[-1]),
    }
    screen = Screen(1, 1.15, 0.9)
    picture = HexLattice(SHOWN_LATTICE, 2 / SHOWN_LATTICE)
    corners = picture.vertices[[0, SHOWN_LATTICE, -SHOWN_LATTICE - 1, -1]]
    panels = TrainingPanels(screen, screen.axes[0], screen.axes[2], sets, (xlabel, ylabel))
    relief = ReliefPanel(screen, screen.axes[1], picture, corners, (-1.1, 1.1))
    screen.axes[1].set_title("the learnt activation")

    controls["tool"] = panels.map.tool

    def steps(previous: "NetworkFit | None", lam: float, size: int, dataset: str, tool: str) -> Iterator["NetworkFit"]:
        return panels.steps(previous, dataset, lam, hidden=[1], activation="box", size=size, starts=4, device=device)

    def draw(fit: "NetworkFit") -> str:
        surface = cast("BoxSpline", fit.network[1])
        z = surface.lattice.H(picture.vertices) @ surface.coefficients[0].detach().numpy()
        z = 2 * (z - z.min()) / (np.ptp(z) or 1.0) - 1  # from −1 to 1
        relief.draw(z, facet_colours(picture.gradients(z), 2.5))
        return panels.draw(fit)

    return training_lab(
        "box_spline",
        controls,
        steps,
        screen,
        draw,
        touches=[panels.map.touch],
        reset=panels.reset,
        device=device,
        blocking=blocking,
    )
