"""Turn a solution into where each antenna points, and what it carries."""

import numpy as np

from meshsteer.planning.plan import LinkEnd
from meshsteer.problem.evaluation import Evaluation
from meshsteer.problem.solution import Solution
from meshsteer.radio.scene import Scene

_FIGURES = tuple(name for name in LinkEnd.model_fields if name not in ("node", "antenna"))
_ROUNDING = np.array([1e9 if name == "tx_rate_mbps" else 1e4 for name in _FIGURES])  # a rate of 0 means a weak link
_FULL_TURN = np.array([360 if "azimuth" in name else np.nan for name in _FIGURES])


def steer_links(scene: Scene, solution: Solution, heard: Evaluation, streaks: list[int]) -> list[dict[str, object]]:
    """The fields of each `Link`. Plain values, since validating a whole plan at once is several times quicker."""
    distance_m = scene.distance_m[solution.ends, solution.ends[:, ::-1]]
    columns = scene.pointing(solution.ends, solution.antennas)._asdict() | {
        "power_backoff_db": heard.backoff_db,
        "tx_sinr_db": 10 * np.log10(heard.sinr),
        "tx_rate_mbps": heard.rate_mbps,
    }
    figures = np.array([columns[name] for name in _FIGURES]).reshape(len(_FIGURES), -1).T
    figures = np.rint(figures * _ROUNDING) / _ROUNDING + 0.0  # no negative zero
    figures[figures == _FULL_TURN] = 0
    sides = [
        dict(zip(_FIGURES, row, strict=True), node=scene.ids[node], antenna=antenna)
        for node, antenna, row in zip(*(part.ravel().tolist() for part in solution[:2]), figures.tolist(), strict=True)
    ]
    lengths_m = distance_m[:, 0].round(3).tolist()
    return [
        {"a": a, "b": b, "distance_m": length_m, "channel": channel, "handover_streak": streak}
        for a, b, length_m, channel, streak in zip(
            sides[::2], sides[1::2], lengths_m, solution.channels.tolist(), streaks, strict=True
        )
    ]
