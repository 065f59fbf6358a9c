import numpy as np
import polars as pl
import pytest

from anygood.fitting import fit_models
from anygood.roles import ROW, SPLIT, Roles

ROLES = ("time", "group", "weight")


@pytest.fixture(scope="session")
def fit():
    """Fit a typed table, with the roles that reading would give it."""

    def fit(data, target="y", **options):
        frame = pl.DataFrame(data)
        given = {role: options.pop(role) for role in ROLES if role in options}
        features = tuple(name for name in frame.columns if name not in (target, "split", given.get("weight")))
        frame = frame.rename({"split": SPLIT}, strict=False).with_columns(pl.int_range(pl.len()).alias(ROW))
        return fit_models(frame, Roles(target, split=SPLIT in frame.columns, features=features, **given), **options)

    return fit


@pytest.fixture(scope="session")
def rows_of():
    return lambda fitted, side: fitted.frame.filter(pl.col(SPLIT) == side)[ROW].to_list()


@pytest.fixture(scope="session")
def predicted():
    return lambda fitted, name=None: fitted.frame[fitted.roles.predicted[name or fitted.training.best]].to_numpy()


@pytest.fixture
def table():
    """A sound linear problem with two numbers and a category."""
    rng = np.random.default_rng(0)
    a, b, kind = rng.normal(size=200), rng.uniform(10, 20, 200), rng.choice(["p", "q", "r"], 200)
    return pl.DataFrame({"a": a, "b": b, "kind": kind, "y": 3 + 2 * a - b + 4 * (kind == "q") + rng.normal(size=200)})
