"""The search's constants. Scores are logs, so 0.01 is about one per cent of a 32-node network's capacity."""

from dataclasses import dataclass


@dataclass
class Tuning:
    capacity_share: float = 0.75
    sum_rate: float = 0.5
    size_power: float = 1.0
    hot: float = 0.023
    cold: float = 0.006
    odds: float = 1.0
    decay: float = 0.25
    spread: float = 0.1
    drop: float = 0.5
    share: float = 0.01
    shared: float = 0.1
    weak: float = 0.1
    whole: int = 200
    patch: int = 80
    visit: int = 80
    big: float = 0.6
    cut_nodes: int = 96
    race: int = 1500
    keep: float = 0.6
    pw: float = 0.6
    mix: float = 0.1
    sharp: float = 1.0
    margin: float = 0.004
    ahead: float = 0.01
    breaking: float = 0.08
    kept: float = 0.012
    new: float = 0.012
    handover: float = 0.004
    flap: float = 0.05
    flip: float = 0.01
    guide: float = 1.0
    heat_full: float = 1.0
    heat_standard: float = 0.6
    heat_minor: float = 0.2
    stages: int = 2
    frombest: int = 0
    taper: float = 0.25


T = Tuning()
