"""The comparison of chapter 14: each penalty at its best λ, which only a simulation can know."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from tqdm import tqdm

from ..inputs import Array, check_choice
from ..inputs.pictures import psnr
from ..models import ReconstructionProblem
from .scans import SCENES, Scan, scan
from .tikhonov import Tikhonov

if TYPE_CHECKING:
    import torch

PENALTIES = "htv", "hessian", "tv", "tikhonov 1", "tikhonov 2"
FIRST_LAM = 0.002
SEARCH_TOL = 0.02  # enough to rank the λ. The best is then solved in full
RATIO = 2  # between neighbouring λ
MAX_TRIALS = 30  # in each direction. On a flat scene the PSNR rises for ever


class Reconstructs(Protocol):
    def steps(self, lam: float, start: Any) -> Iterator[Any]: ...


def problem_for(scan: Scan, penalty: str, device: "str | torch.device | None" = None) -> Reconstructs:
    check_choice("penalty", penalty, PENALTIES)
    if penalty.startswith("tikhonov"):
        return Tikhonov(scan.A, scan.data, order=int(penalty[-1]))
    return ReconstructionProblem(scan.data, scan.A, penalty=penalty, device=device)


class Tuned(NamedTuple):
    psnr: float
    image: Array
    fit: Any


def tuned(scan: Scan, penalty: str, lam: float = FIRST_LAM) -> Tuned:
    """Starting from `lam`, double or halve it for as long as the PSNR rises."""
    problem = problem_for(scan, penalty)
    roughly = {} if isinstance(problem, Tikhonov) else {"tol": SEARCH_TOL}

    def trial(lam: float, start: Any, **options: float) -> Tuned:
        (fit,) = deque(problem.steps(lam, start, **options), maxlen=1)
        image = fit.unclipped.clip(0, 1)
        return Tuned(psnr(image, scan.truth), image, fit)

    best = first = trial(lam, None, **roughly)
    for factor in RATIO, 1 / RATIO:
        for _ in range(MAX_TRIALS):
            other = trial(best.fit.lam * factor, best.fit, **roughly)
            if other.psnr <= best.psnr:
                break
            best = other
        if best is not first:
            break
    return trial(best.fit.lam, best.fit)


def compare(scenes: Sequence[str], instruments: Sequence[str]) -> dict[tuple[str, str], dict[str, Tuned]]:
    """For each scene and instrument, each penalty at its best. Tikhonov gets the better of its two forms."""
    results = {}
    for scene, instrument in tqdm(list(product(scenes, instruments)), "tuning", leave=False):
        if instrument == instruments[0]:  # the others start from the λ that was best for the one before
            lams = dict.fromkeys(PENALTIES, FIRST_LAM)
        measured = scan(SCENES[scene](), instrument)
        best = {penalty: tuned(measured, penalty, lam) for penalty, lam in lams.items()}
        lams = {penalty: each.fit.lam for penalty, each in best.items()}
        tikhonov = max(best["tikhonov 1"], best["tikhonov 2"], key=lambda each: each.psnr)
        results[scene, instrument] = {
            "HTV": best["htv"],
            "Hessian": best["hessian"],
            "TV": best["tv"],
            "Tikhonov": tikhonov,
        }
    return results
