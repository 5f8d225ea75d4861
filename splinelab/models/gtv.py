"""Still to be moved to the one problem form."""

from .._old.models.gtv import *  # noqa: F403
