"""One file for each finding. A file declares its `RULE`, and is found by being here."""

import pkgutil
from importlib import import_module

from anygood.diagnosis.rule import Rule

_DECLARED: list[Rule] = [import_module(f"{__name__}.{file.name}").RULE for file in pkgutil.iter_modules(__path__)]
RULES = {rule.code: rule for rule in _DECLARED}
