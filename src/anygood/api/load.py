"""`anygood.load`: a report from its saved JSON."""

import os
from pathlib import Path

from anygood.errors import InputError
from anygood.rendering.protected import ProtectedFiles
from anygood.report import Report
from anygood.storing.loading import read_result
from anygood.targets_report import TargetsReport


def load(path: str | os.PathLike[str]) -> Report:
    """Read a report that was saved as JSON. It draws the same page, text and figures, and needs none of the data.

    It holds neither the input's rows nor a fitted model. A report that the first release saved has no figures.

    Raises `InputError` for a file that cannot be read, or is not a report that this release understands.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load takes the path of a saved .json report, not a {type(path).__name__}.")
    file = Path(os.path.expanduser(path))  # noqa: PTH111 - Path raises for a name like "~draft.json".
    saved, inputs = read_result(file), ProtectedFiles.behind([file])
    if isinstance(saved, dict):
        return TargetsReport({name: Report(each, inputs=inputs) for name, each in saved.items()})
    return Report(saved, inputs=inputs)
