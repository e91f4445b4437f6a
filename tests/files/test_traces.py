from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meshsteer.files.hints import Hints
from meshsteer.files.times import parse_time
from meshsteer.files.traces import read_trace


@pytest.fixture
def read(tmp_path):
    def read(content, **hints):
        (tmp_path / "trace.csv").write_text(content, encoding="utf-8")
        return list(read_trace(tmp_path / "trace.csv", Hints(**hints)))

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
        ("2026-05-04 11:30:00 GMT+2", None),
        ("2026-05-04 04:00 UTC-05:30", None),
        ("Mon May 04 2026 11:30:00 GMT+0200 (Central European Summer Time)", None),
        ("Mon May  4 09:30:00 UTC 2026", None),
        ('"May 4th, 2026 9:30am"', None),
        ("2026-05-03 11:30 PM -10", None),
        ("20260504T093000Z", None),
        ("2026-05-04 093000.00", None),
        ("2026:05:04 09:30", None),
        ("2026-5-4 9:30:0", None),
        ("2026-05-04T15+05:30", None),
        ('"Monday, May 4, 2026 at 9:30\u202fAM"', None),
        ("04MAY2026 09h30", None),
        ("04-May-26 09:30", None),
        ("04/05/26 09:30", "day-first"),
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
        ("23:59:55,a,0,0\n00:00:05,a,0,0", "line 2: '23:59:55' has no date"),
        ("May 4 09:30,a,0,0", "line 2: .* is not a time"),
        ("2026-13-05 09:30,a,0,0", "line 2: .* is not a time"),
        ("2026-05-04 09:30 CEST,a,0,0", "line 2: .* is not a time"),
        ("2026-05-04 13:30 PM,a,0,0", "line 2: .* is not a time"),
        ("2026-05-04 09:30:61,a,0,0", "line 2: .* is not a time"),
        ("17/05/26 09:30,a,0,0", "line 2: .* could be two dates"),
        ("235955.00,a,0,0\n000005.00,a,0,0", "could be seconds, or a time of day as hhmmss.* --column time_s=time"),
        ("93059,a,0,0\n93100,a,0,0", "could be seconds, or a time of day"),
        ("46146.395833,a,0,0\n46146.395949,a,0,0", "could be seconds, or a spreadsheet's days"),
        ("2262-05-04,a,0,0", "line 2: a time should lie in the years 1970 to 2199"),
        ("0,1,0,0\n10,2,50,0", "'id' could number the rows.* --column id=NAME, or --column id=id"),
        ("202657 09:30,a,0,0", "line 2: .* is not a time"),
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


def test_a_date_is_never_read_against_the_order_given(read):
    with pytest.raises(ValueError, match="is not a time with its date month-first"):
        read("time,id,x,y\n17/05/2026,a,0,0\n", order="month-first")


def test_a_leap_second_keeps_its_fixes_apart_and_in_order(read):
    stamps = ["2016-12-31T23:59:59.5Z", "2016-12-31T23:59:60Z", "2016-12-31T23:59:60.5Z", "2017-01-01T00:00:00Z"]
    frames = read("time,id,x,y\n" + "".join(f"{stamp},a,{place},0\n" for place, stamp in enumerate(stamps)))
    assert [node.x_m for _, (node,) in frames] == [0, 1, 2, 3]
    assert frames[-1][0] - frames[0][0] == timedelta(seconds=0.5)


@pytest.mark.parametrize(
    ("name", "cells", "columns", "seconds"),
    [
        ("time", ("235955", "235965"), [], [235955, 235965]),
        ("time", ("0", "100"), [], [0, 100]),
        ("time (s)", ("235945", "235955"), [], [235945, 235955]),
        ("UTC", ("235945", "235955"), ["time_s=UTC"], [235945, 235955]),
        ("timestamp_ms", ("500", "1777887000000"), [], [0.5, 1777887000]),
        ("Elapsed (ms)", ("0", "1500"), ["time=Elapsed (ms)"], [0, 1.5]),
    ],
)
def test_a_number_counts_in_the_unit_of_its_column(read, name, cells, columns, seconds):
    frames = read(f"{name},id,x,y\n" + "".join(f"{cell},a,0,0\n" for cell in cells), columns=columns)
    assert [time.timestamp() for time, _ in frames] == seconds


def test_naming_the_column_does_not_make_a_time_of_day_seconds(read):
    with pytest.raises(ValueError, match="could be seconds, or a time of day"):
        read("UTC,id,x,y\n235955.00,a,0,0\n", columns=["time=UTC"])


def test_a_date_alone_is_not_taken_for_the_time_of_an_unread_column(read):
    with pytest.raises(ValueError, match=r"pass --column time='Time \(local\)'"):
        read("date,Time (local),id,x,y\n2026-05-04,09:30,a,0,0\n2026-05-04,09:31,a,50,0\n")


def test_an_ais_export_is_refused_with_the_flags_that_read_it(read):
    content = (
        "MMSI,BaseDateTime,LAT,LON,COG,Heading\n"
        "367000001,2026-05-04T09:30:00,40.7,-74.0,12.5,511.0\n"
        "367000002,2026-05-04T09:30:00,91,181,360,511.0\n"
        "367000001,2026-05-04T09:33:00,40.8,-74.0,12.5,14\n"
    )
    with pytest.raises(ValueError, match=r"pass --column id=MMSI; .* pass --column time=BaseDateTime"):
        read(content)
    columns = ["id=MMSI", "time=BaseDateTime"]
    with pytest.raises(ValueError, match=r"line 2: heading_deg: .* stands for unknown, pass --unknown heading=511"):
        read(content, columns=columns)
    frames = read(content, columns=columns, unknown=["heading=511", "lat=91"])
    assert [(node.id, node.heading_deg) for _, (node,) in frames] == [("367000001", None), ("367000001", 14)]


def test_an_id_that_numbers_the_rows_is_refused(read):
    content = "id,deviceId,time,lat,lon\n1,7,0,48,2\n2,7,10,48.001,2\n"
    with pytest.raises(ValueError, match=r"could number the rows.* --column id=deviceId"):
        read(content)
    assert [node.id for _, (node,) in read(content, columns=["id=deviceId"])] == ["7", "7"]


def test_degrees_called_x_and_y_are_refused(read):
    with pytest.raises(ValueError, match="could hold degrees or metres"):
        read("time,id,X,Y\n0,a,-30,0.5\n0,b,-29.55,0.5\n")


@pytest.mark.parametrize(
    ("times", "interval_s"),
    [
        ({"a": [0]}, 0),
        ({"a": [0, 180]}, 180),
        ({"fast": range(0, 400, 2), "slow": [0, 180, 360]}, 180),
        ({"moors": [*range(0, 500, 10), 670, 850, 1030]}, 180),
        ({"drops-out": [*range(9), *range(600, 609), *range(1200, 1209)], "seen-twice": [0, 1000]}, 1),
    ],
)
def test_the_slowest_interval_is_a_steady_pace_and_not_an_outage(tmp_path, times, interval_s):
    rows = "".join(f"{time_s},{node},0,0\n" for node, own in times.items() for time_s in own)
    (tmp_path / "trace.csv").write_text(f"time,id,x,y\n{rows}")
    assert read_trace(tmp_path / "trace.csv").slowest_interval_s() == interval_s


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    naive=st.datetimes(datetime(1971, 1, 1), datetime(2199, 1, 1)),
    quarters=st.integers(-48, 56),
    form=st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f%z", "%Y%m%dT%H%M%S,%f%z", "%a, %d %b %Y %I:%M:%S.%f %p GMT%z"]),
)
def test_any_time_survives_any_zone(naive, quarters, form):
    time = naive.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert parse_time(time.strftime(form), None, None, 1) == parse_time(time.isoformat(), None, None, 1) == time
