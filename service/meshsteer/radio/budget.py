"""The link budget: how much of what one node sends reaches another. Powers and gains are linear."""

import math
from typing import NamedTuple

import numpy as np

from meshsteer.arrays import Floats, Ints, Singles
from meshsteer.jit import inlined, inner, kernel
from meshsteer.quick_math import acos, decay
from meshsteer.radio.settings import Radio

NEAREST_M = 1.0  # nodes closer than this count as this far apart, and as 90 degrees off every beam
_NEPERS_PER_DB = math.log(10) / 10


class LinkBudget(NamedTuple):
    """With both beams on target, b hears a at an SNR of `full_power[a] * root_path[a, b] ** 2 / noise[b]`."""

    root_path: Singles  # [nodes, nodes], the square root of the path gain, which is the same both ways
    axes_m: Floats  # [3, nodes], the positions one axis a row; they serve only for angles
    distance_m: Floats  # [nodes, nodes], likewise
    full_power: Floats  # [nodes]
    noise: Floats  # [nodes]
    rolloff: Floats  # [nodes], nepers a square radian off the beam
    sidelobe: Floats  # [nodes], nepers
    blur_m: Floats  # [nodes], how far each is taken to be out of place, the worst way for interference
    max_snr: float
    threshold: float  # the least SINR of a link that works
    power_trim_db: float
    fade_margin_db: float
    bandwidth_mhz: float

    def among(self, nodes: Ints) -> "LinkBudget":
        """For some of the nodes, in rising order."""
        if len(nodes) == len(self.noise):
            return self
        tables = {name: getattr(self, name)[nodes].take(nodes, 1) for name in ("root_path", "distance_m")}
        by_node = ("axes_m", "full_power", "noise", "rolloff", "sidelobe", "blur_m")
        return self._replace(**tables, **{name: getattr(self, name).take(nodes, -1) for name in by_node})

    def path_gain(self, ends: Ints) -> Floats:
        return np.square(self.root_path[ends[:, 0], ends[:, 1]], dtype=float)

    def full_snr(self, ends: Ints) -> Floats:
        """Of what each end sends at full power [links, 2]."""
        return self.full_power[ends] * self.path_gain(ends)[:, None] / self.noise[ends[:, ::-1]]

    def least_backoff_db(self, ends: Ints) -> Floats:
        """How far each end must turn its power down, to keep within `max_snr` [links, 2]."""
        return 10 * np.log10(np.maximum(1, self.full_snr(ends) / self.max_snr))

    def allowed_backoff_db(self, ends: Ints, backoff_db: Floats) -> Floats:
        """The nearest to these that the limits allow, rounded as a plan states them. So 0 stands for no trim."""
        least_db = self.least_backoff_db(ends)
        return np.minimum(np.maximum(backoff_db, least_db), least_db + self.power_trim_db).round(4)

    def sent(self, ends: Ints, backoff_db: Floats) -> Floats:
        return self.full_power[ends] * 10 ** (backoff_db / -10)

    def rate_mbps(self, sinr: Floats, antenna_load: Ints) -> Floats:
        """Each end sends half of the time, and links on one antenna take turns."""
        return np.asarray(self.bandwidth_mhz * np.log2(1 + sinr) / (2 * antenna_load))

    def reach(self, ends: Ints) -> Singles:
        """The `beam_reach` of each end of these links toward every node [2 links, nodes]."""
        reach = np.empty((2 * len(ends), len(self.noise)), np.float32)
        _fill_all(self, np.ascontiguousarray(ends), reach)
        return reach


def free_space_budget(radio: Radio, points_m: Floats, distance_m: Floats) -> LinkBudget:
    """For equal radios, with the noise and the full power both as 1."""
    root_snr_at_1_m = 10 ** (radio.snr_at_max_range_db / 20) * radio.max_range_m
    ones = np.ones(len(points_m))
    return LinkBudget(
        (root_snr_at_1_m / np.maximum(distance_m, NEAREST_M)).astype(np.float32),
        points_m.T.copy(),
        distance_m,
        full_power=ones,
        noise=ones,
        rolloff=ones * (12 * _NEPERS_PER_DB / math.radians(radio.beamwidth_deg) ** 2),
        sidelobe=ones * (radio.sidelobe_attenuation_db * _NEPERS_PER_DB),
        blur_m=0 * ones,
        max_snr=10 ** (radio.max_snr_db / 10),
        threshold=10 ** (radio.min_sinr_db / 10),
        power_trim_db=float(radio.power_trim_db),
        fade_margin_db=float(radio.fade_margin_db),
        bandwidth_mhz=float(radio.bandwidth_mhz),
    )


@inlined
def beam_reach(budget: LinkBudget, node: int, peer: int, other: int) -> float:
    """The gain toward `other` of a beam aimed at `peer`, times the root of the path to it.

    Two beams couple by the product of their reaches toward each other's node.
    """
    axes, to_peer, to_other = budget.axes_m, budget.distance_m[node, peer], budget.distance_m[node, other]
    product = 0.0
    for axis in range(3):
        product += (axes[axis, peer] - axes[axis, node]) * (axes[axis, other] - axes[axis, node])
    per_peer_m, per_other_m = 1 / max(to_peer, NEAREST_M), 1 / max(to_other, NEAREST_M)
    has_direction = (to_peer >= NEAREST_M) & (to_other >= NEAREST_M)
    cosine = product * per_peer_m * per_other_m if has_direction else 0.0
    blur_m = budget.blur_m
    blur = (blur_m[node] + blur_m[other]) * per_other_m + (blur_m[node] + blur_m[peer]) * per_peer_m
    loss = min(budget.rolloff[node] * max(acos(cosine) - blur, 0.0) ** 2, budget.sidelobe[node])
    return decay(loss) * float(budget.root_path[node, other])


@inner
def fill_reach(budget: LinkBudget, node: int, peer: int, reach: Singles) -> None:
    """A beam's reach toward every node."""
    for other in range(len(reach)):
        reach[other] = beam_reach(budget, np.uint64(node), np.uint64(peer), other)  # type: ignore[arg-type]


@kernel
def _fill_all(budget: LinkBudget, ends: Ints, reach: Singles) -> None:
    for beam in range(len(reach)):
        fill_reach(budget, ends[beam // 2, beam % 2], ends[beam // 2, 1 - beam % 2], reach[beam])
