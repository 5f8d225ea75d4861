"""Tables, dates and the habits that users bring, through every fit and lab that takes them."""

import copy
import datetime
import pickle
import re
from contextlib import chdir
from functools import partial
from pathlib import Path

import matplotlib.dates
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso
from sklearn.preprocessing import StandardScaler

import splinelab as sl
from splinelab import datasets, labs
from splinelab.inputs import as_labels
from splinelab.inputs.positions import Axis

rng = np.random.default_rng(0)
HOMES = pd.DataFrame({"area": rng.uniform(4, 20, 40), "rooms": rng.uniform(1, 9, 40)}, index=rng.permutation(40) + 5)
PRICE = (3 * HOMES["area"] + 10 * HOMES["rooms"]).rename("price in $_1 or $^")  # not a valid formula
DEAR = (PRICE.median() < PRICE).rename(PRICE.name)
WEIGHTS = pd.Series(np.arange(40) % 3, index=HOMES.index)
NETWORK = partial(sl.nn.fit_network, lam=1e-3, epochs=2, starts=1, device="cpu")

ON_FEATURES = {
    "ridge": partial(sl.fit_ridge, lam=1e-6),
    "lasso": partial(sl.fit_lasso, lam=1e-3),
    "kernel ridge": partial(sl.fit_kernel_ridge, lam=0.01, width=5),
    "network": NETWORK,
}
CLASSIFIERS = {
    "logistic": partial(sl.fit_logistic, lam=1),
    "svm": partial(sl.fit_svm, lam=1, kernel="gaussian", width=5),
    "network classes": NETWORK,
}
ON_POINTS = {
    "htv": partial(sl.fit_htv, lam=1, mesh=sl.HexLattice(10, 3, (12, 5))),
    "adaptive": partial(sl.fit_adaptive_htv, lam=1, max_vertices=30),
}
ON_A_LINE = {
    "gtv": partial(sl.fit_gtv, lam=1e-3),
    "tv2": partial(sl.fit_tv2, lam=1e-3),
    "lipschitz": partial(sl.fit_lipschitz, lam=1e-3),
    "multikernel": partial(sl.fit_multikernel, lam=0.1, cells=46),
    "hybrid": partial(sl.fit_hybrid, lam=(1, 1e-3)),
    "sparse smooth": partial(sl.fit_sparse_smooth, lam=(1, 1e-3)),
}


def cases(fits, *arguments):
    return [pytest.param(fit, *arguments, id=name) for name, fit in fits.items()]


ON_TABLES = cases(ON_FEATURES | ON_POINTS, HOMES, PRICE) + cases(CLASSIFIERS, HOMES, DEAR)
on_tables = pytest.mark.parametrize(("fit", "X", "y"), ON_TABLES)
on_any = pytest.mark.parametrize(("fit", "X", "y"), ON_TABLES + cases(ON_A_LINE, HOMES["area"], PRICE))
on_times = pytest.mark.parametrize("fit", cases(ON_A_LINE | ON_FEATURES))
either_weights = pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])


def labels(ax):
    """As they are shown. Drawing fails if one is taken for a formula."""
    ax.figure.canvas.draw()
    return [label.replace(r"\$", "$") for label in (ax.get_xlabel(), ax.get_ylabel())]


# Tables


@on_tables
@either_weights
def test_columns_are_matched_by_name(fit, X, y, weights):
    result = fit(X, y, weights=weights)
    right = fit(X.to_numpy(), y.to_numpy(), weights=weights)(X.to_numpy())
    swapped = X[["rooms", "area"]]
    for query in swapped, swapped.assign(street="Elm"), swapped.to_dict("list"), X.to_numpy(), pd.DataFrame(X.values):
        assert np.allclose(result(query), right, atol=1e-4)
    assert np.allclose(result(swapped.iloc[3]), right[3], atol=1e-4)
    assert np.array_equal(result.predict(swapped), result.predict(X))
    for query in X[["area"]], X.rename(columns={"rooms": "Rooms"}), X.iloc[0].rename({"rooms": "Rooms"}):
        with pytest.raises(ValueError, match="lacks 'rooms'"):
            result(query)


def test_coefficients_are_named():
    linear = partial(sl.fit_kernel_ridge, lam=1e-6, kernel="linear")
    for fit in ON_FEATURES["ridge"], ON_FEATURES["lasso"], linear:
        assert fit(HOMES, PRICE).named_coef.to_dict() == pytest.approx({"area": 3, "rooms": 10}, rel=1e-3)
    assert list(sl.fit_logistic(HOMES, DEAR, 1).named_coef.index) == ["area", "rooms"]
    fit = sl.fit_ridge(HOMES, PRICE, 0)
    assert fit(pd.DataFrame({"rooms": [2], "area": [100]})) == pytest.approx([320])
    assert [tick.get_text() for tick in fit.plot().get_xticklabels()] == ["area", "rooms"]


def test_numbered_and_repeated_column_names():
    numbered = pd.DataFrame(HOMES.to_numpy())
    assert np.allclose(sl.fit_ridge(numbered, PRICE.to_numpy(), 0)(numbered[[1, 0]]), PRICE)
    twice = HOMES.set_axis(["a", "a"], axis="columns")
    fit = sl.fit_ridge(twice, PRICE, 0)
    assert np.allclose(fit(twice), PRICE)
    with pytest.raises(ValueError, match="two columns share"):
        fit(twice.assign(b=1))


@on_times
def test_one_column_is_picked_from_a_table(fit):
    result = fit(HOMES[["rooms"]], PRICE)
    assert np.array_equal(result(HOMES), result(HOMES["rooms"].to_numpy()))
    assert np.allclose(result(HOMES.iloc[2]), result(HOMES)[2], atol=1e-4)
    with pytest.raises(ValueError, match="lacks 'rooms'"):
        result(HOMES[["area"]])


@on_any
def test_indexes_must_agree(fit, X, y):
    with pytest.raises(ValueError, match=r"different indexes.*\.loc\[.*\.to_numpy\(\)"):
        fit(X, y.sort_values())
    with pytest.raises(ValueError, match="weights have different indexes"):
        fit(X, y.to_numpy(), weights=WEIGHTS.sort_index())


@on_any
@either_weights
def test_axes_are_named(fit, X, y, weights):
    result = fit(X, y, weights=weights)
    assert result.names.output == y.name
    if not isinstance(result, sl.models.LinearFit):
        assert labels(result.plot()) == (["area", "rooms"] if X.ndim == 2 else ["area", y.name])


def test_a_closed_curve_from_a_table():
    outline = pd.DataFrame(datasets.glyph("M", 40), columns=["east", "north"])
    assert labels(sl.fit_curve(outline, 1).plot()) == ["east", "north"]
    with pytest.raises(ValueError, match="different indexes"):
        sl.fit_curve(outline, 1, weights=WEIGHTS)
    with pytest.raises(ValueError, match="points column 'north'"):
        sl.fit_curve(outline.assign(north="up"), 1)


@on_tables
@pytest.mark.parametrize("rooms", ["many", np.nan, pd.array([1, None] * 20), pd.Categorical(list("ab") * 20)])
def test_a_bad_column_is_named(fit, X, y, rooms):
    with pytest.raises(ValueError, match="column 'rooms'"):
        fit(X.assign(rooms=rooms), y)


@pytest.mark.parametrize(("fit", "y"), cases(ON_FEATURES, PRICE) + cases(CLASSIFIERS, DEAR))
@pytest.mark.parametrize("spell", [lambda d: d, lambda d: d.astype(str), lambda d: d.dt.tz_localize("Asia/Tokyo")])
def test_a_date_column_beside_numbers(fit, y, spell):
    days = (HOMES["area"] - HOMES["area"].min()).round()
    dated = HOMES.assign(area=spell(pd.Timestamp("2024-02-20") + pd.to_timedelta(days, "D"))).convert_dtypes()
    result = fit(dated, y)
    right = fit(HOMES.assign(area=days), y)(HOMES.assign(area=days))
    assert np.allclose(result(dated[["rooms", "area"]]), right, atol=1e-4)
    assert np.allclose(result(dated.iloc[7]), right[7], atol=1e-4)
    assert labels(result.plot())
    with pytest.raises(ValueError, match="column 'area' must hold dates"):
        result(HOMES)


def test_a_model_of_ones_own():
    fit = sl.Problem(y=PRICE, H=HOMES).solve(1e-6)
    assert np.allclose(fit.predict(HOMES[["rooms", "area"]]), PRICE)
    with pytest.raises(ValueError, match="different indexes"):
        sl.Problem(y=PRICE.sort_values(), H=HOMES)
    ax = sl.Problem(y=V, H=np.eye(24), sites=ZONED.rename("when")).solve(1).plot()
    assert labels(ax) == ["when", "y"]
    assert np.allclose(ax.lines[0].get_xdata(), matplotlib.dates.date2num(ZONED), rtol=0, atol=1e-9)


# Labels


@pytest.mark.parametrize("fit", cases(CLASSIFIERS))
@either_weights
def test_ordered_categories_keep_their_order(fit, weights):
    level = pd.cut(PRICE, [0, PRICE.median(), 1e3, 1e4], labels=["low", "high", "unused"])
    result = fit(HOMES, level, weights=weights)
    plain = fit(HOMES, DEAR, weights=weights)
    assert np.allclose(result(HOMES), plain(HOMES))
    assert np.array_equal(result.predict(HOMES) == "high", plain.predict(HOMES))


def test_kinds_of_labels():
    text = ["b", "a", "b"]
    for value in np.array(text, np.dtypes.StringDType()), pd.array(text), pd.Categorical(text), pd.DataFrame(text):
        classes, indices = as_labels("y", value)
        assert (classes.tolist(), indices.tolist()) == (["a", "b"], [1, 0, 1])
    assert as_labels("y", pd.Categorical(text, ["b", "a"], ordered=True))[0].tolist() == ["b", "a"]
    for value in ["a", None, "b"], pd.array([True, None, False]), pd.Categorical(["a", None], ordered=True):
        with pytest.raises(ValueError, match="missing label, but has one at index 1"):
            as_labels("y", value)


# Dates and durations

HOURS = np.arange(24)
V = np.abs(HOURS - 12.0)
ZONED = pd.date_range("2024-03-09 20:00", periods=24, freq="h", tz="America/New_York")  # the clocks change that night
NAIVE = pd.date_range("2024-06-01", periods=24, freq="h")
ELAPSED = pd.to_timedelta(HOURS, "h")
SPELLINGS = {
    "dates with no time zone": [
        NAIVE,
        NAIVE.to_numpy("M8[ns]"),
        list(NAIVE.to_pydatetime()),
        [each.isoformat() for each in NAIVE],
        pd.Series(NAIVE).astype(str),
        np.array(list(NAIVE.astype(str)), np.dtypes.StringDType()),
        NAIVE.to_period("h"),
        pd.Series(NAIVE).astype("category"),
    ],
    "dates with a time zone": [
        ZONED,
        pd.DataFrame(ZONED.tz_convert("Asia/Tokyo")),
        list(ZONED.to_pydatetime()),
        [each.isoformat() for each in ZONED],
        list(ZONED.tz_convert("UTC").strftime("%Y-%m-%dT%H:%MZ")),
    ],
    "durations": [ELAPSED, HOURS.astype("m8[h]"), list(ELAPSED.to_pytimedelta()), pd.Series(ELAPSED)],
}


@on_times
@pytest.mark.parametrize("kind", SPELLINGS)
def test_every_spelling_of_a_time_counts_in_days(fit, kind):
    weights = np.where(HOURS == 5, 0, 1)
    right = fit(HOURS / 24, V, weights=weights)(HOURS / 24)
    spellings = SPELLINGS[kind]
    for samples, query in zip(spellings, spellings[1:] + spellings[:1]):
        result = fit(samples, V, weights=weights)
        assert np.allclose(result(query), right, atol=1e-3)
    assert np.allclose(result(spellings[0][3]), right[3], atol=1e-3) and labels(result.plot())
    for other in [HOURS, *(each[0] for name, each in SPELLINGS.items() if name != kind)]:
        with pytest.raises(ValueError, match=f"must hold {kind}"):
            result(other)


def zone(times):
    return str(getattr(times, "tz", None))


@pytest.mark.parametrize("times", [ZONED, NAIVE, ELAPSED], ids=["zoned", "naive", "durations"])
def test_results_are_written_as_the_samples_were(times):
    for fit in sl.fit_tv2, sl.fit_gtv:
        result = fit(pd.Series(times), V, 1e-9)
        knot = pd.Index(result.knots)[np.argmax(result.jumps)]
        assert abs(knot - times[12]) < pd.Timedelta("1s") and zone(knot) == zone(times)
        assert result(result.knots).min() == pytest.approx(0, abs=1e-6)
    centres = pd.Index(ON_A_LINE["multikernel"](times, V).centres)
    assert zone(centres) == zone(times) and times[0] <= centres.min() <= times[-1]


def test_plots_show_local_time_and_a_unit():
    ax = sl.fit_tv2(NAIVE.tz_localize("Asia/Kolkata"), V, 1e-6).plot()
    assert labels(ax)[0] == "x" and ax.xaxis.get_offset_text().get_text().endswith("IST")
    ticks = {tick.get_text(): tick.get_position()[0] for tick in ax.get_xticklabels()}
    assert ticks["12:00"] == pytest.approx(ax.lines[-1].get_xdata()[0], abs=1e-5)
    ax = sl.fit_tv2(pd.to_timedelta(HOURS + 100, "s"), V, 1e-12).plot()
    assert labels(ax)[0] == "x (seconds)" and ax.lines[-1].get_xdata() == pytest.approx([112])


def test_a_domain_of_dates():
    fit = sl.fit_gtv(NAIVE, V, 1e-6, domain=("2024-05-31", datetime.date(2024, 6, 3)), cells=72)
    assert fit.domain_offsets == (-1, 2) and np.allclose(fit(NAIVE), V, atol=1e-3)
    assert sl.fit_gtv(ZONED, V, 1, domain=("2024-03-10T00:00Z", ZONED[-1])).domain_offsets[0] == -1 / 24
    with pytest.raises(ValueError, match="domain must hold dates with a time zone"):
        sl.fit_gtv(ZONED, V, 1, domain=("2024-03-01", "2024-04-01"))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (ZONED[:2].insert(1, pd.NaT), r"missing date \(NaT\), first at index 1"),
        ([ZONED[0], pd.NaT, ZONED[1]], "missing date"),
        ([None, "2024-01-01", "2024-01-02"], "missing date"),
        (pd.PeriodIndex(["2024-01", None, "2024-03"], freq="M"), "missing date"),
        (ELAPSED[:2].insert(1, pd.NaT), "missing duration"),
        (["2024-01-01", "2024-02-30", "2024-03-01"], "'2024-02-30', which is not a valid date"),
        (["1/2/2024", "2/2/2024", "3/2/2024"], "to_datetime"),
        (["1010", "1020", "1030"], "to_numeric"),
        (["2024-01-01T10:00Z", "2024-01-01T11:00", "2024-01-01T12:00Z"], "with and without a time zone"),
        ([datetime.timedelta(1), 2, 3], "mixes durations"),
        (np.arange(3).astype("m8[M]"), "no fixed length"),
    ],
)
def test_bad_times(x, message):
    with pytest.raises(ValueError, match=message):
        sl.fit_tv2(x, [1, 2, 4], 1)


def test_no_digit_is_lost_and_nothing_overflows():
    for start in 2**63 - 12, 2**64 - 24:
        x = np.uint64(start) + HOURS.astype(np.uint64)
        assert np.allclose(sl.fit_tv2(x, V, 1e-9)(x), V) and np.allclose(sl.fit_ridge(x, HOURS, 0).coef, 1)
    centuries = np.array(["1700-01-01", "2200-01-01"], "M8[ns]")
    assert Axis(centuries).offsets(centuries)[1] == (datetime.date(2200, 1, 1) - datetime.date(1700, 1, 1)).days
    ticks = np.datetime64("2024-01-01", "ns") + HOURS
    assert np.array_equal(sl.fit_tv2(ticks, V, 1e-20).knots, ticks[12:13])


def test_zoned_columns_are_not_read_item_by_item(monkeypatch):
    monkeypatch.setattr(pd.arrays.DatetimeArray, "__iter__", None)
    table = pd.DataFrame({"when": ZONED, "hour": HOURS**2})
    sl.fit_tv2(table["when"], V, 1, weights=HOURS)(table)
    sl.fit_ridge(table, V, 1)(table)


# Labs

LINE_LABS = [
    "sparse_spline",
    "gtv",
    "ridge_lasso",
    "kernel_ridge",
    "tv2",
    "lipschitz",
    "multikernel",
    "hybrid",
    "sparse_smooth",
]
PLANE_LABS = {
    **dict.fromkeys(["htv", "sparsify", "adaptive"], (HOMES, PRICE)),
    **dict.fromkeys(["classifier", "deep_spline", "box_spline"], (HOMES, DEAR)),
    **dict.fromkeys(["curve", "hybrid_curve"], (pd.DataFrame(datasets.glyph("M", 40), columns=HOMES.columns),)),
}


def lab_axes(name, *data, **options):
    """The panels by their labels."""
    lab = getattr(labs, name)(*data, **options)
    assert lab.error is None
    panels = {tuple(labels(ax)): ax for ax in reversed(lab.screen.axes)}
    lab.close()
    return panels


@pytest.fixture
def first_frame_only(monkeypatch):
    monkeypatch.setattr("splinelab.labs._engine.solve.Solve.finish", lambda solve: None)


@pytest.mark.usefixtures("first_frame_only")
@pytest.mark.parametrize("name", LINE_LABS)
def test_labs_on_a_line(name):
    y = pd.Series(V, name=PRICE.name)
    ax = lab_axes(name, pd.Series(ZONED, name="when"), y)["when", y.name]
    assert np.allclose(ax.get_xlim(), matplotlib.dates.date2num(ZONED[[0, -1]]), rtol=0, atol=0.1)
    ax = lab_axes(name, ELAPSED, y, xlabel="t", ylabel="$ per $")["t", "$ per $"]
    for line in ax.lines:
        assert np.all(np.abs(np.asarray(line.get_xdata()) - 11.5) < 14)
    assert np.allclose(ax.get_xlim(), [0, 23], atol=2)
    with pytest.raises(ValueError, match="different indexes"):
        getattr(labs, name)(pd.Series(ZONED), y[::-1])


@pytest.mark.usefixtures("first_frame_only")
@pytest.mark.parametrize("name", PLANE_LABS)
def test_labs_on_a_plane(name):
    assert ("area", "north") in lab_axes(name, *PLANE_LABS[name], ylabel="north")


@pytest.mark.usefixtures("first_frame_only")
def test_the_other_labs():
    dated = HOMES.assign(built=pd.date_range("2020", periods=40, tz="UTC"))
    assert (f"observed {PRICE.name}", f"fitted {PRICE.name}") in lab_axes("ridge_lasso", dated, PRICE)
    assert ("weight of area", "w") in lab_axes("gradient_descent", HOMES, PRICE, ylabel="w")
    assert ("area", "£") in lab_axes("explore", sl.TV2Problem(HOMES["area"], PRICE), ylabel="£")
    assert ("built", "area") in lab_axes("classifier", dated[["built", "area"]], DEAR)


@pytest.mark.usefixtures("first_frame_only")
@pytest.mark.parametrize("name", ["htv", "adaptive", "classifier", "deep_spline"])
def test_a_labs_fit_matches_columns_by_name(name):
    lab = getattr(labs, name)(*PLANE_LABS[name])
    assert np.array_equal(lab.fit(HOMES[["rooms", "area"]]), lab.fit(HOMES.to_numpy()))
    lab.close()


# Habits

WAVES = sl.FourierSamples(np.arange(3000))
RAMP = np.arange(3000)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(sl.fit_gtv, WAVES, RAMP, 1, cells=20_000), "3,000 .* 20,000 cells.* 40,000,000"),
        (partial(sl.fit_hybrid, WAVES, RAMP, (1, 1), cells=7000), "3,000 .* 7,000 cells.* 20,000,000"),
        (partial(sl.fit_sparse_smooth, WAVES, RAMP, (1, 1), cells=7000), "3,000 .* 7,000 cells.* 20,000,000"),
        (partial(sl.fit_multikernel, RAMP, RAMP, 1, cells=6999, widths=9), "3,000 .* 7,000 kernels.* 20,000,000"),
        (partial(sl.fit_kernel_ridge, range(5001), range(5001), 1), "5,001 samples.* 5,000"),
        (partial(sl.HexLattice, 3999), "16,000,000 vertices.* 12,000,000"),
    ],
)
def test_size_refusals_quote_the_callers_counts(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def check_habits(result, query):
    right = result.predict(query)
    assert right.dtype == bool or np.array_equal(right, result(query))
    for again in pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
        assert np.array_equal(again.predict(query), right) and again.names == result.names
        assert repr(again) == repr(result) and again.plot().has_data()


@on_any
def test_every_fit_predicts_and_pickles(fit, X, y):
    check_habits(fit(X, y), X)


def test_so_do_the_rest():
    check_habits(sl.fit_curve(datasets.glyph("M", 40), 1), [0, 1.5])
    check_habits(sl.fit_image(rng.random((8, 8)), 0.1, device="cpu"), [[1, 2.5]])
    check_habits(sl.fit_gtv(ZONED, V, 1), ZONED)
    plain = sl.Problem(y=PRICE, H=HOMES).solve(1)
    assert np.array_equal(pickle.loads(pickle.dumps(plain)).predict(HOMES), plain.predict(HOMES))


def test_the_page_on_data(tmp_path):
    text = (Path(__file__).parents[1] / "docs/data.md").read_text(encoding="utf-8")
    with chdir(tmp_path):
        exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), page := {})
    assert page["fit"].named_coef.to_dict() == pytest.approx({"area": 3, "rooms": 10}, rel=0.01)
    assert page["loaded"]("2024-06-01T17:00Z") == pytest.approx(1, abs=1e-3) and page["version"] == sl.__version__
    assert np.allclose(page["again"](matplotlib.dates.date2num(page["times"])), V, atol=1e-3)
    assert page["scores"].min() > 0.9 and page["search"].best_params_ == {"lasso__lam": 0.01}
    scaled = StandardScaler().fit_transform(page["X"])
    assert np.allclose(page["search"].predict(page["X"]), Lasso(0.01, tol=1e-10).fit(scaled, page["y"]).predict(scaled))
