"""Seeded random numbers for compiled code, with no state shared between threads."""

import numpy as np
from numpy.typing import NDArray

from meshsteer.jit import inlined

Generator = NDArray[np.uint64]


def make_generator(seeds: np.random.Generator) -> Generator:
    return seeds.integers(1, 2**63, 1, np.uint64)


@inlined
def uniform(rng: Generator) -> float:
    """In [0, 1), from the high bits of Knuth's 64-bit linear congruential generator."""
    rng[0] = rng[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(rng[0] >> np.uint64(11))) * 2.0**-53


@inlined
def below(rng: Generator, count: int) -> int:
    return int(uniform(rng) * count)
