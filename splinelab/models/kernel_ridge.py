"""Still to be moved to the one problem form."""

from .._old.models.kernel_ridge import *  # noqa: F403
