"""Defaults for `pytest --nbval chapters`: this interpreter's kernel, and a time limit for each cell."""

import os

import pytest

# Threads only slow small problems down, and on a shared CI machine by a lot.
for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS":
    os.environ.setdefault(variable, "1")
os.environ["TQDM_DISABLE"] = "1"  # a progress bar appears only on a slow machine, and nbval would compare it


def pytest_configure(config) -> None:  # noqa: ANN001
    if getattr(config.option, "nbval", False):
        config.option.nbval_current_env = not config.option.nbval_kernel_name
        config.option.nbval_cell_timeout = min(config.option.nbval_cell_timeout, 240)
        config.option.nbval_sanitize_with = config.option.nbval_sanitize_with or config.rootpath / "tests/nbval.cfg"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items) -> None:  # noqa: ANN001
    """When tests run in parallel, a chapter's cells must stay in one kernel."""
    for item in items:
        if item.path.suffix == ".ipynb" and config.pluginmanager.hasplugin("xdist"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
