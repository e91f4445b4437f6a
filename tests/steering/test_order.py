from datetime import UTC, datetime, timedelta

from meshsteer.planning.constraints import Pair
from meshsteer.steering import Timing, Told, build_schedule
from meshsteer.steering.order import MOST_WAVES
from tests.quick_plans import DIAMOND, NARROW_RADIO, dictated_plan, local, outline

NOW = datetime(2026, 5, 17, tzinfo=UTC)


def change(nodes, before, after, moved=None, gateways=("g",), **extra):
    previous = before and Told(dictated_plan(nodes, *before))
    nodes = moved or nodes
    plan = dictated_plan(nodes, *after)
    return build_schedule(previous, plan, nodes, radio=NARROW_RADIO, gateways=gateways, now=NOW, **extra)


def test_a_link_is_replaced_without_an_outage():
    assert outline(change(DIAMOND, ("ga gb av", "ab"), ("ga gb bv", "ab"))) == ["+bv", "-av"]


def test_new_links_go_outward_from_the_gateway():
    chain = local(a=(0, 0), b=(1000, 0), c=(2000, 0), g=(3000, 0))
    assert outline(change(chain, None, ("ab bc cg", "ac"))) == ["+cg !g !c !b !a", "+bc", "+ab"]


def test_a_long_chain_takes_a_bounded_number_of_stages():
    names = "ghijklmnop"
    chain = local(**{name: (1000 * place, 0) for place, name in enumerate(names)})
    links = " ".join(names[place : place + 2] for place in range(9))
    assert len(change(chain, None, (links, names[::2])).stages) == MOST_WAVES


def test_a_flip_names_the_node_and_those_behind_it():
    schedule = change(DIAMOND, ("ga gb av", "ab"), ("gb ab av", "bv"))
    assert outline(schedule) == ["+ab", "!a !v ?a ?v", "-ag"]


def test_flips_take_two_rounds_when_that_spares_a_node():
    # v reaches g through a before, and through b after; both flip.
    nodes = local(g=(0, 0), h=(300, 0), a=(800, 700), b=(800, -700), v=(1600, 0))
    schedule = change(nodes, ("gh ga av hb", "ha"), ("gh ha gb bv", "hb"))
    assert outline(schedule) == ["+ah +bg +bv", "!b ?b", "!a ?a", "-ag -av -bh"]


def test_a_link_that_motion_broke_is_an_outage_until_its_replacement_is_up():
    moved = local(g=(0, 0), a=(800, 700), b=(800, -700), v=(1500, -1500))
    assert outline(change(DIAMOND, ("ga gb av", "ab"), ("ga gb bv", "ab"), moved)) == ["+bv ?v", "-av"]


def test_a_failed_link_is_not_counted_on():
    schedule = change(DIAMOND, ("ga gb av", "ab"), ("ga gb bv", "ab"), failed=[Pair(a="v", b="a")])
    assert outline(schedule) == ["+bv ?v", "-av"]


def test_a_node_that_the_plan_abandons_is_named_when_its_link_goes():
    assert outline(change(DIAMOND, ("ga gb av", "ab"), ("ga gb", "ab"))) == ["", "-av ?v"]


def test_without_a_gateway_the_smaller_side_is_the_one_cut_off():
    schedule = change(DIAMOND, ("ga gb bv", "ab"), ("gb bv", "ab"), gateways=[])
    assert outline(schedule) == ["", "-ag ?a"]


def test_a_turn_hands_over_at_once():
    nodes = local(g=(0, 0), a=(0, 1000))
    turned = [nodes[0].model_copy(update={"heading_deg": 90.0}), nodes[1]]
    (stage,) = change(nodes, ("ga", "a"), ("ga", "a"), turned).stages
    assert [(b.node, b.action, b.from_antenna, b.antenna) for b in stage.beams] == [
        ("g", "handover", 0, 3),
        ("a", "reaim", None, 2),
    ]
    assert (stage.beams[0].azimuth_deg, stage.beams[0].body_azimuth_deg) == (0, 270)


def test_stages_are_timed_from_now():
    timing = Timing(lead_s=2, stage_s=3, valid_s=60)
    schedule = change(DIAMOND, ("ga gb av", "ab"), ("ga gb bv", "ab"), timing=timing)
    seconds = [[(time - NOW) / timedelta(seconds=1) for time in (s.takes_effect, s.expires)] for s in schedule.stages]
    assert seconds == [[2, 62], [5, 65]]
