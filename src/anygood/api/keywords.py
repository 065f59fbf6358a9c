"""Gives `check` and `fit` their help, and a clear error for a keyword that they lack."""

import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from anygood.api.option_table import Option, options_of, other_command
from anygood.errors import InputError
from anygood.forks import claim_polars
from anygood.options import suggestion

P = ParamSpec("P")
R = TypeVar("R")
HELP_WIDTH = 100


def with_options(function: Callable[P, R]) -> Callable[P, R]:
    command, known = function.__name__, list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name in keywords:
            if owner := other_command(command, name):
                raise InputError(f"{name}= is an option of anygood.{owner}, not of anygood.{command}.")
            if name not in known:
                raise InputError(f"There is no option {name!r}.{suggestion(name, known)}")
        claim_polars()
        return function(*arguments, **keywords)

    entries = "\n".join(map(_entry, options_of(command)))
    checked.__doc__ = (inspect.getdoc(function) or "").replace("\n\nExamples\n", f"\n{entries}\n\nExamples\n")
    return checked


def _entry(option: Option) -> str:
    text = f"{option.help[0].upper()}{option.help[1:]}. {option.in_python}"
    if option.repeats:
        text += " One, or a list."
    return f"{option.name}\n" + textwrap.indent(textwrap.fill(" ".join(text.split()), HELP_WIDTH), "    ")
