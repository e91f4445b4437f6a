"""Seeded random numbers for compiled code, with no state shared between threads."""

import numpy as np
from numpy.typing import NDArray

from meshsteer.jit import inlined

Dice = NDArray[np.uint64]


def make_dice(rng: np.random.Generator) -> Dice:
    return rng.integers(1, 2**63, 1, np.uint64)


@inlined
def uniform(dice: Dice) -> float:
    """In [0, 1), from the high bits of Knuth's 64-bit linear congruential generator."""
    dice[0] = dice[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(dice[0] >> np.uint64(11))) * 2.0**-53


@inlined
def below(dice: Dice, count: int) -> int:
    return int(uniform(dice) * count)
