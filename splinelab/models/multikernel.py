"""Still to be moved to the one problem form."""

from .._old.models.multikernel import *  # noqa: F403
