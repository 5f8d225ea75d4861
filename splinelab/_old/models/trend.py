"""Take the unpenalised part out of the data before solving."""

import numpy as np

from ...inputs import Array


class Undetermined(ValueError):
    """The samples do not pin down the functions that cost no penalty."""


class Trend:
    """The least-squares fit among the unpenalised functions, whose measurements are the columns of `basis`.

    Solvers see only what is left, scaled to unit size, so offsets and units cannot upset them.
    """

    def __init__(self, basis: Array, y: Array, too_few: str, noise: float = 0.0) -> None:
        """Raises Undetermined(too_few) if the basis is singular, or no larger than rounding `noise`."""
        self.Q, singular, Vt = np.linalg.svd(basis, full_matrices=False)
        if np.sum(singular > noise + 1e-10 * singular.max(initial=0)) < basis.shape[1]:
            raise Undetermined(too_few)
        self._inverse = Vt.T / singular
        self.coef = self.fit(y)
        largest = np.abs(y).max() or 1.0
        rest = self.remove(y / largest)
        size = np.sqrt(np.mean(rest**2))
        self.scale = float(largest * size if size > 1e-14 else 1.0)
        self.rest = rest / size if size > 1e-14 else np.zeros_like(y)

    @classmethod
    def of_constants(cls, root: Array, y: Array, intercept: bool) -> "Trend":
        """The weighted mean, or nothing. `root` holds the square roots of the weights."""
        return cls(root[:, None][:, : int(intercept)], root * y, "weights must not all be 0")

    def fit(self, values: Array) -> Array:
        return self._inverse @ (values @ self.Q)

    def remove(self, values: Array) -> Array:
        for _ in range(2):  # the second pass removes the rounding errors of a large offset
            values = values - self.Q @ (self.Q.T @ values)
        return values

    def remove_from_atoms(self, atoms: Array) -> Array:
        """The trend is always fitted exactly, so only the rest of each column counts, if it exceeds rounding."""
        rest = self.remove(atoms)
        rest *= np.einsum("mk,mk->k", rest, rest) > 1e-26 * np.einsum("mk,mk->k", atoms, atoms)
        return rest
