import re
from pathlib import Path

import anygood.reading

STEPS = ["formats", "cleaning", "types", "tables", "roles", "joining", "opening", "inputs"]


def test_each_step_imports_only_those_before_it():
    root = Path(anygood.reading.__file__).parent
    for path in set(root.rglob("*.py")) - {root / "__init__.py"}:
        step = path.relative_to(root).parts[0].removesuffix(".py")
        later = STEPS[STEPS.index(step) + 1 :] if step in STEPS else STEPS
        assert not set(re.findall(r"anygood\.reading\.(\w+)", path.read_text("utf-8"))) & set(later), path
