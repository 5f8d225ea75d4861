"""When a finer grid or mesh has stopped paying."""

WORTHWHILE = 1e-3  # of the objective


def has_levelled_off(objectives: list[float]) -> bool:
    """One refinement can gain nothing by chance, as when its new nodes all miss the knots. So look at the last two."""
    return len(objectives) > 2 and objectives[-1] >= (1 - WORTHWHILE) * objectives[-3]
