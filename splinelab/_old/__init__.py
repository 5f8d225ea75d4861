"""The models and solvers that are still to be moved to the one problem form."""
