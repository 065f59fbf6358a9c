"""The kinds of model, before and after fitting."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.fitting.basis import learn_basis
from anygood.fitting.cases import Cases, Floats, every_row
from anygood.fitting.encoding import learn_encoding
from anygood.fitting.estimators import Estimated, fit_boosting, fit_estimator
from anygood.fitting.features import MAX_DEGREE
from anygood.fitting.given import GivenRows, new_rows
from anygood.fitting.least_squares import fit_least_squares
from anygood.fitting.logarithm import Logged, PlainEngine, fit_logged, plain
from anygood.fitting.poisson import fit_poisson
from anygood.fitting.quick_trees import fit_quick_trees
from anygood.fitting.regressors import check_regressor
from anygood.fitting.time_use import TimeUse, using_time
from anygood.forks import claim_polars
from anygood.formatting import listing
from anygood.options import suggestion
from anygood.reading import read_frame
from anygood.result import Fit
from anygood.roles import Roles
from anygood.training import Product

LearnerKind = Literal[
    "baseline", "poly", "ridge", "poisson", "boosting", "auto", "estimator", "squares", "crossed", "quick trees"
]
NAMED: dict[str, LearnerKind] = {
    "linear": "poly",
    "ridge": "ridge",
    "poisson": "poisson",
    "boosting": "boosting",
    "auto": "auto",
}
# The kinds that only the ladder tries.
RUNG_NAMES = {"squares": "linear with squares", "crossed": "linear with interactions", "quick trees": "boosting"}
Engine = PlainEngine | Logged


@dataclass(frozen=True)
class Learner:
    """A way to fit a model. Equal learners give equal models, so their work can be shared."""

    kind: LearnerKind
    features: tuple[str, ...] = ()
    degree: int = 1
    estimator: Any = field(default=None, compare=False)
    # An estimator need not be hashable, so its identity stands for it.
    estimator_id: int = 0
    # Terms that least squares takes besides the features.
    products: tuple[Product, ...] = ()
    # Whether it fits the target's logarithm, and whether it would then aim at the mean and not the median.
    log: bool = False
    for_mean: bool = True
    # For boosting that must predict later rows: what it takes of the time. None where it takes it as it is.
    time_use: TimeUse | None = None

    @property
    def name(self) -> str:
        if self.kind == "poly":
            return "linear" if self.degree == 1 else f"poly:{self.degree}"
        if self.kind == "estimator":
            return type(self.estimator).__name__
        return RUNG_NAMES.get(self.kind, self.kind)

    @property
    def is_curved(self) -> bool:
        return self.degree > 1 or self.kind == "crossed"

    @property
    def costly(self) -> bool:
        return self.kind in ("boosting", "auto", "estimator")

    def as_kind(self, kind: LearnerKind, degree: int = 1) -> "Learner":
        """Give another kind of model of the same features and target. Trees find products for themselves."""
        products = () if kind in ("boosting", "quick trees") else self.products
        return replace(self, kind=kind, degree=degree, products=products, estimator=None, estimator_id=0, time_use=None)

    def by_use_of_time(self, train: Cases) -> list["Learner"]:
        """List its variants, the one that takes least of the time first."""
        time = train.source.roles.time[0]
        if time not in self.features:
            return [self]
        dated = train.source.frame[time].dtype.is_temporal()
        return [replace(self, time_use=use) for use in TimeUse if dated or use is not TimeUse.CALENDAR]

    def fit(self, cases: Cases, seed: int) -> Engine:
        if self.kind == "poisson":
            if self.log:
                raise InputError("--model poisson already works on the logarithm of the mean. Leave out --log.")
            return fit_poisson(cases, learn_basis(cases, learn_encoding(cases, self.features), 1, extra=self.products))
        if self.log:
            return fit_logged(cases, lambda logged: self._fit_plain(logged, seed), self.for_mean)
        return self._fit_plain(cases, seed)

    def _fit_plain(self, cases: Cases, seed: int) -> PlainEngine:
        if self.kind == "estimator":
            return fit_estimator(cases, self.features, self.estimator, seed)
        encoding = learn_encoding(cases, self.features)
        if self.time_use:
            encoding = using_time(encoding, cases, self.time_use)
        if self.kind == "boosting" and encoding.columns:
            return fit_boosting(cases, self.features, encoding, seed)
        if self.kind == "quick trees" and encoding.columns:
            return fit_quick_trees(cases, self.features, encoding, seed)
        basis = learn_basis(cases, encoding, self.degree, products=self.kind != "squares", extra=self.products)
        return fit_least_squares(cases, basis, ridge=self.kind == "ridge")


def learner_for(model: Any, features: tuple[str, ...]) -> Learner:
    if not isinstance(model, str):
        check_regressor(model)
        if not hasattr(model, "get_params"):
            raise InputError(f"{type(model).__name__} cannot be refitted. To judge it as it is, use check(model=...).")
        return Learner("estimator", features, estimator=model, estimator_id=id(model))
    if model in NAMED:
        return Learner(NAMED[model], features)
    if not model.startswith("poly"):
        raise InputError(f"--model cannot be {model!r}.{suggestion(model, [*NAMED, 'poly:2'])}")
    degree = re.fullmatch(r"poly:([0-9]{1,2})", model)
    if not degree or not 1 <= int(degree[1]) <= MAX_DEGREE:
        raise InputError(f"--model {model} needs a degree from 1 to {MAX_DEGREE}, as in poly:2.")
    return Learner("poly", features, int(degree[1]))


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted model, with the encoding that it learned. It can be pickled, and scikit-learn can inspect it."""

    engine: Engine
    fit: Fit
    schema: pl.Schema

    def __repr__(self) -> str:
        return f"<anygood model: {self.fit.description}>"

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.fit.features)

    @property
    def estimator(self) -> Any:
        """The fitted scikit-learn estimator, or None for least squares."""
        engine = plain(self.engine)
        return engine.estimator if isinstance(engine, Estimated) else None

    def predict(self, data: Any) -> Floats:
        """Predict new rows, given in any form that `anygood.fit` takes. An array has the columns of `features`."""
        claim_polars()
        if isinstance(data, np.ndarray) and data.dtype.names is None:
            if data.ndim != 2 or data.shape[1] != len(self.features):
                raise InputError(
                    f"The array has shape {data.shape}. Give one column each for {listing(self.features)}."
                )
            data = dict(zip(self.features, data.T, strict=True))
        if isinstance(engine := plain(self.engine), Estimated) and engine.template is not None:
            return self.predict_given(new_rows(data, self.schema))
        return self.predict_given(GivenRows(read_frame(data, like=self.schema)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give R², as scikit-learn's regressors do."""
        from sklearn.metrics import r2_score

        return float(r2_score(y, self.predict(X), sample_weight=sample_weight))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags

        inputs = InputTags(allow_nan=True, categorical=True, string=True)
        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags(), input_tags=inputs)

    def predict_given(self, rows: GivenRows) -> Floats:
        frame = rows.typed
        require_columns(self.features, frame.columns)
        if not frame.height:
            return np.empty(0)
        encoding = self.engine.encoding
        encoding.check_types(frame)
        dates = [number.column for number in encoding.numbers if number.origin is not None]
        # A column of blanks alone has no type of its own.
        frame = frame.cast({name: pl.Datetime for name in dates if not frame[name].dtype.is_temporal()})
        with np.errstate(over="ignore", invalid="ignore"):
            return self.engine.predict(every_row(frame, Roles(actual=""), replace(rows, typed=frame)))


def require_columns(needed: tuple[str, ...], available: list[str]) -> None:
    present = set(available)
    if missing := [repr(name) for name in needed if name not in present]:
        raise InputError(
            f"The model needs {listing(missing)}, which these rows lack. Give the columns it was fitted on."
        )
