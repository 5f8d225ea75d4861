"""Still to be moved to the one problem form."""

from .._old.models.sampling import *  # noqa: F403
