"""A text file of any encoding and line end, as blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Generator
from itertools import chain, repeat
from typing import IO

from anygood.errors import InputError

FIRST_BYTES, BLOCK_BYTES = 2**20, 24 * 2**20
LONGEST_LINE = 16 * 2**20
_SAMPLE_BYTES = 2**16
_WORD = re.compile(rb"[\x80-\xff][@-\xff]|[A-Za-z][\x80-\xff]")


def lines_of(stream: IO[bytes], name: str) -> Generator[bytes, None, None]:
    """Give blocks that end with a line feed, but for the last if the file does not."""
    # The first two blocks are read before any column has a type, which is slower.
    sizes = chain([FIRST_BYTES] * 2, repeat(BLOCK_BYTES))
    decoder, rest, size = None, b"", next(sizes)
    while True:
        # Reading on to the line's end spares most blocks a copy.
        block = stream.read(size) + stream.readline(_SAMPLE_BYTES)
        last = len(block) < size
        # ASCII reads the same in every encoding, so the first block with anything else is the one to ask about.
        if decoder is None and (not block.isascii() or b"\0" in block[:_SAMPLE_BYTES]):
            decoder = codecs.getincrementaldecoder(_encoding(block, name))()
        if decoder is not None:
            try:
                block = decoder.decode(block, last).replace("\ufeff", "").encode()
            except UnicodeError:
                raise InputError(f"{name} mixes text encodings, or is cut short. Save it again as UTF-8.") from None
        # Fixed-width exports pad with NUL.
        block = rest + block.replace(b"\0", b"")
        if b"\r" in block:
            held = b"\r" if block.endswith(b"\r") and not last else b""
            block = block.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + held
        end = len(block) if last else block.rfind(b"\n") + 1
        # A header waits for the very long line below it.
        end = 0 if 2 * end < len(block) <= LONGEST_LINE else end
        block, rest = block[:end], block[end:]
        if len(rest) > LONGEST_LINE:
            raise InputError(f"{name} has a line of over {LONGEST_LINE >> 20} MB. Each case should be one line.")
        if block:
            yield block
        if last:
            return
        size = next(sizes)


def _encoding(block: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(
        _sample(block), encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, empty_input_encoding="cp1252"
    )
    if encoding["encoding"] is None:
        raise InputError(f"{name} is not a table. Save it as CSV, Excel, Parquet, Arrow or JSON.")
    return encoding["encoding"]


def _sample(block: bytes) -> bytes:
    """Give each accented word once. Digits, a lone £ and a label on every row all mislead a model of language."""
    accent = re.search(rb"[\x80-\xff]", block)
    if not accent or b"\0" in block[:_SAMPLE_BYTES]:
        return block
    start, end = block.rfind(b"\n", 0, accent.start()) + 1, block.find(b"\n", accent.end() + FIRST_BYTES)
    cells = dict.fromkeys(re.split(rb'[,;\t\r\n"]', block[start : end if end > 0 else None]))
    return b"".join(cell + b" " for cell in cells if _WORD.search(cell))
