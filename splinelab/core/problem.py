"""The one form of every convex model: minimise Σ weights·loss(Hc, y) + λ·penalty(Lc) over the coefficients c."""

import copy
from collections.abc import Iterator, Mapping
from typing import Generic, Self, TypeVar, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from ..inputs import Array, Names, as_floats, as_number, as_pair, as_weights
from ..inputs.positions import Features
from ..inputs.tables import check_indexes
from ..solvers import L1, Atoms, Blocks, Iterate, Leading, Matrix, Objective, Penalty, Solver
from ..solvers.certificate import survives_repricing, unproved
from ..solvers.losses import Loss, Squared
from ..solvers.operators import as_operator
from ..solvers.rho import default_rho
from ..solvers.simplex import Simplex
from ..solvers.unpenalised import Undetermined
from .fit import Fit, Lam, PlainFit, Solution
from .general import as_free, as_sites, check_form, find_free, general_methods
from .options import Plan, SolveOptions, make_plan
from .ranges import flat_lams, general_ranges
from .running import STUCK, run_plan, run_to_end, warn_unless_converged
from .scaling import normalise
from .validation import cross_validate

F = TypeVar("F", bound=Fit)


class Problem(Generic[F]):
    """A model with its data: minimise Σ weights·loss(Hc, y) + λ·penalty(Lc) over the coefficients c.

    A subclass states H, L and the penalty, as docs/extending.md shows. The rest is done here, once: scaling, solving,
    the certificate, paths and cross-validation.

    Args:
        y: The data, shape (M,), or with several columns, which c then has too.
        H: The matrix that measures the function, shape (M, n), dense or sparse.
        L: The matrix that lists what is penalised, with n columns. By default that is c itself. No c but 0 may be
            mapped to 0 by both H and L.
        penalty: A `solvers.Penalty`, by default `solvers.L1`.
        loss: `solvers.Squared` by default, or `solvers.Logistic` or `solvers.Hinge`.
        weights: See `sl.models`.
        free: Columns that L maps to 0, shape (n, any). Their best fit is taken out of y before solving. By default they
            are looked for, which takes time.
        sites: Where each sample was taken, for plots and folds. By default its row number.
        names: Those of your columns, like a fit's `names`, if H, `sites` and y no longer carry them.
        atoms: An inverse of L, as `solvers.Atoms`. The active-set method needs one.
        jump_size: How large an entry of Lc is expected to be when y has size 1. It sets ADMM's ρ, for one.
        sweep: The numbers of the coefficients, in an order that makes the matrices banded.
        methods: A solver for each name that `method` may take, the default first. By default they suit the penalty.
        sparsifiers: For each value of `sparsify`, the solver that runs after the first.

    Attributes:
        y, H, L, weights: As the model has stated them. It may have dropped the samples of weight 0, or pooled rows
            of H.
        objective: The `solvers.Objective` that a solver is given. It is scaled.
        lam_range: (low, high): from a λ that nearly interpolates to one that leaves only the free functions.
        lam_ranges: A list of such ranges, one for each λ. A model with a pair of λ has only this.
        typical_lam

    Methods:
        solve, steps, path
        reweighted: The same problem with other `weights`. A weight of 0 holds a sample out.
        choose_lam: The λ that `solve` takes if it is given none, for this `seed`.
        default_rho: A good ρ for ADMM at this `lam`, in your units.
        simplex: The thesis's linear program, for gTV and HTV: a sparse function with the same measurements as `fit`. L
            may have at most 4,000 rows.
        wrap: Override it to turn a `solution` into a fit of your own.
    """

    averaged = False  # True if the losses are divided by twice the total weight, as in ridge and the LASSO
    quick: SolveOptions = {}  # options that save time where only the predictions matter
    too_few = "y must have enough samples to determine the functions in `free`"  # the error, if it has not
    stuck = STUCK  # the warning's advice, if the solver ends without a proof

    def __init__(
        self,
        *,
        y: ArrayLike,
        H: Matrix,
        L: Matrix | None = None,
        penalty: Penalty | None = None,
        loss: Loss | None = None,
        weights: ArrayLike | None = None,
        free: ArrayLike | None = None,
        sites: ArrayLike | None = None,
        names: Names | None = None,
        atoms: Atoms | None = None,
        jump_size: float | None = None,
        sweep: Array | None = None,
        methods: Mapping[str, Solver] | None = None,
        sparsifiers: Mapping[bool | str, Solver] | None = None,
    ) -> None:
        check_indexes(H=H, sites=sites, y=y, weights=weights)
        self.names = names or Names.of(x=H if hasattr(H, "columns") else sites, y=y)
        y = np.atleast_1d(as_floats("y", y))
        self.y = y[:, 0] if y.shape[1:] == (1,) else y
        self.H = as_operator("H", H)
        self.L = Leading((self.H.shape[1],) * 2) if L is None else as_operator("L", L)
        self.penalty = L1() if penalty is None else penalty
        self.loss = Squared() if loss is None else loss
        check_form(self.y, self.H, self.L, self.penalty, self.loss)
        self.atoms = atoms
        self.jump_size = jump_size
        self.sweep = sweep
        self.methods = methods or general_methods(self.y, self.L, self.penalty, self.loss)
        self.sparsifiers = sparsifiers or {}
        self._where = Features(np.arange(len(self.y)) if sites is None else sites, "sites")
        self._sites = as_sites(self._where.X, len(self.y))
        weights = as_weights(weights, len(self.y))
        if free is None:
            self.free = find_free(Objective(self.H, self.y, self.L, weights=weights / weights.mean()))
        else:
            self.free = as_free(free, self.L)
        self._weigh(weights)

    def _weigh(self, weights: Array) -> None:
        """Set up what the solvers see."""
        self.weights = weights
        self.objective = Objective(
            self.H,
            self.y,
            self.L,
            self.penalty,
            loss=self.loss,
            weights=weights / (2 * weights.sum()) if self.averaged else weights,
            free=self.free,
            atoms=self.atoms,
            jump_size=self.jump_size,
            sweep=self.sweep,
        )
        try:
            self.scaling = normalise(self.objective)
        except Undetermined:
            raise Undetermined(self.too_few) from None

    def wrap(self, solution: Solution) -> F:
        """The fit that callers get."""
        return cast(F, PlainFit(solution=solution, sites=self._where, y=self.y))

    # Solving

    def solve(self, lam: Lam | None = None, start: F | None = None, **options: Unpack[SolveOptions]) -> F:
        """The fit for one λ.

        Args:
            lam: λ, or a pair. Left out, it is chosen from the data.
            start: An earlier fit of this problem, to warm-start from if the solver can.
            **options: `tol`, `max_iter`, `seed`, `solver`, `method` and the method's own, as in the model's `fit_*`.
        """
        plan = self.plan(options)
        warm = self.warm_start(start) if start else None
        chosen = self.as_lam(self.choose_lam(plan.seed) if lam is None else lam)
        others = [name for name, solver in self.methods.items() if type(solver) is not type(plan.solver)]
        solutions = self._solutions(plan, chosen, warm, every=False)
        solution, remedy = run_to_end(solutions, plan.max_iter, others, self.stuck)
        fit = self.wrap(solution)
        warn_unless_converged(solution, remedy)
        return fit

    def steps(self, lam: Lam, start: F | None = None, **options: Unpack[SolveOptions]) -> Iterator[F]:
        """Like `solve`, with its `start` and `options`, but yield the fit after each iteration. It needs a `lam`."""
        plan = self.plan(options)
        warm = self.warm_start(start) if start else None
        return map(self.wrap, self._solutions(plan, self.as_lam(lam), warm, every=True))

    def path(self, lams: ArrayLike, **options: Unpack[SolveOptions]) -> list[F]:
        """A list of fits, one for each of `lams`, with the `options` of `solve`.

        Each starts from the one before if its solver can, and decreasing λ is then fastest.
        """
        fits: list[F] = []
        for lam in np.atleast_1d(as_floats("lams", lams)):
            fits.append(self.solve(lam, fits[-1] if fits else None, **options))
        return fits

    def simplex(self, fit: F) -> F:
        """The thesis's linear program: a sparse function with the same measurements as `fit`."""
        objective, lam = self._scaled(fit.lam)
        Simplex().check(objective)
        (state,) = Simplex().run(objective, lam, self.warm_start(fit), after=fit.state)
        return self.wrap(Solution.of(fit.lam, state, self.scaling, self.names))

    def plan(self, options: SolveOptions) -> Plan:
        """Choose the solvers, and refuse at once what they cannot do."""
        plan = make_plan(self.methods, self.sparsifiers, options)
        for solver in filter(None, (plan.solver, plan.sparsifier)):
            solver.check(self.objective)
        return plan

    def as_lam(self, lam: Lam) -> Lam:
        return as_pair("lam", lam) if isinstance(self.penalty, Blocks) else as_number("lam", lam)

    def warm_start(self, fit: F) -> Iterate:
        shapes = [(size, *self.y.shape[1:]) for size in self.L.shape]
        if not isinstance(fit, Fit) or [fit.state.jumps.shape, fit.state.c.shape] != shapes:
            raise ValueError(f"start must be a fit of this model with the same grid, mesh or features, got {fit!r}")
        return fit.state

    def _scaled(self, lam: Lam) -> tuple[Objective, float]:
        """The objective and λ that a solver sees. A pair of λ becomes the prices of the penalty's blocks."""
        if not isinstance(lam, tuple):
            return self.objective, lam / self.scaling.lam_unit
        prices = tuple(each / self.scaling.lam_unit for each in lam)
        return self.objective.with_penalty(cast(Blocks, self.objective.penalty).priced(prices)), 1.0

    def _solutions(self, plan: Plan, lam: Lam, start: Iterate | None, every: bool) -> Iterator[Solution]:
        for state in run_plan(plan, *self._scaled(lam), start, every):
            yield Solution.of(lam, state, self.scaling, self.names)

    # Choosing λ

    @property
    def flat_lams(self) -> list[float]:
        """For each block of the penalty, a λ from which on it leaves only free functions."""
        return [self.scaling.lam_unit * lam for lam in flat_lams(self.objective)]

    @property
    def lam_range(self) -> tuple[float, float]:
        """From a λ that nearly interpolates to one that leaves only the free functions."""
        if isinstance(self.penalty, Blocks):
            raise ValueError("this model has a pair (λ₁, λ₂), so it has lam_ranges in place of lam_range")
        return general_ranges(self.objective, self.flat_lams, self.scaling.lam_unit)[0]

    @property
    def lam_ranges(self) -> list[tuple[float, float]]:
        """The same for each λ of a pair."""
        if not isinstance(self.penalty, Blocks):
            return [self.lam_range]
        return general_ranges(self.objective, self.flat_lams, self.scaling.lam_unit)

    @property
    def typical_lam(self) -> float:
        """A place for a slider to start: the middle of `lam_range`, with no claim to be the best."""
        low, high = self.lam_range
        return float(f"{np.sqrt(low) * np.sqrt(high):.1g}")

    def default_rho(self, lam: float) -> float:
        """A good ρ for ADMM, in the caller's units."""
        return default_rho(*self._scaled(lam)) * self.scaling.weight

    def choose_lam(self, seed: int = 0) -> Lam:
        return cross_validate(self, seed).best

    def sites(self) -> Array:
        """One row for each sample, saying where it was taken."""
        return self._sites

    def reweighted(self, weights: ArrayLike) -> Self:
        """The same problem with other weights. A weight of 0 holds a sample out."""
        other = copy.copy(self)
        other._weigh(as_weights(weights, len(self.y)))
        return other

    def rough_solutions(self, lam: Lam, start: Iterate | None) -> Iterator[Solution]:
        """Good enough to predict with. The last is the best."""
        plan = self.plan(self.quick)
        if plan.solver.is_direct:
            objective, scaled_lam = self._scaled(lam)
            (iterate,) = plan.solver.iterates(objective, scaled_lam, start, plan.tol)
            yield Solution.of(lam, unproved(objective, iterate), self.scaling, self.names)
            return
        for solution in self._solutions(plan, lam, start, every=False):
            yield solution
            if solution.iterations >= plan.max_iter:
                return

    def still_serves(self, solution: Solution, lam: tuple[float, ...]) -> bool:
        """Is a solution for one pair of λ as good as a rough one for another, as when a component stays empty?"""
        old, new = (self._scaled(each)[0].penalty for each in (solution.lam, lam))
        return survives_repricing(solution.state, old, new)

    def losses(self, solution: Solution) -> Array:
        """The loss at each sample, held out or not."""
        return self.loss.value(solution.fitted, self.y).reshape(len(self.y), -1).sum(axis=1)
