"""Still to be moved to the one problem form."""

from .._old.models.spline_fit import *  # noqa: F403
