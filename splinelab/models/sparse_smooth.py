"""Still to be moved to the one problem form."""

from .._old.models.two_components import SparseSmoothProblem, fit_sparse_smooth  # noqa: F401
