"""The timers, and which time they count, on a made-up clock."""

import random

import pytest

from meshsteer.control.config import NetworkSettings
from meshsteer.control.silence import excuse
from meshsteer.control.state import NetworkState, Track
from meshsteer.control.timers import next_due_s, run_timers
from meshsteer.radio.nodes import Node

START_S, STALE_S, LOST_S = 1000.0, 30.0, 120.0


def network(count, **more):
    nodes = [Node(id=str(index), x_m=index, y_m=0, **more) for index in range(count)]
    return NetworkState(
        settings=NetworkSettings(radio={"max_range_m": 2000}),
        tracks={node.id: Track(node=node, fix_s=START_S, heard_s=START_S) for node in nodes},
        silence_counted_s=START_S,
    )


def planned(before, heard, received_s, answered_s, deaf=()):
    """The state after reports of these nodes, or none, have waited for their plan."""
    state = before.fork()
    for node in heard:
        state.tracks[node] = state.tracks[node].model_copy(update={"heard_s": received_s, "status": "live"})
    excuse(state, before, deaf, (received_s, answered_s))
    run_timers(state, set(), answered_s, 0.0)
    return state


@pytest.mark.parametrize("seed", range(20))
def test_a_feed_that_waits_for_each_answer_loses_only_the_silent_node(seed):
    rng = random.Random(seed)
    state, now_s, plans = network(rng.randint(2, 40)), START_S, 0
    silent, *order = rng.sample(list(state.tracks), len(state.tracks))
    while state.tracks[silent].status != "lost":
        received_s, now_s = now_s + 0.001, now_s + rng.uniform(LOST_S / 10 + 1, 3 * LOST_S)
        state, plans = planned(state, [order[plans % len(order)]], received_s, now_s), plans + 1
        assert {state.tracks[node].status for node in order} == {"live"}
        assert plans <= len(order) + 10
    assert plans == len(order) + 10


@pytest.mark.parametrize("seed", range(20))
def test_outages_pause_the_timers_and_do_not_restart_them(seed):
    rng = random.Random(seed)
    state, now_s, listened_s, deaf = network(1), START_S, 0.0, []
    while listened_s < LOST_S:
        listening_s, outage_s = rng.uniform(0, 10), rng.uniform(0, 500)
        listened_s, now_s = listened_s + listening_s, now_s + listening_s + outage_s
        deaf += [(now_s - outage_s, now_s), (now_s - outage_s / 2, now_s - outage_s / 3)]
        if rng.random() < 0.5 or listened_s >= LOST_S:
            state = planned(state, [], now_s, now_s, rng.sample(deaf, len(deaf)))
            status = "live" if listened_s < STALE_S else "stale" if listened_s < LOST_S else "lost"
            left_s = {"live": STALE_S - listened_s, "stale": LOST_S - listened_s}.get(status)
            assert state.tracks["0"].status == status
            assert next_due_s(state, now_s) == (left_s and pytest.approx(now_s + left_s))


def test_silence_is_judged_as_of_the_oldest_report_that_still_waits():
    state = network(1)
    assert run_timers(state, set(), START_S + 500, backlog_s=471) == START_S + STALE_S
    assert state.tracks["0"].status == "live"


def test_a_fixed_node_is_never_stale_or_lost():
    state = network(2, fixed=True)
    state.tracks["1"] = state.tracks["1"].model_copy(update={"status": "lost"})
    assert run_timers(state, set(), START_S + 1e6, 0.0) is None
    assert state.with_status("live") == ["0", "1"]


@pytest.mark.parametrize(("review_s", "due_s"), [(-1, STALE_S), (0, STALE_S), (2, 2), (50, STALE_S)])
def test_a_review_is_due_while_it_lies_ahead(review_s, due_s):
    state = network(1)
    state.review_s = START_S + review_s
    assert run_timers(state, set(), START_S, 0.0) == START_S + due_s
