"""Still to be moved to the one problem form."""

from .._old.models.two_components import *  # noqa: F403
