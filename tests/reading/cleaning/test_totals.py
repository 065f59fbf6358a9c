def test_a_total_is_reported_and_a_row_so_named_stays(read):
    table = read("name,y,p\na,10,12\nb,20,23\nTotal,30,35\n")
    assert (table.actual, table.table.dropped) == ([10, 20], {"totals row": 1})
    assert "line 4" in table.notes
    table = read("name,y,p\na,10,12\nb,20,23\nTotal,31,33\n")
    assert (table.actual, table.table.dropped) == ([10, 20, 31], {})
    assert "Kept line 4" in table.notes
    assert read("y,p\n" + "1,2\n" * 5 + "5,10\n").actual == [1] * 5
    assert read("y,p\n1,1\n2,2\n3,3\n6,6\n").actual == [1, 2, 3, 6]


def test_a_total_does_not_spoil_a_column_of_dates(read):
    table = read("date,y,p\n2024-01-01,10,12\n2024-01-02,20,23\nTotal,30,35\n")
    assert (table.roles.time, table.actual) == (("date",), [10, 20])
