"""Which files a path, a glob or a folder means."""

import glob
import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from anygood.errors import InputError

# A whole table may be passed where its path was meant, and must not be printed.
LONGEST_NAME = 200
_TABLES = r"(?i)\.(csv|tsv|tab|txt|parquet|pq|arrow|feather|ipc|jsonl?|ndjson|xls[xmb]?|ods)(\.(gz|bz2|xz))?$|^part-"
# A neighbour this similar is a slip of the finger, and not merely another CSV file.
_TYPO_SIMILARITY = 0.8
# No part's number is longer.
_NUMBER_WIDTH = 20


def is_file(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(item, os.PathLike) or _is_file_name(item) for item in data)
    return isinstance(data, str | os.PathLike) or (hasattr(data, "read") and not hasattr(data, "columns"))


def expand(given: str) -> list[Path]:
    if "://" in given:
        raise InputError(f"{given} is an address, and only local files are read. Download it first.")
    if not given:
        raise InputError("The file's name is empty. Name a file, or use - for standard input.")
    path = Path(given).expanduser()
    if path.is_dir():
        inside = (file for file in path.rglob("*") if re.search(_TABLES, file.name))
        found = [file for file in inside if not any(part[0] in "._~" for part in file.relative_to(path).parts)]
        if not found:
            raise InputError(f"There are no tables in the folder {given}.")
    elif path.exists():
        return [path]
    else:
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        found = [file for file in found if file.name[0] not in "_~"]
    if files := sorted(filter(Path.is_file, found), key=_natural_order):
        return files
    nearby = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    close = get_close_matches(path.name, nearby, n=1, cutoff=_TYPO_SIMILARITY)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"There is no file {given[:LONGEST_NAME]!r}.{hint}")


def _is_file_name(item: Any) -> bool:
    return isinstance(item, str) and re.search(_TABLES, item) is not None


def _natural_order(file: Path) -> str:
    """Put part 2 before part 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(_NUMBER_WIDTH), str(file))
