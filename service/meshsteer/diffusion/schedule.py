"""The forward noise and its reverse, for variables that are 0 or 1.

At signal level a (the paper's alpha-bar) a variable keeps its value with chance a, and is otherwise drawn afresh
with chance `marginal` of being 1. These functions are plain arithmetic, so they take numpy arrays or tensors.
"""

import math
from typing import Any

import numpy as np

from meshsteer.arrays import Floats

_OFFSET = 0.008  # the paper's small s
_SURE = 1e-4


def signal_level(time: Floats) -> Floats:
    """The cosine schedule: 1 at time 0, and next to 0 at time 1."""
    level = np.cos(0.5 * np.pi * (time + _OFFSET) / (1 + _OFFSET)) ** 2
    return np.asarray(level / math.cos(0.5 * math.pi * _OFFSET / (1 + _OFFSET)) ** 2).clip(_SURE, 1)


def noised_chance(clean: Any, level: Any, marginal: Any) -> Any:
    """Of being 1 after the noise."""
    return level * clean + (1 - level) * marginal


def likelihood(noisy: Any, clean: Any, level: Any, marginal: Any) -> Any:
    chance = noised_chance(clean, level, marginal)
    return noisy * chance + (1 - noisy) * (1 - chance) + 1e-6


def belief(noisy: Any, prior: Any, level: Any, marginal: Any) -> Any:
    """The chance that the clean value is 1, by Bayes' rule on this variable alone."""
    if_one = prior * likelihood(noisy, 1, level, marginal)
    return if_one / (if_one + (1 - prior) * likelihood(noisy, 0, level, marginal))


def reverse_chance(noisy: Any, predicted: Any, level: Any, next_level: Any, marginal: Any) -> Any:
    """Of being 1 at the next, cleaner level: the exact posterior, averaged over the predicted clean value."""
    if_one, if_zero = (
        belief(noisy, noised_chance(clean, next_level, marginal), level / next_level, marginal) for clean in (1, 0)
    )
    return predicted * if_one + (1 - predicted) * if_zero
