import matplotlib
import matplotlib.pyplot as plt
import pytest

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA card")
    return request.param


@pytest.fixture
def page():
    from jupyterlab_driver import BROWSER, browser_page

    if BROWSER is None:
        pytest.skip("no Chromium or Chrome on PATH, and SPLINELAB_BROWSER is not set")
    with browser_page() as page:
        yield page


@pytest.fixture
def jupyter(page, tmp_path):
    """A JupyterLab server in `tmp_path`."""
    from jupyterlab_driver import server

    with server(tmp_path) as description:
        yield description
