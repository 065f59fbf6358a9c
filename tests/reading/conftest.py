import pytest

from anygood.options import parse_options
from anygood.reading import read_predictions
from anygood.reading.formats import text


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


class Read:
    """A table read to its end."""

    def __init__(self, data, train=None, **options):
        given = read_predictions(data, parse_options(options), train)
        self.opened, self.roles, self.train = given.table, given.roles, given.train
        self.table = given.table.in_memory()
        self.frame = self.table.frame
        self.notes = " ".join(self.table.notes)
        self.actual = self[given.roles.actual]
        self.predicted = self[next(iter(given.roles.predicted.values()))]

    def __getitem__(self, name):
        return self.frame[name].to_list()


@pytest.fixture
def read(save):
    """Read any input. Bytes, and text of several lines, are saved as a file first."""

    def read(data=None, **options):
        content = isinstance(data, bytes) or (isinstance(data, str) and ("\n" in data or "\r" in data))
        return Read(save(data) if content else data, **options)

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a few hundred rows behave like a large file."""
    monkeypatch.setattr(text, "FIRST_BYTES", 400)
    monkeypatch.setattr(text, "BLOCK_BYTES", 1500)
