"""Awkward input, through every fit to which it applies."""

import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch

import splinelab as sl

rng = np.random.default_rng(0)
LINE, PLANE = np.sort(rng.choice(200, 30, replace=False)), rng.integers(0, 100, (30, 2))
Y = np.round(100 + 60 * np.sin(LINE / 30) + rng.normal(0, 5, 30)).astype(int)
CURVES = {
    "gtv": sl.fit_gtv,
    "gtv3": partial(sl.fit_gtv, order=3),
    "tv2": sl.fit_tv2,
    "lipschitz": sl.fit_lipschitz,
    "limited": partial(sl.fit_tv2, max_slope=1),
}
FITS = {
    "ridge": (sl.fit_ridge, PLANE),
    "lasso": (sl.fit_lasso, PLANE),
    "kernel ridge": (partial(sl.fit_kernel_ridge, width=30), PLANE),
    "multikernel": (partial(sl.fit_multikernel, cells=128), LINE),
    "htv": (partial(sl.fit_htv, mesh=sl.HexLattice(10, 18, (50, 50))), PLANE),
    **{name: (fit, LINE) for name, fit in CURVES.items()},
}
every_fit = pytest.mark.parametrize(("fit", "x"), FITS.values(), ids=FITS)
every_curve = pytest.mark.parametrize("fit", CURVES.values(), ids=CURVES)

FORMS = {
    "list": lambda a: a.tolist(),
    "uint8": lambda a: a.astype(np.uint8),
    "float32": lambda a: a.astype(np.float32),
    "column": lambda a: a.reshape(len(a), -1),
    "pandas": lambda a: (pd.Series if a.ndim == 1 else pd.DataFrame)(a, index=range(90, 0, -3)).convert_dtypes(),
    "tensor": lambda a: torch.tensor(a, dtype=torch.float32, requires_grad=True),
    "masked": lambda a: np.ma.array(a, mask=False),
}


@every_fit
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_containers_and_dtypes(fit, x, form):
    assert np.allclose(np.ravel(fit(form(x), form(Y), 3)(form(x))), fit(1.0 * x, 1.0 * Y, 3.0)(x))


@every_fit
def test_order_does_not_matter_even_to_cross_validation(fit, x):
    order, chosen = rng.permutation(30), fit(x, Y)
    shuffled = fit(x[order], Y[order])
    assert shuffled.lam == pytest.approx(chosen.lam)
    assert np.allclose(shuffled(x + 0.5), chosen(x + 0.5)) and np.allclose(fit(x, Y, chosen.lam)(x), chosen(x))


@every_fit
def test_a_weight_is_a_repeat(fit, x):
    counts = 1 + np.arange(30) % 3
    repeated = fit(np.repeat(x, counts, axis=0), np.repeat(Y, counts), 3)
    assert np.allclose(fit(x, Y, 3, weights=counts)(x), repeated(x), atol=1e-3)


@every_fit
@pytest.mark.parametrize("level", [0, 0.1, 1e9])
@pytest.mark.parametrize("lam", [None, 0, 1, 1e14])
def test_constant_data(fit, x, level, lam):
    result = fit(x, np.full(30, level), lam)
    assert result.converged and np.allclose(result(x + 0.3), level, rtol=1e-12, atol=1e-12)


@every_fit
def test_arguments_are_neither_changed_nor_kept(fit, x):
    mine, values = 1.0 * x, 1.0 * Y
    result = fit(mine, values, 3)
    assert np.array_equal(mine, x) and np.array_equal(values, Y)
    before, mine[:], values[:] = result(x), 0, 0
    assert np.array_equal(pickle.loads(pickle.dumps(result))(x), before)
    assert "\n" not in repr(result) and result.plot().has_data()


@every_fit
def test_bad_input_is_named(fit, x):
    holed = np.where(np.arange(30) == 4, np.nan, Y)
    for arguments, options, message in [
        ((x, holed, 1), {}, "(y|values) contains NaN or infinity, first at index 4"),
        (((x.T * holed).T, Y, 1), {}, "(X|x|points) contains NaN"),
        ((x, np.ma.masked_invalid(holed), 1), {}, "masked entries"),
        ((x, Y[:-1], 1), {}, "same length, got 30 and 29"),
        ((x[:0], Y[:0], 1), {}, "empty|neither 0"),
        ((x, Y.astype(str), 1), {}, "real numbers"),
        ((x, Y + 1j, 1), {}, "real numbers"),
        ((x, Y, -1), {}, "lam must be at least 0, got -1"),
        ((x, Y, np.nan), {}, "lam contains NaN"),
        ((x, Y, 1), {"weights": -np.ones(30)}, "weights must be at least 0"),
        ((x, Y, 1), {"weights": holed}, "weights contains NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit(*arguments, **options)
    with pytest.raises(TypeError, match="lamda"):
        fit(x, Y, lamda=1)


@pytest.mark.parametrize("name", ["ridge", "lasso", "gtv", "htv"])
def test_bad_options_are_named(name):
    fit, x = FITS[name]
    for options, message in ({"method": "magic"}, "method must be one of"), ({"tol": 0}, "tol must be above 0"):
        with pytest.raises(ValueError, match=message):
            fit(x, Y, 1, **options)


DAYS = np.datetime64("2024-01-01") + LINE
SHIFTED = {
    "days": DAYS,
    "nanoseconds": DAYS.astype("datetime64[ns]"),
    "dates": DAYS.tolist(),
    "pandas": pd.Series(DAYS),
    "zoned": pd.Series(DAYS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "durations": LINE.astype("timedelta64[D]"),
    "seconds": 1.7e9 + LINE,
    "int64": 1_700_000_000_000_000_000 + LINE,
}


@every_curve
@pytest.mark.parametrize("x", SHIFTED.values(), ids=SHIFTED)
def test_dates_and_offsets(fit, x):
    result, plain = fit(x, Y, 30), fit(LINE, Y, 30)
    assert np.allclose(result(x), plain(LINE)) and np.allclose(result.jumps, plain.jumps)
    assert result.plot().has_data()


@pytest.mark.parametrize("fit", [sl.fit_ridge, sl.fit_lasso, sl.fit_kernel_ridge, FITS["multikernel"][0]])
@pytest.mark.parametrize("x", SHIFTED.values(), ids=SHIFTED)
def test_dates_and_offsets_as_a_feature(fit, x):
    assert np.allclose(fit(x, Y, 0.3)(x), fit(LINE, Y, 0.3)(LINE))


@every_curve
def test_dated_results(fit):
    result = fit(DAYS, Y, 30)
    assert np.allclose((result.knots - np.datetime64("2024-01-01")) / np.timedelta64(1, "D"), fit(LINE, Y, 30).knots)
    assert np.allclose(result.to_scipy()(DAYS.astype(int)), result(DAYS))
    with pytest.raises(ValueError, match="must hold dates"):
        result([1.5])
    with pytest.raises(ValueError, match="NaT"):
        fit(np.append(DAYS[1:], np.datetime64("NaT", "D")), Y, 1)


@every_curve
def test_too_few_distinct_x(fit):
    with pytest.raises(ValueError, match="x must hold at least"):
        fit([2, 2, 2, 2], [1, 2, 3, 4], 1)


def test_import_is_light():
    code = "import sys, splinelab; print(*{'torch', 'ipywidgets', 'matplotlib', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


UNITS = {  # each fit, and the power of x's unit that its λ carries besides y's
    "lasso": (sl.fit_lasso, PLANE, 1),
    "steps": (partial(sl.fit_gtv, order=1), LINE, 0),
    "gtv": (sl.fit_gtv, LINE, 1),
    "cubic": (partial(sl.fit_gtv, order=4), LINE, 3),
    "tv2": (sl.fit_tv2, LINE, 1),
    "lipschitz": (sl.fit_lipschitz, LINE, 1),
    "multikernel": (FITS["multikernel"][0], LINE, 0),
    "htv": (sl.fit_htv, PLANE, 0),
    "adaptive": (partial(sl.fit_adaptive_htv, max_vertices=30), PLANE, 0),
}


@pytest.mark.parametrize(("fit", "x", "power"), UNITS.values(), ids=UNITS)
@pytest.mark.parametrize(("stretch", "lift"), [(1e3, 1e-6), (1e-4, 1e7)])
def test_units_and_origins_change_no_fit(fit, x, power, stretch, lift):
    moved, between = fit(stretch * (x + 5e3), lift * (Y - 1e4), 20 * lift * stretch**power), (x[1:] + 2 * x[:-1]) / 3.01
    between = between.clip(x.min(axis=0), None)
    assert np.allclose(moved(stretch * (between + 5e3)) / lift + 1e4, fit(x, Y, 20)(between), atol=0.01)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_containers_in_the_remaining_fits(form):
    for fit, arguments, lam in [
        (sl.fit_hybrid, (LINE, Y), (20, 90)),
        (sl.fit_sparse_smooth, (LINE, Y), (20, 90)),
        (sl.fit_curve, (PLANE,), 20),
        (sl.fit_svm, (PLANE, 1 * (Y > 100)), 20),
        (sl.fit_logistic, (PLANE, 1 * (Y > 100)), 20),
        (partial(sl.fit_adaptive_htv, max_vertices=30), (PLANE, Y), 20),
        (partial(sl.nn.fit_network, epochs=2, device="cpu"), (PLANE, Y), 1e-3),
    ]:
        floats = [1.0 * each for each in arguments]
        assert fit(*map(form, arguments), lam).objective == pytest.approx(fit(*floats, lam).objective)
        assert all(map(np.array_equal, floats, arguments))
