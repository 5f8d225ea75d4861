"""Still to be moved to the one problem form."""

from .._old.models.image import *  # noqa: F403
