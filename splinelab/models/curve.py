"""Still to be moved to the one problem form."""

from .._old.models.curve import *  # noqa: F403
