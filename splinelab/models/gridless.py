"""Still to be moved to the one problem form."""

from .._old.models.gridless import *  # noqa: F403
