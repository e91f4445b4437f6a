import io

import numpy as np
import pytest
from matplotlib.colors import to_hex

from meshsteer.exports.picture import draw_plan
from meshsteer.radio.nodes import Node
from tests.quick_plans import RADIO, greedy_plan, local, two_channels


def drawn(nodes):
    """Where each label is anchored, once the figure has really been rendered."""
    figure = draw_plan(nodes, greedy_plan(nodes), RADIO)
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return {label.get_text(): np.array(label.xy) for label in figure.axes[0].texts}


@pytest.mark.parametrize("points", [{"a": (0, 0)}, {"a": (0, 0), "b": (0, 0)}, {r"$\frac{$": (0, 0), "<b>": (0, 900)}])
def test_degenerate_layouts_and_odd_names_are_drawn(points):
    assert drawn(local(**points)).keys() == points.keys()


def test_links_have_the_colours_that_the_key_gives_their_channels():
    figure = draw_plan(*two_channels(), RADIO.model_copy(update={"channels": 2}))
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    key = {line.get_label(): line.get_color() for line in figure.legends[0].legend_handles}
    links = figure.axes[0].collections[1]
    assert list(map(to_hex, links.get_colors())) == [key["channel 0"], key["channel 1"]]
    assert (len(set(key.values())), "thin margin" in key) == (5, True)


def test_neighbours_across_the_antimeridian_are_drawn_side_by_side():
    at = drawn([Node(id="west", lat_deg=0, lon_deg=179.995), Node(id="east", lat_deg=0, lon_deg=-179.995)])
    assert at["east"] - at["west"] == pytest.approx([1113.2, 0], abs=0.1)
