"""Reads and writes `--features`: columns, their logarithms, products and powers, and `...` for the default ones."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from anygood.errors import InputError
from anygood.fitting.transforms import parsed, sources_of
from anygood.options import each
from anygood.reading.names import find_column, matches
from anygood.training import Product

DEFAULTS = "..."
# Past this, the plain powers of the written equation cancel in more digits than floating point has.
MAX_DEGREE = 20
# A product brings every product of fewer of its columns, so their number doubles with each column.
MAX_FACTORS = 4
# A longer list is shortened with `...`, where that means the same.
MAX_SPELLED_COLUMNS = 5


@dataclass(frozen=True)
class FeatureSet:
    # With every column that a product names.
    columns: tuple[str, ...]
    products: tuple[Product, ...] = ()

    @classmethod
    def of(cls, terms: Iterable[Product]) -> "FeatureSet":
        terms = list(terms)
        columns = tuple(dict.fromkeys(name for term in terms for name in term))
        products = (tuple(sorted(term, key=columns.index)) for term in terms if len(term) > 1)
        return cls(columns, tuple(dict.fromkeys(products)))

    def adding(self, terms: Iterable[Product]) -> "FeatureSet":
        return FeatureSet.of([*((name,) for name in self.columns), *self.products, *terms])

    @property
    def names(self) -> list[str]:
        return [*self.columns, *map(written, self.products)]


def written(product: Product) -> str:
    return "*".join(name if power == 1 else f"{name}^{power}" for name, power in Counter(product).items())


@dataclass(frozen=True, kw_only=True)
class FeatureChoices:
    """What a table offers to `--features`."""

    actual: str
    columns: list[str]
    # The columns whose values are categories.
    labels: frozenset[str]
    defaults: tuple[str, ...]
    # Groups that the split holds out whole.
    held_out: tuple[str, ...]

    def read(self, features: Any) -> list[FeatureSet]:
        """Read "a,b", a list of names, or a list of such sets."""
        if features is None:
            if not self.defaults:
                raise InputError(
                    f"There is no column to predict {self.actual!r} from. Add one, or name it with --features."
                )
            return [FeatureSet(self.defaults)]
        items = each(features, lambda item: item)
        several = any(len(self._words(item)) > 1 or isinstance(item, list | tuple) for item in items)
        return list(dict.fromkeys(self._set(item) for item in (items if several else [items])))

    def write(self, chosen: FeatureSet) -> str | None:
        """Give text that reads back as this set. A name with a comma may leave none."""
        texts = [",".join(chosen.names)]
        if set(self.defaults) <= set(chosen.columns):
            short = ",".join([DEFAULTS, *(name for name in chosen.names if name not in self.defaults)])
            texts.insert(0 if len(chosen.columns) > MAX_SPELLED_COLUMNS else 1, short)
        return next((text for text in texts if self._means(text, chosen)), None)

    def _means(self, text: str, chosen: FeatureSet) -> bool:
        try:
            found = self._set(text)
        except InputError:
            return False
        same_products = sorted(map(sorted, found.products)) == sorted(map(sorted, chosen.products))
        return same_products and set(found.columns) == set(chosen.columns)

    def _set(self, item: Any) -> FeatureSet:
        chosen = FeatureSet.of(term for word in self._words(item) for term in self._terms(word))
        if not chosen.columns:
            raise InputError("--features names no column. Give names such as a,b, or leave it out to use them all.")
        if self.actual in sources_of(chosen.columns, self.columns):
            raise InputError(f"{self.actual!r} is the target, so it cannot be among the --features.")
        for name in chosen.columns:
            if name in self.held_out:
                raise InputError(
                    f"Whole groups of {name!r} are held out, so it cannot be a feature. Use --split random."
                )
        return chosen

    def _words(self, item: Any) -> list[str]:
        if not isinstance(item, str) and hasattr(item, "__iter__"):
            return [word for part in item for word in self._words(part)]
        # A column's own name may hold a comma.
        parts = [str(item)] if str(item) in self.columns else [part.strip() for part in str(item).split(",")]
        return [part for part in parts if part]

    def _terms(self, word: str) -> list[Product]:
        """A column's own name comes before any other reading."""
        if matches(word, self.columns):
            return [(find_column(word, self.columns),)]
        if word == DEFAULTS:
            return [(name,) for name in self.defaults]
        product = tuple(name for factor in word.split("*") for name in self._factor(factor.strip(), word))
        powers = Counter(product)
        if len(powers) > MAX_FACTORS or len(product) > MAX_DEGREE:
            raise InputError(f"{word!r} is too large: a term takes {MAX_FACTORS} columns, and degree {MAX_DEGREE}.")
        for name, power in powers.items():
            if power > 1 and name in self.labels:
                raise InputError(f"{name!r} holds labels, which have no powers. Leave out {word!r}.")
        return [product]

    def _factor(self, factor: str, word: str) -> Product:
        if matches(factor, self.columns) or (factor and "^" not in factor):
            return (self._column(factor),)
        if not (power := re.fullmatch(r"(.+?)\s*\^\s*([1-9][0-9]?)", factor)):
            raise InputError(f"{word!r} is no column or term. Write a product as a*b, and a whole power as a^2.")
        return (self._column(power[1]),) * int(power[2])

    def _column(self, name: str) -> str:
        if matches(name, self.columns) or not (call := parsed(name)):
            return find_column(name, self.columns)
        if (source := find_column(call[1], self.columns)) in self.labels:
            raise InputError(f"{source!r} holds labels, which have no logarithm. Leave out {name!r}.")
        return f"{call[0]}({source})"
