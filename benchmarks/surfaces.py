"""fit_htv against general solvers, from raw points to a fit within 1e-6."""

from common import duration, header, row, timed
from peers import PEERS, against_peers_l1

import splinelab as sl
from splinelab import datasets


def case(size, samples, lam, seed):
    points, values, _ = datasets.planes(samples, seed=seed)

    def fit(**options):
        return sl.fit_htv(points, values, lam, mesh=sl.HexLattice(size, 1 / size), **options)

    def operators():
        lattice = sl.HexLattice(size, 1 / size)
        return lattice.H(points), lattice.L

    plain, sparse = timed(lambda: fit(sparsify=False), 4)[0], timed(fit, 4)[0]
    cells = against_peers_l1(plain, operators, values, lam, fit(sparsify=False, tol=1e-7).objective)
    row(size, samples, lam, *cells, f"{duration(sparse)} ({sparse / plain:.1f}×)")


header("P", "samples", "λ", "`fit_htv`", *PEERS, "speed-up", "with sparsifying")
for arguments in [
    (24, 100, 4e-3, 7),
    (24, 250, 0.015, 41),
    (64, 200, 4e-3, 7),
    (64, 700, 1e-3, 42),
    (110, 3000, 0.02, 7),
    (194, 8000, 0.02, 7),
]:
    case(*arguments)
