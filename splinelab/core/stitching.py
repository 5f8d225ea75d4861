"""Solve a picture's tiles one by one, with margins that are wide enough for neighbours to agree where they overlap.

A pixel sways the solution only as far as the flat pieces around it reach. So a tile with such a margin finds what the
whole picture would give. Nobody knows that reach beforehand, but two tiles that disagree show that it was exceeded.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tqdm import tqdm

from .fit import ConvergenceWarning, Outcome
from .running import QUIET_SECONDS

T = TypeVar("T")

FIRST_MARGIN, WIDEST_MARGIN = 8, 256  # pixels
UNSEEN = 1e-3  # of the picture's deviation: a seam of a twentieth of a grey level is always allowed
SAFE = 0.25  # of the squared error that the tolerance allows. Seams that differ by more raise the objective noticeably


@dataclass(frozen=True, kw_only=True)
class Pasted:
    """A tile that has been solved and pasted in."""

    outcome: Outcome
    tol: float
    deviation: float  # of the whole picture
    pixels: int  # the known ones, with those of its margin
    disagreement: float  # the mean squared difference from the tiles before it, at known pixels where they fade
    sparsity: float

    @property
    def allowed(self) -> float:
        """The misfit is strongly convex, so an objective J within `tol` leaves a squared error of up to tol·J."""
        return self.tol * self.outcome.objective / self.pixels + (UNSEEN * self.deviation) ** 2


def paste_all(rows: Sequence[Sequence[T]], paste: Callable[[T, int], Pasted]) -> list[Pasted]:
    """`paste` takes a tile and a margin. After a disagreement, the margin doubles and the last row is done again."""
    tiles = [tile for row in rows for tile in row]
    done: list[Pasted] = []
    margin = FIRST_MARGIN
    with tqdm(desc="restoring", total=len(tiles), unit="tile", delay=QUIET_SECONDS, leave=False) as progress:
        while len(done) < len(tiles):
            done.append(paste(tiles[len(done)], margin))
            if done[-1].disagreement > SAFE * done[-1].allowed and margin < WIDEST_MARGIN:
                margin *= 2
                del done[-len(rows[0]) - 1 :]
            progress.update(len(done) - progress.n)
    return done


def joint_outcome(tiles: list[Pasted], objective: float) -> Outcome:
    """The whole picture has converged if every tile has, and they all agree. Otherwise warn."""
    outcomes = [tile.outcome for tile in tiles]
    excess = sum(each.gap * each.objective for each in outcomes)
    apart = [tile for tile in tiles if tile.disagreement > tile.allowed]
    excess += sum(tile.disagreement * tile.pixels for tile in apart)
    if apart:
        cause = f"The tiles of this large picture disagree, as its flat pieces reach over {WIDEST_MARGIN} pixels"
        warnings.warn(f"{cause}. Lower lam, or shrink the picture.", ConvergenceWarning, stacklevel=4)
    return Outcome(
        lam=outcomes[0].lam,
        objective=objective,
        converged=not apart and all(each.converged for each in outcomes),
        gap=excess / (sum(each.objective for each in outcomes) or 1.0),
        iterations=max(each.iterations for each in outcomes),
        method=f"{outcomes[0].method}, in {len(tiles)} tiles",
    )
