"""The kernels exp(−(|x − centre|/width)^α) that multikernel regression chooses from. x counts from the first sample."""

from dataclasses import dataclass

import numpy as np

from ..inputs import Array
from .kernels import chunks, super_exponential

MAX_VALUES = 20_000_000  # samples × kernels: a copy for each fold must fit in 2 GB
TEN_WIDTHS = np.geomspace(0.3, 0.003, 10)  # of the range of x
NARROWER = TEN_WIDTHS[1] / TEN_WIDTHS[0]  # each width over the one before
CELLS = 1024  # of an even grid. The narrowest of the ten widths spans three
CENTRES_PER_WIDTH = 2  # with the other widths to help, more would fit no better
REACH = 2  # widths from its centre, where a kernel has fallen to 2%
CROWD = 6  # distinct samples within reach. A kernel over fewer would follow their noise, and sag between them

Centres = dict[float, Array]  # for each width


@dataclass(frozen=True, kw_only=True, eq=False)
class Dictionary:
    """A centre and a width for each kernel."""

    centres: Array
    widths: Array
    alpha: float

    def __len__(self) -> int:
        return len(self.centres)

    def __getitem__(self, kernels: Array) -> "Dictionary":
        return Dictionary(centres=self.centres[kernels], widths=self.widths[kernels], alpha=self.alpha)

    def __call__(self, x: Array) -> Array:
        """A row for each x, and a column for each kernel."""
        values = np.empty((len(x), len(self)))
        for chunk in chunks(*values.shape):
            distances = np.abs(x[chunk, None] - self.centres) / self.widths
            values[chunk] = super_exponential(distances**self.alpha, 1)
        return values


def dictionary_for(x: Array, widths: Array | None, cells: int | None, alpha: float) -> Dictionary:
    """With neither `widths` nor `cells`, the kernels follow the samples."""
    if widths is None and cells is None:
        centres = _following_samples(np.unique(x), most=MAX_VALUES // len(x))
    else:
        centres = _on_grid(x, _ten_widths(x) if widths is None else widths, cells)
    _check_size(len(x), _count(centres))
    each_width = [np.full(len(each), width) for width, each in centres.items()]
    return Dictionary(centres=np.concatenate(list(centres.values())), widths=np.concatenate(each_width), alpha=alpha)


def _following_samples(x: Array, most: int) -> Centres:
    """The ten widths lie wherever there are samples, and narrower ones only where the samples crowd.

    If that makes more than `most` kernels, it takes a larger crowd.
    """
    ten = {width: _near(x, width) for width in _ten_widths(x)}
    crowd = CROWD
    while (narrow := _in_crowds(x, min(ten), crowd)) and _count(ten | narrow) > most:
        crowd *= 2
    return ten | narrow


def _in_crowds(x: Array, width: float, crowd: int) -> Centres:
    """Ever narrower kernels than `width`, each with at least `crowd` of the sorted x within its reach."""
    centres: Centres = {}
    while True:
        width *= NARROWER
        near = _near(x, width)
        within_reach = np.searchsorted(x, near + REACH * width) - np.searchsorted(x, near - REACH * width)
        if within_reach.max() < crowd:
            return centres
        centres[width] = near[within_reach >= crowd]


def _on_grid(x: Array, widths: Array, cells: int | None) -> Centres:
    """The caller's grid is taken as it is. The default one gives way for kernels that would fall between its points."""
    points = (cells or CELLS) + 1
    _check_size(len(x), len(widths) * points)
    grid = np.linspace(0, x.max() or 1.0, points)
    narrowest = 0 if cells else CENTRES_PER_WIDTH * grid[1]
    return {width: grid if width >= narrowest else _near(x, width) for width in widths}


def _near(x: Array, width: float) -> Array:
    """Of a grid that suits this width, the point nearest to each x, and its two neighbours."""
    step = width / CENTRES_PER_WIDTH
    nearest = np.unique(np.round(x / step))
    return step * np.unique(nearest[:, None] + [-1, 0, 1])


def _ten_widths(x: Array) -> Array:
    return (x.max() or 1.0) * TEN_WIDTHS


def _count(centres: Centres) -> int:
    return sum(map(len, centres.values()))


def _check_size(samples: int, kernels: int) -> None:
    if samples * kernels > MAX_VALUES:
        counts = f"y has {samples:,} samples and the dictionary {kernels:,} kernels"
        remedy = "Give fewer cells and widths, or use fit_gtv"
        raise ValueError(f"{counts}, but their product may be at most {MAX_VALUES:,}. {remedy}")
