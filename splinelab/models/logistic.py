"""Still to be moved to the one problem form."""

from .._old.models.logistic import *  # noqa: F403
