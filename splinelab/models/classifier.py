"""Still to be moved to the one problem form."""

from .._old.models.classifier import *  # noqa: F403
