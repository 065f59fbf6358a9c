"""Choosing among models, and the ladder, which both see training rows alone."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupShuffleSplit, KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

from anygood.errors import InputError


def simulate(seed, rows, signal, columns=3):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    return pl.DataFrame(x, [f"x{n}" for n in range(columns)]).with_columns(y=signal(*x.T[:2]) + rng.normal(size=rows))


def ladder(fitted):
    fit = fitted.training.fits[fitted.training.best]
    return fit.better_rung, fit.better_is_richer


@pytest.mark.parametrize("roles", [{}, {"time": ("t",)}, {"group": ("site",)}])
def test_changing_the_test_rows_changes_no_model_and_no_choice(fit, rows_of, table, roles):
    table = table.with_columns(table["a"].clone().scatter(range(0, 200, 9), None), t=np.arange(200))
    table = table.with_columns(site=pl.col("t") % 25)
    before = fit(table, model=["ridge", "auto", "poly:2"], **roles)
    test = pl.col("t").is_in(rows_of(before, "test"))
    changed = table.with_columns(
        y=pl.when(test).then(1e4 * pl.col("b") ** 2).otherwise("y"),
        a=pl.when(test).then(1e6).otherwise("a"),
        b=pl.when(~test).then("b"),
        kind=pl.when(test).then(pl.lit("a new label")).otherwise("kind"),
    )
    after = fit(changed, model=["ridge", "auto", "poly:2"], **roles)
    assert after.training.best == before.training.best
    for name, model in before.training.models.items():
        assert np.array_equal(after.training.models[name].predict(table), model.predict(table))
        same = [replace(fitted.training.fits[name], repeated_splits=None, notes=[]) for fitted in (before, after)]
        assert same[0] == same[1]


@pytest.mark.parametrize(
    ("signal", "choice"),
    [(lambda a, b: a - b, "linear"), (lambda a, b: 2 * a * b, "poly:2"), (lambda a, b: 9 * (abs(a) < 0.5), "boosting")],
)
def test_auto_finds_the_simplest_model_that_fits(fit, signal, choice):
    assert f"auto chose {choice}." in fit(simulate(0, 300, signal), model="auto").training.notes


def test_auto_chooses_again_inside_each_fold(fit, predicted):
    data = simulate(0, 80, lambda a, b: a)
    train, test = next(KFold(2, shuffle=True, random_state=42).split(data))
    curved = data.with_columns(data["y"].clone().scatter(test, 50 * data["x0"].gather(test) ** 2))
    fitted = fit(curved, model="auto", cv=2)
    alone = fit(data[train], model="auto", test_size=0).training.models["auto"]
    assert predicted(fitted)[test] == pytest.approx(alone.predict(data[test]))
    assert "poly:2 in 1" in fitted.training.fits["auto"].notes[0]


def test_best_ignores_the_test_rows_and_follows_the_cost(fit):
    data = simulate(0, 200, lambda a, b: 3 * a).with_columns(split=np.repeat(["train", "test"], 100))
    data = data.with_columns(y=pl.when(split="test").then("x1").otherwise("y"))
    assert fit(data, features=[["x1"], ["x0"]]).training.best == "linear (x0)"

    def cost(rows, predicted):
        return np.abs(predicted - rows["x1"].to_numpy())

    cost.name, cost.for_mean = "cost", False
    assert fit(data, features=[["x0"], ["x1"]], loss_for=lambda trained: cost).training.best == "linear (x1)"


def test_a_rung_is_the_cross_validated_error(fit):
    data = simulate(0, 150, lambda a, b: a)
    rungs = fit(data, test_size=0).training.fits["linear"].ladder
    x, y = data.drop("y").to_numpy(), data["y"].to_numpy()
    error = y - cross_val_predict(LinearRegression(), x, y, cv=KFold(5, shuffle=True, random_state=42))
    assert [(rung.name, rung.rows) for rung in rungs] == [
        ("baseline", 120),
        ("linear", 120),
        ("poly:2", 120),
        ("boosting", 120),
    ]
    assert rungs[1].validation_rmse == pytest.approx(np.sqrt(np.mean(error**2)))
    assert rungs[1].validation_se == pytest.approx(1 / np.sqrt(2 * 150), rel=0.3)


def test_sound_models_get_no_better_rung(fit):
    tables = [simulate(seed, 40 + 10 * seed, lambda a, b: a + b, 2 + seed % 8) for seed in range(40)]
    assert [ladder(fit(data, test_size=0))[0] for data in tables] == [None] * 40


def test_a_real_but_trivial_gain_gets_no_better_rung(fit):
    assert ladder(fit(simulate(0, 20_000, lambda a, b: a + 0.2 * a * b))) == (None, False)


def test_the_ladder_tells_underfit_from_overfit(fit):
    assert ladder(fit(simulate(0, 400, lambda a, b: a + 0.7 * a * b))) == ("poly:2", True)
    assert ladder(fit(simulate(0, 1_000, lambda a, b: a + b**2, 25))) == ("linear with squares", True)
    straight = simulate(0, 400, lambda a, b: 2 * a + b)
    assert ladder(fit(straight, model="poly:6")) == ("linear", False)
    assert ladder(fit(straight, model=DecisionTreeRegressor())) == ("linear", False)
    assert ladder(fit(straight, model=DecisionTreeRegressor(max_depth=1))) == ("linear", True)


def test_a_forest_that_beats_least_squares_is_not_overfit(fit):
    assert ladder(fit(simulate(0, 400, lambda a, b: 3 * a * b), model=RandomForestRegressor(10))) == ("boosting", True)


@pytest.mark.parametrize(("rows", "columns", "advice"), [(500, 60, "would probably help"), (3_000, 2, "unlikely")])
def test_the_learning_curve_says_whether_more_rows_would_help(fit, rows, columns, advice):
    assert advice in fit(simulate(0, rows, lambda a, b: a, columns)).training.fits["linear"].learning_text


def test_repeated_group_splits_match_real_refits(fit):
    site = np.arange(240) // 12
    data = simulate(0, 240, lambda a, b: a + 2 * np.sin(site * 5), 4).with_columns(site=site, w=1.0 + site % 3)
    x, y, w = data.select(pl.col("^x.$")).to_numpy(), data["y"].to_numpy(), data["w"].to_numpy()
    ratios = []
    for train, test in GroupShuffleSplit(300, test_size=0.3, random_state=0).split(x, groups=site):
        squares = (y - LinearRegression().fit(x[train], y[train], w[train]).predict(x)) ** 2
        ratios.append(np.average(squares[test], weights=w[test]) / np.average(squares[train], weights=w[train]))
    found = fit(data, group=("site",), weight="w").training.fits["linear"].repeated_splits
    wanted = np.quantile(np.sqrt(ratios), [0.05, 0.5, 0.95])
    assert [found.low, found.median, found.high] == pytest.approx(wanted, rel=0.06)


@pytest.mark.parametrize("rows", range(3, 16))
@pytest.mark.parametrize("roles", [{}, {"time": ("x1",)}])
def test_tiny_tables_are_fitted(fit, predicted, rows, roles):
    fitted = fit(simulate(rows, rows, lambda a, b: a), features="x0", model=["linear", "ridge"], **roles)
    assert np.isfinite(predicted(fitted)).all()


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"features": ["a", "b"]}, ["linear"]),
        ({"features": [["a, b"]]}, ["linear"]),
        ({"features": ["a", "a,b"]}, ["linear (a)", "linear (a, b)"]),
        ({"model": {"mine": "ridge"}, "features": [["a"], ["b"]]}, ["mine (a)", "mine (b)"]),
        ({"model": [LinearRegression(), LinearRegression()]}, ["LinearRegression", "LinearRegression 2"]),
    ],
)
def test_names(fit, table, options, names):
    fitted = fit(table, **options)
    assert (list(fitted.roles.predicted), fitted.training.best in names) == (names, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "lineal"}, "Did you mean 'linear'"),
        ({"model": "poly:0"}, "degree from 1 to 20"),
        ({"model": []}, "1 to 20 models"),
        ({"model": LinearRegression}, r"Write LinearRegression\(\)"),
        ({"features": "a,y"}, "is the target"),
        ({"features": ""}, "names no column"),
        ({"features": "knid"}, "kind"),
        ({"features": "a,kind", "group": ("kind",)}, "held out"),
    ],
)
def test_bad_choices(fit, table, options, message):
    with pytest.raises(InputError, match=message):
        fit(table, **options)


def test_too_many_terms_are_refused_before_any_work(fit):
    with pytest.raises(InputError, match="more than 2,000 terms"):
        fit(simulate(0, 50, lambda a, b: a, 100), model="poly:20")
