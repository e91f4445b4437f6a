import io

import numpy as np
import pytest

from meshsteer.exports.picture import draw_plan
from meshsteer.radio.nodes import Node
from tests.quick_plans import RADIO, greedy_plan, local


def drawn(nodes):
    """Where each label is anchored, once the figure has really been rendered."""
    figure = draw_plan(nodes, greedy_plan(nodes), RADIO)
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return {label.get_text(): np.array(label.xy) for label in figure.axes[0].texts}


@pytest.mark.parametrize("points", [{"a": (0, 0)}, {"a": (0, 0), "b": (0, 0)}, {r"$\frac{$": (0, 0), "<b>": (0, 900)}])
def test_degenerate_layouts_and_odd_names_are_drawn(points):
    assert drawn(local(**points)).keys() == points.keys()


def test_neighbours_across_the_antimeridian_are_drawn_side_by_side():
    at = drawn([Node(id="west", lat_deg=0, lon_deg=179.995), Node(id="east", lat_deg=0, lon_deg=-179.995)])
    assert at["east"] - at["west"] == pytest.approx([1113.2, 0], abs=0.1)
