"""Small networks, as the JSON that a client sends."""

from datetime import UTC, datetime, timedelta

SETTINGS = {"radio": {"max_range_m": 2000}, "options": {"method": "search", "effort": "fast"}}
START = datetime(2020, 1, 1, tzinfo=UTC)


def node(node_id, x_m, y_m=0, **more):
    return {"id": node_id, "x_m": x_m, "y_m": y_m, **more}


def square(**more):
    """Four nodes, all in range of each other, whose sides lie along their antennas."""
    return [
        node("a", 0, 0, **more),
        node("b", 1000, 0, **more),
        node("c", 1000, 1000, **more),
        node("d", 0, 1000, **more),
    ]


def grid(side, shift_m=0):
    return [node(f"n{x}-{y}", 900 * x + shift_m, 900 * y) for x in range(side) for y in range(side)]


def at(seconds):
    """A time in a recording."""
    return (START + timedelta(seconds=seconds)).isoformat()


def from_now(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def links(plan):
    """As `{"ab", "bc"}`."""
    return {link["a"]["node"] + link["b"]["node"] for link in plan["links"]}


def slots(plan):
    return {entry["id"]: entry["slot"] for entry in plan["nodes"]}


def positions(plan):
    return {entry["id"]: entry for entry in plan["positions"]}


def reasons(plan):
    return {entry["id"]: entry["reason"] for entry in plan["rejected"]}


def actions(plan):
    return {beam["action"] for stage in plan["schedule"]["stages"] for beam in stage["beams"]}


def pair(ends, **more):
    return {"a": ends[0], "b": ends[1], **more}


def aim_deg(plan, node_id, peer):
    """The azimuth that the plan's last command gives."""
    beams = [beam for stage in plan["schedule"]["stages"] for beam in stage["beams"]]
    return [beam["azimuth_deg"] for beam in beams if (beam["node"], beam["peer"]) == (node_id, peer)][-1]


def seconds_of(time):
    """The inverse of `at`."""
    return (datetime.fromisoformat(time) - START).total_seconds()
