"""Applies a remedy as its reader would, with none of anygood's code, and scores it on the future rows.

An amount or a limit is taken from the text as printed. Whatever needs fitting is fitted to the rows that anygood saw.
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import KFold
from sklearn.preprocessing import SplineTransformer

from benchmarks.field_cases import Case, rmse

NUMBER = r"([−-]?[\d,]*\.?\d+(?:e[+-]?\d+)?)"


def future_gain(case, model, setting, finding):
    """Give the share of RMSE that a finding's remedy removes, or None if its text is not one that is known here."""
    reader = Reader(case, model, setting, finding.evidence)
    for pattern, apply in ACTIONS.items():
        if found := re.match(pattern, finding.remedy.text):
            future = (case.rows.split == "future").to_numpy()
            after = reader.actual - apply(reader, *found.groups())
            return 1 - rmse(after[future]) / rmse(reader.error[future])
    return None


def amount(text):
    return float(text.replace(",", "").replace("−", "-"))


def ridge():
    return RidgeCV(np.logspace(-2, 4, 13))


def encoded(columns, known):
    """Give numbers in standard units with blanks at the median, and an indicator of each level, by the known rows."""
    numbers = columns.select_dtypes("number").astype(float)
    numbers = numbers.fillna(numbers[known].median())
    numbers = (numbers - numbers[known].mean()) / numbers[known].std()
    levels = [pd.get_dummies(columns[name], dummy_na=True) for name in columns if name not in numbers]
    wide = np.hstack([numbers.fillna(0), *levels]).astype(float)
    return wide[:, np.ptp(wide[known], axis=0) > 0]


@lru_cache(maxsize=1)
def rivals(case):
    train, y = (case.rows.split == "train").to_numpy(), case.rows.actual.to_numpy()
    x = encoded(case.rows.drop(columns=["actual", "split"]), train)
    trees = HistGradientBoostingRegressor(max_iter=300, early_stopping=True, random_state=1)
    return [each.fit(x[train], y[train]).predict(x) for each in (ridge(), trees)]


@dataclass(frozen=True)
class Reader:
    """Each action gives new predictions of all the rows."""

    case: Case
    model: str
    setting: str
    evidence: dict

    @cached_property
    def actual(self):
        return self.case.rows.actual.to_numpy()

    @cached_property
    def predicted(self):
        return self.case.predictions[self.model].to_numpy()

    @cached_property
    def error(self):
        return self.actual - self.predicted

    @cached_property
    def test(self):
        return self.case.rows.index.isin(self.case.test(self.setting).index)

    @cached_property
    def features(self):
        return self.case.rows.drop(columns=["actual", "split"])

    def move(self, verb, size, percent, where):
        step = amount(size) * (self.predicted / 100 if percent else 1)
        change = {"Raising": step, "Lowering": -step, "Multiplying": self.predicted * (step - 1)}[verb]
        return self.predicted + change * (self._slice() if where else 1)

    def clip(self, limit):
        return np.minimum(self.predicted, amount(limit)) if amount(limit) else np.maximum(self.predicted, 0)

    def keep_between(self, low, high):
        return self.predicted.clip(amount(low), amount(high))

    def tilt(self):
        centred = self.predicted - self.predicted[self.test].mean()
        return self.predicted + np.polyfit(centred[self.test], self.error[self.test], 1)[0] * centred

    def recalibrate(self):
        return self._corrected(self._spline(pd.DataFrame({"predicted": self.predicted})), ridge())

    def add_terms(self):
        return self._corrected(np.hstack([self._term(each) for each in self.evidence["terms"]]), ridge())

    def blend(self):
        return self._corrected(np.column_stack([self.predicted, *rivals(self.case)]), LinearRegression())

    def second_model(self):
        """Weigh a line and small trees by how they predict the errors of test rows that they were not fitted to."""
        x = encoded(self.features.assign(predicted=self.predicted), self.test)
        known, error = x[self.test], self.error[self.test]

        def guesses(learn, rows):
            trees = HistGradientBoostingRegressor(max_iter=40, max_leaf_nodes=8, max_bins=63)
            return np.column_stack([each.fit(known[learn], error[learn]).predict(rows) for each in (ridge(), trees)])

        held_out = np.vstack([guesses(learn, known[score]) for learn, score in KFold(3).split(known)])
        weights = LinearRegression(positive=True).fit(held_out, error)
        return self.predicted + weights.predict(guesses(slice(None), x))

    def least_squares(self, shape):
        train = (self.case.rows.split == "train").to_numpy()
        x = encoded(self.features, train)
        x = np.hstack([x, x**2]) if shape == "parabola" else x
        return LinearRegression().fit(x[train], self.actual[train]).predict(x)

    def _corrected(self, terms, regression):
        return self.predicted + regression.fit(terms[self.test], self.error[self.test]).predict(terms)

    def _slice(self):
        inside = np.ones(len(self.features), bool)
        for part in self.evidence["where"]:
            column = self.features[part["column"]]
            if "values" in part:
                inside &= (column.isin(part["values"]) | (column.isna() & (None in part["values"]))).to_numpy()
            else:
                inside &= column.between(part["low"], part["high"]).to_numpy()
        return inside

    def _term(self, term):
        if found := re.fullmatch(r"a curve in (.+)", term):
            return self._spline(self.features[[found[1]]])
        if found := re.fullmatch(r"a mix of columns \((.+)\)", term):
            return encoded(self.features[found[1].split(", ")], self.test)
        first, *others = (encoded(self.features[[name]], self.test) for name in term.split(" × "))
        return np.hstack([first, *others, *(other * line[:, None] for other in others for line in first.T)])

    def _spline(self, column):
        x = encoded(column, self.test)
        knots = np.unique(np.quantile(x[self.test], np.linspace(0, 1, 5)))[:, None]
        return SplineTransformer(knots=knots).fit(x[self.test]).transform(x)


ACTIONS = {
    rf"(Raising|Lowering|Multiplying) the predictions by {NUMBER}(%?)( where .*)? cuts": Reader.move,
    rf"Clipping them at {NUMBER} cuts": Reader.clip,
    rf"Clipping them at {NUMBER} and {NUMBER} cuts": Reader.keep_between,
    rf"Keeping the predictions between {NUMBER} and {NUMBER},": Reader.keep_between,
    r"(?:Shrinking|Stretching) the predictions": Reader.tilt,
    r"Correcting each prediction by the usual error": Reader.recalibrate,
    r"Blending it with a line and boosted trees": Reader.blend,
    r"Adding a second model": Reader.second_model,
    r"Using a least-squares (line|parabola)": Reader.least_squares,
    r"(?:Adding|Correcting for) (?!\S+% of)": Reader.add_terms,
}
