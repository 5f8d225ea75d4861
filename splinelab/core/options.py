"""From the keyword options of fit_* to the solvers that will run, before any work is done."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, TypedDict

from ..inputs import as_count, as_number, check_choice
from ..solvers import Solver

if TYPE_CHECKING:
    import torch

MAX_ITER = 50_000


class SolveOptions(TypedDict, total=False):
    """Every model takes the first four. It takes the others if one of its methods does."""

    tol: float | None
    max_iter: int
    seed: int
    solver: Solver | None  # in place of `method` and its options
    method: str | None
    sparsify: bool | str | None
    rho: float | None
    step: float | None
    batch_size: int | None
    device: "str | torch.device | None"


# Where only the predictions matter, as in cross-validation, these save most of the time and seldom change a choice.
TO_PREDICT: SolveOptions = {"tol": 1e-3}
TO_PREDICT_HEIGHTS: SolveOptions = {"tol": 1e-2, "sparsify": False}
TO_SEE_ERRORS: SolveOptions = {"tol": 1e-4, "sparsify": False}  # on each triangle of a mesh


@dataclass(frozen=True, kw_only=True)
class Plan:
    solver: Solver
    sparsifier: Solver | None  # runs after the solver, from its solution
    tol: float
    max_iter: int
    seed: int


def make_plan(methods: Mapping[str, Solver], sparsifiers: Mapping[bool | str, Solver], options: SolveOptions) -> Plan:
    """The first of the `methods` is the default. An option that is unknown, or would be ignored, is refused."""
    _refuse_unknown(methods, sparsifiers, options)
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    seed = as_count("seed", given.pop("seed", 0), 0)
    max_iter = as_count("max_iter", given.pop("max_iter", MAX_ITER), 1)
    tol = given.pop("tol", None)
    sparsify = given.pop("sparsify", None)
    solver = given.pop("solver", None)
    if solver is None:
        solver = _seeded(_named_solver(methods, given), seed)
    elif not isinstance(solver, Solver):
        raise ValueError(f"solver must be a Solver, such as solvers.ADMM(), got {solver!r}")
    elif given:
        raise ValueError(f"{next(iter(given))} must be left out, as the solver holds its own options")
    sparsifier = _sparsifier(solver, sparsifiers, sparsify)
    return Plan(
        solver=solver,
        sparsifier=sparsifier and _seeded(sparsifier, seed),
        tol=solver.tolerance if tol is None else as_number("tol", tol, positive=True),
        max_iter=max_iter,
        seed=seed,
    )


def _refuse_unknown(
    methods: Mapping[str, Solver], sparsifiers: Mapping[bool | str, Solver], options: SolveOptions
) -> None:
    known = ["tol", "max_iter", "seed", "solver", "method"]
    known += [name for solver in methods.values() for name in solver.options]
    known += ["sparsify"] if sparsifiers else []
    for name in options:
        if name not in known:
            raise TypeError(f"{name} is not an option of this model; it takes {', '.join(known)}")


def _named_solver(methods: Mapping[str, Solver], given: dict[str, Any]) -> Solver:
    """The solver of given["method"], with the rest of `given` as its options."""
    method = given.pop("method", next(iter(methods)))
    check_choice("method", method, methods)
    for name, value in given.items():
        if name not in methods[method].options:
            other = next(other for other, solver in methods.items() if name in solver.options)
            if name != "device":
                replace(methods[other], **{name: value})  # a value that no method would take is the worse mistake
            raise ValueError(f"{name} needs method={other!r}; the method {method!r} would ignore it")
    return replace(methods[method], **given) if given else methods[method]


def _seeded(solver: Solver, seed: int) -> Solver:
    random: dict[str, Any] = {field.name: seed for field in fields(solver) if field.name == "seed"}
    return replace(solver, **random) if random else solver


def _sparsifier(solver: Solver, sparsifiers: Mapping[bool | str, Solver], sparsify: bool | str | None) -> Solver | None:
    if sparsify is None:  # a rough solver is chosen for its speed, which sparsifying would undo
        sparsify = bool(sparsifiers) and solver.tolerance <= Solver.tolerance
    elif solver.finds_vertex and sparsify is not True:
        raise ValueError("sparsify must be left out, as this method's solution is always sparse; try method='admm'")
    if solver.finds_vertex or not sparsify:
        return None
    check_choice("sparsify", sparsify, [False, *sparsifiers])
    return sparsifiers[sparsify]
