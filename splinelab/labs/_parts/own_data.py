"""Labs run on the course's data unless the caller brings some."""

from typing import TypeVar

from ...inputs.tables import check_indexes

X = TypeVar("X")
Y = TypeVar("Y")


def own_data(x: X | None, y: Y | None, names: tuple[str, str] = ("x", "y")) -> tuple[X, Y] | None:
    """The caller's pair, or None if neither half was passed. `names` are those of the lab's arguments."""
    if x is not None and y is not None:
        check_indexes(**dict(zip(names, (x, y))))
        return x, y
    if x is None and y is None:
        return None
    missing = names[0] if x is None else names[1]
    raise ValueError(f"{names[0]} and {names[1]} must be given together, but {missing} is missing")
