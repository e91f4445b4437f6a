"""Turn a topology into where each antenna points, and what it carries."""

import numpy as np

from meshsteer.planning.plan import LinkEnd
from meshsteer.radio.budget import NEAREST_M, Signals
from meshsteer.radio.scene import Scene
from meshsteer.radio.topology import Topology

_FIGURES = tuple(name for name in LinkEnd.model_fields if name not in ("node", "antenna"))


def steer_links(scene: Scene, topology: Topology, signals: Signals) -> list[dict[str, object]]:
    """The fields of each `Link`. Plain values, since validating a whole plan at once is several times quicker."""
    pointing = scene.pointing(topology.ends, topology.antennas)
    distance_m = scene.distance_m[tuple(topology.ends.T)]
    spare = scene.channel.snr_at_1_m / np.maximum(distance_m, NEAREST_M) ** 2 / scene.channel.max_snr
    columns = pointing._asdict() | {
        "power_backoff_db": 10 * np.log10(np.maximum(spare, 1))[:, None].repeat(2, 1),
        "tx_sinr_db": 10 * np.log10(signals.sinr),
        "tx_rate_mbps": signals.rate_mbps,
    }
    for name in _FIGURES:
        columns[name] = columns[name].round(9 if name == "tx_rate_mbps" else 4) + 0.0  # no negative zero
    for name in ("azimuth_deg", "body_azimuth_deg"):
        columns[name] %= 360
    figures = np.stack([columns[name] for name in _FIGURES], -1).reshape(-1, len(_FIGURES)).tolist()
    sides = [
        dict(zip(_FIGURES, row, strict=True), node=scene.ids[node], antenna=antenna)
        for node, antenna, row in zip(topology.ends.flat, topology.antennas.ravel().tolist(), figures, strict=True)
    ]
    return [
        {"a": a, "b": b, "distance_m": length_m}
        for a, b, length_m in zip(sides[::2], sides[1::2], distance_m.round(3).tolist(), strict=True)
    ]
