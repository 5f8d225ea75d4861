import io
import re

import numpy as np
import pytest
from jupyterlab_driver import BROWSER, PICTURE, STATUS, browser_page, drag, open_lab, server
from PIL import Image
from playwright.sync_api import expect


def surface(picture):
    """The pixels on screen, without the residuals, which depend on where ADMM started."""
    return np.array(Image.open(io.BytesIO(picture.screenshot())).convert("RGB"), float)[:, :650]


@pytest.mark.skipif(BROWSER is None, reason="no Chromium or Chrome on PATH, and SPLINELAB_BROWSER is not set")
def test_dragging_a_slider_in_jupyterlab(tmp_path):
    with server(tmp_path) as jupyter, browser_page() as page:
        open_lab(page, jupyter, tmp_path, "htv")
        picture, status, readout = page.locator(PICTURE), page.locator(STATUS), page.locator(".widget-readout").first
        first, typed = surface(picture), readout.inner_text()

        drag(page, 0, 0.8)
        expect(readout).not_to_have_text(typed)
        expect(status).to_contain_text(f"settled · λ = {float(readout.inner_text()):.3g} ", timeout=20_000)
        assert np.abs(surface(picture) - first).mean() > 5

        readout.fill(typed)  # typing the first λ brings back the very same surface
        readout.press("Enter")
        expect(status).to_contain_text(f"settled · λ = {float(typed):.3g} ", timeout=20_000)
        assert np.abs(surface(picture) - first).mean() < 0.5

        page.get_by_role("button", name="Step").click()
        page.get_by_role("button", name="Step").click()
        expect(status).to_contain_text(re.compile("paused .* ADMM iteration 2 "))
