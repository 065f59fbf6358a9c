"""Finds the actual values and the predictions: names nominate, the numbers confirm, and doubt is a question."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.reading.names import MOST_LISTED, words
from anygood.reading.roles import naming
from anygood.reading.roles.bounds import bound_columns, model_of
from anygood.reading.roles.evidence import RoleEvidence
from anygood.reading.roles.naming import says_error, says_key, says_prediction, stem
from anygood.reading.roles.quantiles import QuantileSet, credible
from anygood.reading.vocabulary import ACTUAL, ACTUAL_ALONE, PREDICTED, says_actual

# Errors without a telling name are sought among so many last columns, since each is tried against every pair.
_MOST_SEARCHED = 12
# The only other column of numbers is the prediction if it has one of these names.
_BARE_PREDICTIONS = ("p", "model", "output", "score")


@dataclass(frozen=True)
class Guesser:
    names: Sequence[str]
    # The columns without a role, and those of them that hold numbers.
    free: Sequence[str]
    numeric: Sequence[str]
    numbers: RoleEvidence

    def scored(self, actual: str | None, by: Sequence[str]) -> tuple[str, list[str]]:
        """Choose the predictions, and the actual values unless they are given."""
        points = [name for name in self.free if name not in by and self._may_be_point(name)]
        for named in self._nominated(points):
            target = actual or self.actual(self._surest(named), besides=named)
            if models := self._confirmed(self._of_the_target(named, target), target):
                self._check_one_scale(models, target)
                return target, models
        return self._without_telling_names(points, actual)

    def with_sets(self, sets: Sequence[QuantileSet], actual: str | None, by: Sequence[str]) -> tuple[str, list[str]]:
        """Choose as `scored` does, where some columns may be quantiles. A set counts if no model is its owner."""
        hidden = {name for each in sets if len(each.quantiles) > 1 for name in each.columns}
        rest = replace(
            self, free=[n for n in self.free if n not in hidden], numeric=[n for n in self.numeric if n not in hidden]
        )
        plain = [name for name in rest.numeric if not naming.quantile_in(name) and self._may_be_point(name)]
        nixtla = naming.is_nixtla(self.names) and any(n.lower() != "y" and not _is_key_or_calendar(n) for n in plain)
        if not sets or nixtla or any(map(says_prediction, plain)):
            target, points = rest.scored(actual, by)
        elif not hidden and (len(sets) > 1 or sets[0].middle.level == 0.5):
            return self.scored(actual, by)
        else:
            target, points = actual or rest.actual([each.middle.column for each in sets]), []
        models = {name: name for name in points}
        unowned = [
            each
            for each in credible(sets, target, self.numbers)
            if model_of(tuple(words(each.owner)), models, self.numeric) is None
        ]
        if points:
            unowned = [
                each for each in unowned if len(each.quantiles) > 1 and self.numbers.tracks(each.middle.column, target)
            ]
        if not (found := [*points, *(name for each in unowned for name in each.columns)]):
            return self.scored(actual, by)
        return target, list(dict.fromkeys(found))

    def actual(self, predicted: Sequence[str], besides: Sequence[str] = ()) -> str:
        """Choose the column of actual values that goes with these predictions."""
        free = [name for name in self.free if name not in (*predicted, *besides)]
        found = next(filter(None, self._actual_candidates(free, predicted)), [])
        twins = [name for name in free if found and name.startswith(f"{found[0]} (") and name[-2].isdigit()]
        if len(found) == 1 and not twins:
            return found[0]
        raise self._question("actual values", "--actual", [*found, *twins], near=next(iter(predicted), None))

    @cached_property
    def _about_predictions(self) -> set[str]:
        return bound_columns(self.names) | {name for name in self.names if naming.is_part_of_fit(name, self.names)}

    def _may_be_point(self, name: str) -> bool:
        return not (says_actual(name) or name in self._about_predictions)

    def _nominated(self, points: Sequence[str]) -> Iterator[list[str]]:
        """Give the columns whose names say that they are predictions, the surest kind of name first."""
        numeric = self._numeric_among(points)
        joined = naming.run_together(self.names)
        for named in (
            [name for name in numeric if says_prediction(name)],
            [name for name in points if says_prediction(name) and name not in numeric and not _asides(name)],
            [name for name in numeric if name in joined or naming.PERHAPS_PREDICTED.intersection(words(name))],
        ):
            if named:
                yield named

    def _numeric_among(self, names: Sequence[str]) -> list[str]:
        numeric = set(self.numeric)
        return [name for name in names if name in numeric]

    @staticmethod
    def _surest(named: Sequence[str]) -> list[str]:
        return [name for name in named if not _asides(name)] or list(named)

    def _of_the_target(self, named: Sequence[str], actual: str) -> list[str]:
        """Beside `actual_sales`, `forecast_wind` is an input. Beside `Revenue_Actual`, so is `Revenue_Forecast`."""
        own = set(stem(actual)) - {"y"}
        other_targets = [stem(name) for name in self.free if says_actual(name) and stem(name) not in ([], stem(actual))]
        joined = naming.run_together(self.names)
        for found in (
            [name for name in named if joined.get(name) == actual],
            [name for name in named if own and says_actual(actual) and own <= set(words(name))],
            [name for name in named if own and own == set(stem(name))] if self._has_other_pair(named, actual) else [],
            [name for name in named if stem(name) not in other_targets or stem(name) == ["y"]],
        ):
            if found:
                return found
        return list(named)

    def _has_other_pair(self, named: Sequence[str], actual: str) -> bool:
        """Say whether a prediction is named after another column, as `Predicted_Cost` is beside `Cost`."""
        others = [words(name) for name in self.numeric if name != actual and name not in named]
        return any(stem(name) in others for name in named)

    def _confirmed(self, nominated: Sequence[str], actual: str) -> list[str]:
        """Leave out quantiles, what only describes a prediction, and what is made from an error."""
        points = [name for name in nominated if not self._is_outer_quantile(name, actual)]
        plain = [name for name in points if not _asides(name, actual)]
        models = [name for name in points if name in plain or self._is_model_despite_name(name, actual, plain)]
        errors = self.numbers.errors_among(models, [(actual, model) for model in models]) if len(models) > 1 else ()
        return [name for name in models if name not in errors]

    def _is_outer_quantile(self, name: str, actual: str | None) -> bool:
        level = naming.outer_quantile(name)
        return level is not None and (actual is None or self.numbers.could_be_quantile(name, level, actual))

    def _is_model_despite_name(self, name: str, actual: str, plain: Sequence[str]) -> bool:
        """Tell `TimeGPT` and `VAR` from `forecast_time`, `pred_var` and `pred_error`."""
        # The variance of a count equals its mean, so here the name must decide.
        if [word for word in words(name) if word not in naming.SPREAD] in map(words, plain):
            return False
        if any(self.numbers.follows_error(name, actual, model) for model in plain):
            return False
        has_own_word = any(word not in naming.ASIDES | PREDICTED and not word.isdigit() for word in words(name))
        is_acronym = name.isalpha() and name.isupper()
        if has_own_word or is_acronym:
            return self.numbers.is_sized_like(name, actual)
        return self.numbers.tracks(name, actual)

    def _check_one_scale(self, models: Sequence[str], actual: str) -> None:
        """Ask where only some of the predictions can be of these actual values."""
        apart = [name for name in models if len(models) > 1 and self.numbers.is_on_another_scale(name, actual)]
        if apart and (alike := [name for name in models if name not in apart]):
            raise InputError(
                f"Is {apart[0]!r} a prediction of {actual!r}? It is named like one, but is on another scale. "
                f"Name the predictions, for example with --predicted {shlex.quote(','.join(alike))}"
            )

    def _without_telling_names(self, points: Sequence[str], given: str | None) -> tuple[str, list[str]]:
        named = [name for name in self.numeric if says_actual(name)]
        actual = given or (named[0] if len(named) == 1 else None)
        others = [name for name in points if name in self.numeric and not _is_key_or_calendar(name)]
        if naming.is_nixtla(self.names):
            actual = given or next(name for name in self.names if name.lower() == "y")
            if models := self._confirmed(others, actual):
                return actual, models
        errors = self._errors(others, actual) | {name for name in others if self._is_error_by_name(name, actual)}
        left = [name for name in others if name not in errors and not self._is_outer_quantile(name, actual)]
        if len(left) == 1 and (len(self.names) - len(errors) == 2 or left[0].lower() in _BARE_PREDICTIONS):
            return given or self.actual(left), left
        raise self._question("predictions", "--predicted", left, near=actual)

    def _errors(self, names: Sequence[str], partner: str | None) -> set[str]:
        """Find those made from the difference of another and the partner, or of any two others if it is unknown."""
        last = names[-_MOST_SEARCHED:]
        pairs = [(partner, name) for name in last] if partner else list(combinations(last, 2))
        return self.numbers.errors_among(last, pairs)

    def _is_error_by_name(self, name: str, partner: str | None) -> bool:
        """A column named `loss` or `delta` may well be what is predicted, if it is sized like the other of the pair."""
        if not says_error(name, [partner] if partner else []):
            return False
        if partner is None or naming.MODEL_ERROR.intersection(words(name)):
            return True
        return not self.numbers.is_sized_like(name, partner)

    def _actual_candidates(self, free: Sequence[str], predicted: Sequence[str]) -> Iterator[list[str]]:
        """Give the columns that may be the actual values, on the best evidence first."""
        stems, first = [stem(name) for name in predicted], next(iter(predicted), None)
        numeric = [name for name in self._numeric_among(free) if not says_prediction(name)]
        numeric = [name for name in numeric if name not in self._about_predictions]
        numbers = [name for name in numeric if not (first and self._is_error_by_name(name, first))]
        named = [name for name in numbers if ACTUAL.intersection(words(name))]
        plain = [name for name in named if not stem(name)]
        joined = naming.run_together(self.names)
        yield plain if [] in stems else []
        yield self._with_rivals([name for name in named if stem(name) in stems], numbers, predicted)
        yield self._with_rivals([name for name in numbers if stem(name) and stem(name) in stems], numbers, predicted)
        yield [name for name in numbers if name in map(joined.get, predicted)]
        yield plain
        # Beside x and z, y is as likely to be a coordinate.
        coordinate = {"x", "y", "z"} <= {name.lower() for name in self.names}
        alone = [name for name in numbers if " ".join(words(name)) in ACTUAL_ALONE]
        yield [*named, *(name for name in alone if not (coordinate and name.lower() == "y"))]
        others = [name for name in numbers if not _is_key_or_calendar(name)]
        yield [name for name in others if any(set(words(name)) < set(each) for each in stems)]
        yield [name for name in free if says_actual(name) and name not in self.numeric]
        errors = self._errors(others, first)
        others = [name for name in others if name not in errors and not self._is_outer_quantile(name, first)]
        if first:
            # A column of residuals shows which column they were taken from.
            residuals = [name for name in numeric if says_error(name, predicted)]
            yield [name for name in others if self.numbers.errors_among(residuals, [(name, first)])]
        yield others

    def _with_rivals(self, found: list[str], numbers: Sequence[str], predicted: Sequence[str]) -> list[str]:
        """`Revenue` goes with `Revenue_Forecast`, but a plain `Forecast` beside them may be of another column."""
        plain = [name for name in predicted if found and not stem(name)]
        return list(dict.fromkeys([*found, *(self._nearest(numbers, name) for name in plain)]))

    def _nearest(self, names: Sequence[str], other: str) -> str:
        return min(reversed(names), key=lambda name: self.numbers.distance(name, other))

    def _question(self, what: str, flag: str, candidates: Sequence[str], near: str | None) -> InputError:
        if not candidates:
            present = listing(map(repr, self.names), MOST_LISTED)
            return InputError(f"No column of numbers is left for the {what} among {present}. Name it with {flag}.")
        example = self._nearest(candidates, near) if near else candidates[-1]
        choice = listing(map(repr, dict.fromkeys(candidates)), MOST_LISTED, "or")
        return InputError(f"Which column holds the {what}: {choice}? Add, for example, {flag} {shlex.quote(example)}")


def _asides(name: str, actual: str = "") -> set[str]:
    """Give the words that cast doubt on a prediction. Beside `actual_time`, time is not one."""
    return naming.ASIDES.intersection(words(name)) - set(words(actual))


def _is_key_or_calendar(name: str) -> bool:
    return says_key(name) or name.lower() in naming.CALENDAR
