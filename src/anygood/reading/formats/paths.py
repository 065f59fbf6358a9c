"""Which files a path, a glob or a folder means."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path
from typing import Any

from anygood.errors import InputError
from anygood.reading.formats.versioned import current_files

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


@dataclass(frozen=True)
class FoundFiles:
    # Absolute, so that they mean the same files after a change of the working folder.
    files: list[Path]
    # The folder that the user named. Those below it, such as `region=north`, belong to the table.
    root: Path


def find_files(given: Sequence[str]) -> FoundFiles:
    found = [_expand(item) for item in given]
    root = Path(os.path.commonpath([each.root for each in found]))
    return FoundFiles(files=[file for each in found for file in each.files], root=root)


def _expand(given: str) -> FoundFiles:
    if "://" in given:
        raise InputError(f"{given} is an address, and only local files are read. Download it first.")
    if not given:
        raise InputError("The file's name is empty. Name a file, or use - for standard input.")
    path = Path(given).expanduser()
    if path.is_dir():
        root, found = path, [file for file in path.rglob("*") if re.search(_TABLES, file.name)]
    elif path.exists():
        return FoundFiles(files=[path.absolute()], root=path.absolute().parent)
    else:
        root = Path(*takewhile(lambda part: not re.search(r"[*?[]", part), path.parent.parts))
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    shown = [file.absolute() for file in found if file.is_file() and not _is_hidden(file.relative_to(root))]
    if files := current_files(shown):
        return FoundFiles(files=sorted(files, key=_natural_order), root=root.absolute())
    if path.is_dir():
        raise InputError(f"There are no tables in the folder {given}.")
    nearby = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    close = get_close_matches(path.name, nearby, n=1, cutoff=_TYPO_SIMILARITY)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"There is no file {given[:LONGEST_NAME]!r}.{hint}")


def _is_hidden(inner: Path) -> bool:
    """Such names are logs, checksums and drafts, unless they are partitions, as `_day=1` is."""
    return any(part[0] in "._~" and not re.match(r"\.\.$|_.*=", part) for part in inner.parts)


def _is_file_name(item: Any) -> bool:
    return isinstance(item, str) and re.search(_TABLES, item) is not None


def _natural_order(file: Path) -> str:
    """Put part 2 before part 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(_NUMBER_WIDTH), str(file))
