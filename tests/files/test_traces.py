from datetime import UTC, datetime

import pytest

from meshsteer.files.traces import read_trace


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "trace.csv").write_text(content)
        return list(read_trace(tmp_path / "trace.csv", **options))

    return read


def test_rows_are_grouped_by_time_in_order_and_exact_repeats_dropped(read):
    frames = read("time,node,x,y,heading\n10,a,1,0,\n2.5,a,0,0,90\n10,b,5,5,\n10,a,1,0,\n")
    assert [(time.timestamp(), [(n.id, n.x_m, n.heading_deg) for n in nodes]) for time, nodes in frames] == [
        (2.5, [("a", 0, 90)]),
        (10, [("a", 1, None), ("b", 5, None)]),
    ]


@pytest.mark.parametrize(
    ("stamp", "order"),
    [
        ("2026-05-04T09:30:00Z", None),
        ("2026-05-04 11:30:00+02:00", None),
        ("2026/05/04 09:30", "day-first"),
        ("4 May 2026 9:30 AM", None),
        ("1777887000", None),
        ("04.05.2026 09:30", "day-first"),
        ("5/4/2026 09:30", "month-first"),
    ],
)
def test_times_are_read_as_people_write_them(read, stamp, order):
    assert read(f"time,id,x,y\n{stamp},a,0,0\n", order=order)[0][0] == datetime(2026, 5, 4, 9, 30, tzinfo=UTC)


def test_date_and_time_may_be_two_columns(read):
    assert read("Date;Time;ID;X;Y\n17/05/2026;09:30;a;0;0\n")[0][0] == datetime(2026, 5, 17, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("04/05/2026 09:30,a,0,0", "line 2: '04/05/2026 09:30' could be two dates; pass --dates"),
        ("1777887000000,a,0,0", "line 2: .* is out of range for seconds"),
        ("2026-05-04 09:30 XYZT,a,0,0", "line 2: .* is not a time"),
        ("soon,a,0,0", "line 2: 'soon' is not a time"),
        (",a,0,0", "line 2: no time"),
        ("1,a,0,0\n1,a,5,0", "line 3: node 'a' has two different rows at time '1'"),
        ("", "no nodes"),
    ],
)
def test_a_bad_trace_is_refused_with_its_cause(read, rows, cause):
    with pytest.raises(ValueError, match=cause):
        read(f"time,id,x,y\n{rows}\n")


def test_a_trace_needs_times(read):
    with pytest.raises(ValueError, match="no column gives the time"):
        read("id,x,y\na,0,0\n")
