import json

import polars as pl
import pytest

from anygood.errors import InputError

START = [{"protocol": {"minReaderVersion": 1}}, {"metaData": {"partitionColumns": ["area"], "configuration": {}}}]
OLD, NEW = "area=a%20b/part-0.parquet", "area=a%20b/part-1.parquet"


@pytest.fixture
def delta(tmp_path, save):
    """A table with y = 0 that was overwritten with y = 1, and a way to add to its log."""
    (tmp_path / "t/area=a b").mkdir(parents=True)
    for y in (0, 1):
        pl.DataFrame({"y": [y], "pred": [2]}).write_parquet(tmp_path / f"t/area=a b/part-{y}.parquet")

    def commit(version, *actions):
        return save("\n".join(map(json.dumps, actions)), f"t/_delta_log/{version:020}.json")

    commit(0, *START, {"add": {"path": OLD}})
    commit(1, {"add": {"path": NEW}}, {"remove": {"path": OLD}})
    return commit


@pytest.mark.parametrize("given", ["t", "", "t/area=a b", "t/*/*.parquet", "t/**"])
def test_an_overwritten_delta_table_gives_its_current_rows(read, delta, tmp_path, given):
    assert read(tmp_path / given).actual == [1]


def test_a_log_starts_at_its_checkpoint(read, delta, tmp_path):
    delta(0).unlink()
    with pytest.raises(InputError, match="a gap in its log"):
        read(tmp_path / "t")
    settings = {"partitionColumns": ["area"], "configuration": [{"key": "delta.appendOnly", "value": "false"}]}
    actions = [START[0], {"metaData": settings}, {"add": {"path": OLD}}]
    pl.DataFrame(actions).write_parquet(tmp_path / f"t/_delta_log/{0:020}.checkpoint.parquet")
    table = read(tmp_path / "t")
    assert (table.actual, table["area"]) == ([1], ["a b"])


@pytest.mark.parametrize(
    ("action", "trait"),
    [
        ({"add": {"path": NEW, "deletionVector": {"cardinality": 1}}}, "deletion vectors"),
        ({"add": {"path": "area=c/lost.parquet"}}, "files that are missing"),
        ({"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}, "column mapping"),
        ({"metaData": {"partitionColumns": ["day"]}}, "partitions that its folders do not name"),
        ({"protocol": {"readerFeatures": ["catalogManaged"]}}, "the feature catalogManaged"),
        ("nonsense", "a damaged log"),
    ],
)
def test_a_delta_table_that_is_more_than_its_files_is_refused(read, delta, tmp_path, action, trait):
    delta(2, action)
    with pytest.raises(InputError, match=f"t is a Delta table with {trait}.*scan_delta"):
        read(tmp_path / "t")


@pytest.mark.parametrize(
    ("mark", "kind"), [(".hoodie/hoodie.properties", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")]
)
@pytest.mark.parametrize("given", ["t", "t/data", "t/data/*.csv"])
def test_other_versioned_tables_are_refused(read, save, tmp_path, mark, kind, given):
    part = save("y,pred\n1,2\n", "t/data/0.csv")
    save("{}", f"t/{mark}")
    with pytest.raises(InputError, match=f"t is an? {kind} table"):
        read(tmp_path / given)
    assert read(part).actual == [1]
