"""Which characters part and quote the cells of a text file."""

from dataclasses import dataclass

_SEPARATORS = ",;\t|"
# The time that detection takes grows quickly with its sample.
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 8_000
# However wide the table, a header and two rows are needed to see a pattern.
_FEWEST_LINES = 3


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    quote: str = '"'


def dialect_of(text: str) -> Dialect:
    lines = _sample(text)
    sample = "\n".join(lines)
    separators = [separator for separator in _SEPARATORS if separator in sample]
    # Spaces are in every title and name, so they are offered only where the last lines have nothing better.
    if set(_SEPARATORS).isdisjoint("".join(lines[len(lines) // 2 :])):
        separators.append(" ")
    # Most files offer no choice, and need not wait for CleverCSV, which is slow to import.
    if len(separators) == 1 and separators != [" "] and "'" not in sample:
        return Dialect(separator=separators[0])
    import clevercsv

    found = clevercsv.Detector().detect(sample, delimiters=separators)
    if found is None:
        return Dialect()
    return Dialect(separator=found.delimiter or ",", quote="'" if found.quotechar == "'" else '"')


def _sample(text: str) -> list[str]:
    lines = [line for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    while len(lines) > _FEWEST_LINES and sum(map(len, lines)) > _SAMPLE_CHARACTERS:
        lines.pop()
    return [line[:_SAMPLE_CHARACTERS] for line in lines]
