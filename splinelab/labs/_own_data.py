"""Labs run on the course's data unless the caller brings some."""

from typing import Any


def given(**data: Any) -> bool:
    """Did the caller pass data? It must be all of it or none."""
    missing = [name for name, value in data.items() if value is None]
    if 0 < len(missing) < len(data):
        raise ValueError(f"{' and '.join(data)} must be given together, but {missing[0]} is missing")
    return not missing
