"""Still to be moved to the one problem form."""

from .._old.models.stages import *  # noqa: F403
