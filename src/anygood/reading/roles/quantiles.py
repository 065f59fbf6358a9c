"""Finds the columns that are one model's quantiles, and makes one model of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from anygood.reading.names import words
from anygood.reading.roles import naming
from anygood.reading.roles.bounds import model_of
from anygood.reading.roles.evidence import RoleEvidence
from anygood.roles import Quantile, Roles


@dataclass(frozen=True)
class QuantileSet:
    """Columns whose names differ only in their level: `lgbm_q10` and `lgbm_q90` have the owner `lgbm`."""

    owner: str
    # In order of level.
    quantiles: tuple[Quantile, ...]

    @property
    def columns(self) -> list[str]:
        return [each.column for each in self.quantiles]

    @property
    def middle(self) -> Quantile:
        return min(self.quantiles, key=lambda each: round(abs(each.level - 0.5), 9))


def quantile_sets(names: Sequence[str], numbers: RoleEvidence) -> list[QuantileSet]:
    """Names nominate a set. The numbers confirm it if they rise with the level."""
    owners: dict[str, dict[float, str]] = {}
    for name in names:
        if named := naming.quantile_in(name):
            owners.setdefault(named[0], {}).setdefault(named[1], name)
    sets = (
        QuantileSet(owner, tuple(Quantile(*each) for each in sorted(found.items()))) for owner, found in owners.items()
    )
    return [each for each in sets if all(numbers.lies_above(high, low) for low, high in pairwise(each.columns))]


def credible(sets: Sequence[QuantileSet], actual: str, numbers: RoleEvidence) -> list[QuantileSet]:
    """A lone `p90` is a quantile only if most actual values lie on the side that it claims."""
    return [
        each
        for each in sets
        if len(each.quantiles) > 1
        or each.middle.level == 0.5
        or numbers.could_be_quantile(each.middle.column, each.middle.level, actual)
    ]


def with_quantiles(roles: Roles, sets: Sequence[QuantileSet], free: Sequence[str]) -> Roles:
    """Make one model of the predicted columns in a set, and give any other set to the model that it is named after."""
    predicted, quantiles = dict(roles.predicted), {}
    for found in sets:
        if judged := _judged_part(found, predicted):
            model = _one_model(judged, predicted)
            quantiles[model] = judged.quantiles
    for found in (each for each in sets if not set(each.columns) & set(roles.predicted.values())):
        if (owner := model_of(tuple(words(found.owner)), roles.predicted, free)) in predicted:
            quantiles.setdefault(str(owner), found.quantiles)
    return replace(roles, predicted=predicted, quantiles=quantiles)


def _judged_part(found: QuantileSet, predicted: Mapping[str, str]) -> QuantileSet | None:
    """Keep the columns that are judged. The median alone stands for the whole set."""
    named = tuple(each for each in found.quantiles if each.column in predicted.values())
    if not named:
        return None
    return found if named == (found.middle,) and found.middle.level == 0.5 else replace(found, quantiles=named)


def _one_model(judged: QuantileSet, predicted: dict[str, str]) -> str:
    """Leave only the middle column among the `predicted`, and give its model's name."""
    names = {column: model for model, column in predicted.items() if column in judged.columns}
    middle = names[judged.middle.column]
    if len(names) == 1:
        return middle
    for model in names.values():
        del predicted[model]
    names_a_model = bool(naming.stem(judged.owner)) and not naming.says_prediction(judged.owner)
    model = judged.owner if names_a_model and judged.owner not in predicted else middle
    predicted[model] = judged.middle.column
    return model


def all_at_level(roles: Roles, level: float) -> Roles:
    return replace(roles, quantiles={model: (Quantile(level, column),) for model, column in roles.predicted.items()})
