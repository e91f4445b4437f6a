"""A plan seen from above: nodes by heading and slot, their beams, and links by rate and channel."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar  # type: ignore[import-untyped]

from meshsteer.arrays import Floats
from meshsteer.exports.properties import rate_mbps, summary
from meshsteer.planning.plan import Plan
from meshsteer.radio.frames import cartesian_m, level_axes
from meshsteer.radio.nodes import Node
from meshsteer.radio.settings import Radio

INK, MUTED, WEAK = "#16202c", "#5d6b7c", "#d6336c"
SLOT_COLOURS = ("#1c7ed6", "#f08c00")
RATE_COLOURS = LinearSegmentedColormap.from_list("rate", ["#cdd6c8", "#38b48b", "#073b3a"])
CHANNEL_COLOURS = ("#0c8f6a", "#ae3ec9", "#8a5a2b", "#15aabf", "#82a80e", "#364fc7", "#495057", "#e599b7")
ARROW = [(0, 1), (0.72, -0.8), (0, -0.38), (-0.72, -0.8), (0, 1)]
MOST_LABELLED = 64


def draw_plan(nodes: Sequence[Node], plan: Plan, radio: Radio) -> Figure:
    """North is up. Save the result with `savefig`."""
    ground_m = _from_above_m(nodes)
    at = dict(zip((node.id for node in nodes), ground_m, strict=True))
    width_m, height_m = np.ptp(ground_m, axis=0) + radio.max_range_m / 50
    figure = Figure(figsize=(10, 1.6 + np.clip(8 * height_m / width_m, 3, 7)), dpi=150, layout="constrained")
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.07)
    axes.update_datalim([ground_m.min(0), ground_m.min(0) + np.array([width_m, height_m])])
    axes.set_title(summary(plan), loc="left", color=INK, fontsize=11)
    scale = min(1.0, (24 / len(nodes)) ** 0.4)
    if plan.links:
        _draw_beams(axes, at, plan, radio)
        _draw_links(figure, axes, at, plan, scale, by_channel=radio.channels > 1)
        _draw_thin_margins(axes, at, plan, scale)
    _draw_nodes(axes, at, nodes, plan, scale)
    if len(nodes) <= MOST_LABELLED:
        _draw_labels(axes, at, plan, scale)
    _draw_key(figure, axes, plan, radio, max(width_m, height_m))
    return figure


def _from_above_m(nodes: Sequence[Node]) -> Floats:
    """East and north [n, 2] of the middlemost node, which holds at the poles and the antimeridian."""
    position_m = cartesian_m(nodes)
    middle = np.linalg.norm(position_m - position_m.mean(0), axis=-1).argmin()
    ground_m: Floats = (position_m - position_m[middle]) @ level_axes(nodes)[middle, :2].T
    return ground_m


def _draw_beams(axes: Axes, at: dict[str, Floats], plan: Plan, radio: Radio) -> None:
    """Each lobe is the antenna's gain by angle."""
    slots = {node.id: node.slot for node in plan.nodes}
    off_axis = np.linspace(-1, 1, 41)
    turn = np.exp(1j * np.radians(off_axis * min(radio.beamwidth_deg, 180)))
    lobe = 10 ** (-1.2 * off_axis**2) * turn
    reach_m = 0.3 * float(np.median([link.distance_m for link in plan.links]))
    lobes, colours = [], []
    for link in plan.links:
        for end, peer in ((link.a, link.b), (link.b, link.a)):
            towards = complex(*(at[peer.node] - at[end.node]))
            outline = np.append(lobe, 0) * towards * min(0.45, reach_m / max(abs(towards), 1e-9))
            lobes.append(at[end.node] + np.column_stack([outline.real, outline.imag]))
            colours.append(SLOT_COLOURS[slots[end.node]])
    axes.add_collection(PolyCollection(lobes, facecolors=colours, alpha=0.2, linewidths=0))


def _draw_links(
    figure: Figure, axes: Axes, at: dict[str, Floats], plan: Plan, scale: float, *, by_channel: bool
) -> None:
    """Width gives the rate. So does colour, unless it is needed for the channel."""
    rates_mbps = np.array([rate_mbps(link) for link in plan.links])
    segments = np.array([(at[link.a.node], at[link.b.node]) for link in plan.links])
    working, norm = rates_mbps > 0, Normalize(0, rates_mbps.max() or 1)
    lines = LineCollection(list(segments[working]), array=rates_mbps[working], cmap=RATE_COLOURS, norm=norm)
    lines.set_linewidth(((1.2 + 2 * norm(rates_mbps[working])) * scale).tolist())
    axes.add_collection(lines)
    axes.add_collection(LineCollection(list(segments[~working]), colors=WEAK, linestyles=":", linewidths=1.5 * scale))
    if by_channel:
        lines.set_array(None)
        lines.set_color([CHANNEL_COLOURS[link.channel] for link in plan.links if rate_mbps(link)])
        return
    bar = figure.colorbar(lines, ax=axes, shrink=0.45, aspect=24, pad=0.01)
    bar.set_label("link rate, slower direction (Mbit/s)", color=MUTED, fontsize=9)
    bar.ax.tick_params(colors=MUTED, labelsize=8, length=0)
    bar.ax.spines[:].set_visible(False)


def _draw_thin_margins(axes: Axes, at: dict[str, Floats], plan: Plan, scale: float) -> None:
    for pair in plan.risks.thin_margins:
        axes.plot(*(at[pair.a] + at[pair.b]) / 2, marker="D", ms=7 * scale, color=WEAK, mec="white", zorder=3)


def _draw_nodes(axes: Axes, at: dict[str, Floats], nodes: Sequence[Node], plan: Plan, scale: float) -> None:
    slots = {node.id: node.slot for node in plan.nodes}
    for node in nodes:
        arrow = MarkerStyle(ARROW, transform=Affine2D().rotate_deg(-(node.heading_deg or 0.0)))
        axes.plot(*at[node.id], marker=arrow, ms=18 * scale, color=SLOT_COLOURS[slots[node.id]], mec="white", zorder=3)


def _draw_labels(axes: Axes, at: dict[str, Floats], plan: Plan, scale: float) -> None:
    """Each goes in the widest gap between its node's links."""
    azimuths: dict[str, list[float]] = {node_id: [] for node_id in at}
    for link in plan.links:
        for end in (link.a, link.b):
            azimuths[end.node].append(np.radians(end.azimuth_deg))
    for node_id, taken in azimuths.items():
        starts = np.sort(taken or [0.0])
        gaps = np.diff(starts, append=starts[0] + 2 * np.pi)
        free = (starts + gaps / 2)[gaps.argmax()]
        east, north = np.sin(free), np.cos(free)
        text = node_id if len(node_id) <= 24 else node_id[:23] + "…"
        offset_pt = 12 * scale * east, 12 * scale * north
        label = axes.annotate(text, tuple(at[node_id]), offset_pt, textcoords="offset points", parse_math=False)
        label.set(color=INK, size=8.5 * scale**0.5, path_effects=[withStroke(linewidth=2.5, foreground="white")])
        label.set(ha=("center", "left", "right")[round(east)], va=("center", "bottom", "top")[round(north)], zorder=4)


def _draw_key(figure: Figure, axes: Axes, plan: Plan, radio: Radio, span_m: float) -> None:
    entries = [
        Line2D([], [], marker=MarkerStyle(ARROW), ms=12, ls="", color=colour, label=f"sends in slot {slot}")
        for slot, colour in enumerate(SLOT_COLOURS)
    ]
    for channel in sorted({link.channel for link in plan.links}) if radio.channels > 1 else ():
        entries.append(Line2D([], [], lw=2.5, color=CHANNEL_COLOURS[channel], label=f"channel {channel}"))
    if plan.risks.thin_margins:
        entries.append(Line2D([], [], marker="D", ls="", color=WEAK, label="thin margin"))
    if plan.risks.weak_links:
        entries.append(Line2D([], [], ls=":", color=WEAK, label="weak link"))
    figure.legend(handles=entries, loc="outside lower left", ncols=6, frameon=False, labelcolor=MUTED, fontsize=9)
    decade_m = 10 ** np.floor(np.log10(span_m / 4))
    bar_m = max(step * decade_m for step in (1, 2, 5) if step * decade_m <= span_m / 3.9)
    text = f"{bar_m / 1000:g} km" if bar_m >= 1000 else f"{bar_m:g} m"
    axes.add_artist(AnchoredSizeBar(axes.transData, bar_m, text, "lower right", frameon=False, color=MUTED, sep=4))
