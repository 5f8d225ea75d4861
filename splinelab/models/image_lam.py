"""Still to be moved to the one problem form."""

from .._old.models.image_lam import *  # noqa: F403
