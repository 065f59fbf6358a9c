"""A text file of any encoding and line end, as blocks of whole lines in UTF-8."""

import codecs
import io
from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import IO

from anygood.errors import InputError

UTF_8 = "utf-8"
# The first two blocks are small, because they are read before any column has a type, which is slower.
FIRST_BYTES = 2**20
BLOCK_BYTES = 24 * 2**20
# A format shows within so many bytes, even below comments.
_OPENING_BYTES = 2**14
# Text is recoded in pieces that fit the processor's cache.
_PIECE_CHARACTERS = 2**16

# Reads a file's text from its start on every call.
TextBlocks = Callable[[], Generator[bytes, None, None]]


@dataclass(frozen=True)
class LineLimit:
    """A line is held in memory whole, so each format sets a limit to it."""

    characters: int
    way_out: str


def encoding_of(stream: IO[bytes], name: str) -> str:
    import chardet

    first = stream.read(FIRST_BYTES)
    found = chardet.detect(first, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=FIRST_BYTES)["encoding"]
    if found is None:
        raise InputError(
            f"{name} is not a table. Save it as CSV, Excel, Parquet, Arrow or JSON; or if it is text, give --encoding."
        )
    return UTF_8 if found == "ascii" else found


def check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"--encoding takes a name such as utf-8, cp1252 or shift_jis, not {encoding!r}.") from None


def is_utf_8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in (UTF_8, "utf-8-sig", "ascii")


def opening_of(stream: IO[bytes], encoding: str) -> bytes:
    """Give enough of the text to tell its format, whatever the length of its lines."""
    return _recoded(stream.read(_OPENING_BYTES).decode(encoding, errors="ignore")).replace(b"\r", b"\n")


def blocks_of(stream: IO[bytes], encoding: str, name: str, limit: LineLimit) -> Generator[bytes, None, None]:
    """Give blocks that end with a line feed, but for the last if the file does not. None holds a NUL or a CR."""
    with io.TextIOWrapper(stream, encoding) as text:
        try:
            for size in chain([FIRST_BYTES, FIRST_BYTES], repeat(BLOCK_BYTES)):
                if not (block := _next_block(text, size, name, limit)):
                    return
                yield block
        except UnicodeError as error:
            where = f"Line {_line_of(error, stream, encoding):,} of " if isinstance(error, UnicodeDecodeError) else ""
            raise InputError(
                f"{where}{name} is not {encoding} text. Name the file's encoding, as in --encoding cp1252."
            ) from None


def _next_block(text: IO[str], size: int, name: str, limit: LineLimit) -> bytes:
    block = io.BytesIO()
    while block.tell() < size and (piece := text.read(min(size, _PIECE_CHARACTERS))):
        block.write(_recoded(piece))
    rest_of_line = text.readline(limit.characters)
    if len(rest_of_line) == limit.characters:
        raise InputError(f"{name} has a line of over {limit.characters >> 20} MB. {limit.way_out}")
    block.write(_recoded(rest_of_line))
    return block.getvalue()


def _recoded(text: str) -> bytes:
    # Joined files keep their byte order marks, and fixed-width exports pad with NUL.
    return text.replace("\ufeff", "").encode().replace(b"\0", b"")


def _line_of(error: UnicodeDecodeError, stream: IO[bytes], encoding: str) -> int:
    """Count the lines before a bad byte by reading them again, so that a sound file pays nothing."""
    offset = stream.tell() - len(error.object) + error.start
    stream.seek(0)
    before = (stream.read(min(FIRST_BYTES, offset - start)) for start in range(0, offset, FIRST_BYTES))
    return 1 + sum(text.count("\n") for text in codecs.iterdecode(before, encoding, errors="ignore"))
