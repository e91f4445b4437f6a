"""The Earth is round, and an unknown height is not zero."""

import pytest

from tests.support.networks import SETTINGS, links, node, positions, reasons


def ships(apart_deg, *heights_m, lat_deg=0.5, lon_deg=-30):
    places = zip("ab", (lon_deg, lon_deg + apart_deg), heights_m, strict=True)
    return [{"id": name, "lat_deg": lat_deg, "lon_deg": lon, "alt_m": height_m} for name, lon, height_m in places]


@pytest.mark.parametrize(
    ("nodes", "linked"),
    [
        (ships(0.45, 10, 10), False),
        (ships(0.15, 10, 10), True),
        (ships(0.45, 10, 130), True),
        (ships(0.45, 10, None), True),
        # The sea lies 63 m above the ellipsoid south of Iceland, and 106 m below it south of India.
        (ships(0.8, 73, 73, lat_deg=60, lon_deg=-20), False),
        (ships(0.3, -76, -76, lat_deg=4.7, lon_deg=78.8), True),
        # The Dead Sea's shore, and a hill 200 m above it.
        (ships(0.5, -410, -210, lat_deg=31.5, lon_deg=35.2), True),
    ],
)
def test_no_link_passes_the_horizon(api, nodes, linked):
    plan = api.plan(radio={"max_range_m": 60_000}, nodes=nodes)
    assert (links(plan), len(plan["islands"])) == (({"ab"}, 1) if linked else (set(), 2))


@pytest.mark.parametrize(
    "nodes", [ships(0.0027, 1500, None), [node("a", 0, z_m=1500), node("b", 300)]], ids=["wgs84", "local"]
)
def test_a_node_without_a_height_is_level_with_its_neighbours_and_listed(api, network, nodes):
    plan = api.report(network=network, nodes=nodes)
    assert plan["guessed_heights"] == [{"id": "b", "height_m": 1500}]
    aims = [plan["links"][0]["a"], *(beam for stage in plan["schedule"]["stages"] for beam in stage["beams"])]
    assert [aim["elevation_deg"] for aim in aims] == pytest.approx([0] * 3, abs=0.01)
    assert positions(plan)["b"].keys().isdisjoint({"z_m", "alt_m"})


def test_a_guess_follows_the_nearest_heights(api):
    nodes = [node("a", 0, z_m=1500), node("b", 300), node("c", 2000, z_m=100), node("d", 2100)]
    guesses_m = [guess["height_m"] for guess in api.plan(**SETTINGS, nodes=nodes)["guessed_heights"]]
    assert guesses_m == pytest.approx([1500, 100], abs=2)


def test_a_first_height_is_neither_a_jump_nor_a_climb(api, network):
    api.report(network=network, nodes=[node("a", 0, time="2020-01-01T00:00:00Z")])
    plan = api.report(network=network, nodes=[node("a", 0, z_m=3000, time="2020-01-01T00:00:01Z")])
    assert (reasons(plan), positions(plan)["a"]) == ({}, node("a", 0, z_m=3000))
