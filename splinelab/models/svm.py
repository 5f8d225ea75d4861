"""Still to be moved to the one problem form."""

from .._old.models.svm import *  # noqa: F403
