"""A short soak: nodes that report in turn, with noise, loss, reordering and one wrong clock."""

from benchmarks import field


def test_a_noisy_fleet_is_aimed_well_and_nobody_is_cut_off_unnamed(service):
    figures = field.fly(service.url, seconds=25, seed=1)
    assert figures["within_3_deg"] >= 0.99
    assert (figures["unnamed_cut_offs"], figures["links_removed"] > 0) == (0, True)


def test_no_node_hangs_on_a_neighbour_whose_bearing_is_noise(service):
    assert field.fly(service.url, seconds=8, seed=8)["unnamed_cut_offs"] == 0


def test_the_same_fleet_at_rest_changes_no_link(service):
    figures = field.fly(service.url, seconds=12, seed=0, motionless=True)
    assert figures["plans"] > 300
    assert [figures[name] for name in ("links_added", "links_removed", "slot_flips", "unnamed_cut_offs")] == [0] * 4
