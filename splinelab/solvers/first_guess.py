"""A place for a picture's solver to start: the picture itself, with its holes smoothed over, read at the unknowns."""

from typing import cast

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample, interpolate

from ..inputs import Array
from .on_device import as_array, columns, upload


def picture_at_vertices(known: Array, xs: Array, ys: Array, is_enlarged: bool, y: Array, weights: Array) -> Array:
    """y is a tensor of the known pixels. Row i of the vertices lies at ys[i], and has the x of xs[i % 2]."""
    values = cast(Tensor, columns(y)).float()
    height, width = known.shape
    if len(y) < known.size:
        mask = upload(known, values.device)
        holed = values.new_zeros(len(values), height, width).masked_scatter_(mask, values)
        values = _filled(holed[None], mask[None, None].float())
    picture = values.reshape(1, -1, height, width)

    across = upload(2 * xs / width - 1, picture.device).float()  # to grid_sample, the picture spans −1 to 1
    down = upload(2 * ys / height - 1, picture.device).float()
    points = picture.new_empty(1, len(down), across.shape[1], 2)
    points[0, 0::2, :, 0], points[0, 1::2, :, 0] = across
    points[0, :, :, 1] = down[:, None]
    c = grid_sample(picture, points, "bicubic" if is_enlarged else "bilinear", "border", align_corners=False)
    return as_array(c[0].flatten(1).T.reshape(-1, *y.shape[1:]))


def _filled(sums: Tensor, shares: Tensor) -> Tensor:
    """Each pixel is the mean of what is known of it. If nothing is, it is read from a picture half as large."""
    means = sums / shares
    if max(shares.shape) == 1:
        return means
    side = [min(length, 2) for length in shares.shape[2:]]
    coarse = _filled(avg_pool2d(sums, side, ceil_mode=True), avg_pool2d(shares, side, ceil_mode=True))
    return torch.where(shares > 0, means, interpolate(coarse, shares.shape[2:], mode="bilinear"))
