"""How much white noise a picture has, and where.

White noise has the same power at every frequency, and a picture has little at the finest. So the noise is read off the
finest frequencies of the flattest 8 × 8 patches.

A border or a saturated background is flatter still, but has less noise than the rest, or none. So we also try without
such parts. In a clean picture that leaves edges and texture, so the result counts only if it holds for all the rest.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from scipy.fft import dctn

from .arrays import Array

SIDE = 8
PATCHES = 10_000  # about so many are looked at, or more
FREQUENCY = np.add.outer(range(SIDE), range(SIDE))
FINE = FREQUENCY >= 9
COARSE = (FREQUENCY > 0) & ~FINE
FLATTEST_SHARE = 0.05
FEWEST_FLATTEST = 200  # they overlap, so fewer would give a rough estimate
MOST_LEAK = 0.2  # of a texture's coarse power: the fine power that it can have, and still be told from noise
WHITE = 1.5  # noise over faint texture has at most this many times its fine power at the coarse frequencies
FEW_CLIPPED = 6  # of a patch's 64 pixels. So many at black or white lower its noise by under a tenth
MANY = 0.1  # of the patches
LEAST_OF_SIGMA, MOST_OF_SIGMA = 0.35, 1.2  # noise gives nearly every pixel a least deviation between these
FLAT = 0.002  # of the picture's range: half a grey level in 255
SOLID = 0.3  # the share of a region's pixels that must have a whole patch around them
CALM = 0.05  # and the share that may be calmer than noise would be


class Noise(NamedTuple):
    sigma: float  # its standard deviation
    where: Array  # a mask of the pixels that have it, for each colour


class _Reading(NamedTuple):
    sigma: float
    is_white: bool


def find_noise(colours: Array, known: Array) -> Noise:
    """Of an array (H, W, C), judged on the patches whose pixels are all known."""
    where = np.broadcast_to(known[..., None], colours.shape)
    limits = np.array([colours[known].min(), colours[known].max()])
    if min(known.shape) < SIDE or np.isin(colours[known], limits).all():  # black and white only, as in a dither
        return Noise(sigma=0.0, where=where)
    near_limits = ndimage.maximum_filter(np.isin(colours, limits), (3, 3, 1))  # clipping calms the noise there
    deviation = _least_deviation(colours)
    sigma = _read_unclipped(_patches(colours, where), limits)
    while True:
        quiet_up_to = max(MOST_OF_SIGMA * sigma, FLAT * np.ptp(limits))
        rest = where & (deviation > quiet_up_to)
        louder = _read_unclipped(_patches(colours, rest), limits)
        calmer = rest & (deviation < LEAST_OF_SIGMA * louder) & ~near_limits
        # Noise fills a solid region, and leaves none of it much calmer. Edges and letters are thin, and texture fades.
        is_noise = _inner(rest).sum() > SOLID * rest.sum() and calmer.sum() < CALM * rest.sum()
        if not is_noise or LEAST_OF_SIGMA * louder <= quiet_up_to:
            return Noise(sigma=sigma, where=where & (deviation > LEAST_OF_SIGMA / 2 * sigma))
        sigma = louder


def _inner(region: Array) -> Array:
    """Its pixels that have a whole patch around them."""
    return ndimage.minimum_filter(region, (SIDE, SIDE, 1))


def _read_unclipped(patches: Array, limits: Array) -> float:
    """From the patches that are hardly clipped at the limits, if they are many or show plain noise. Else from all."""
    unclipped = np.isin(patches, limits).sum(axis=(1, 2)) <= FEW_CLIPPED
    reading = _read(patches[unclipped])
    return reading.sigma if reading.is_white or unclipped.sum() > MANY * len(patches) else _read(patches).sigma


def _read(patches: Array) -> _Reading:
    """The fine power of the flattest patches, less the part of it that is texture.

    Flatness is judged on the coarse frequencies, whose noise is independent, so choosing brings no bias. Texture adds
    some share of its coarse power to the fine. The next flattest patches show that share.
    """
    if not len(patches):
        return _Reading(sigma=0.0, is_white=False)
    power = dctn(patches, axes=(1, 2), norm="ortho") ** 2
    coarse = power[:, COARSE].mean(axis=1)
    fine = power[:, FINE].mean(axis=1)
    order = np.argsort(coarse)
    count = max(int(FLATTEST_SHARE * len(order)), FEWEST_FLATTEST)
    flattest, following = order[:count], order[count : 4 * count]
    noise = fine[flattest].mean()
    texture = max(coarse[flattest].mean() - noise, 0)
    is_white = bool(len(following) and noise + texture < WHITE * noise)
    if len(following):
        rise = coarse[following].mean() - coarse[flattest].mean()
        leak = np.clip((fine[following].mean() - noise) / (rise or np.inf), 0, MOST_LEAK)
        noise = max(noise - leak * texture, 0)
    return _Reading(sigma=float(np.sqrt(noise)), is_white=is_white)


def _patches(channels: Array, where: Array) -> Array:
    """Shape (patches, 8, 8): evenly spread over those that lie wholly within the mask."""
    stride = max(int(np.sqrt(where.sum() / PATCHES)), 1)
    windows, masks = (sliding_window_view(a, (SIDE, SIDE), axis=(0, 1))[::stride, ::stride] for a in (channels, where))
    return windows[masks.all(axis=(-2, -1))]


def _least_deviation(channels: Array) -> Array:
    """For each pixel, the least standard deviation of a 3 × 3 block that holds it. So flat parts count to their rim."""
    centred = channels - channels.mean()
    block = (3, 3, 1)
    variance = ndimage.uniform_filter(centred**2, block) - ndimage.uniform_filter(centred, block) ** 2
    return np.sqrt(ndimage.minimum_filter(variance, block).clip(0))
