"""Functions of the link budget as polynomials. Unlike the C library's, these run several values at a time."""

import math

import numpy as np

from meshsteer.jit import inlined


@inlined
def acos(x: float) -> float:
    """Within 3e-8 (Abramowitz and Stegun, 4.4.46). Values just beyond 1 count as 1."""
    size = min(abs(x), 1.0)
    high = 0.0308918810 + size * (-0.0170881256 + size * (0.0066700901 - size * 0.0012624911))
    series = 1.5707963050 + size * (-0.2145988016 + size * (0.0889789874 + size * (-0.0501743046 + size * high)))
    angle = math.sqrt(1 - size) * series
    return angle if x >= 0 else math.pi - angle


@inlined
def decay(x: float) -> float:
    """exp(-x) for x from 0 to 24, to six digits."""
    y = x / 128
    value = 1 - y * (1 - y / 2 * (1 - y / 3 * (1 - y / 4 * (1 - y / 5 * (1 - y / 6)))))
    for _ in range(7):
        value *= value
    return value


@inlined
def log2(x: np.float32) -> np.float32:
    """For x of 1 or more, within 1e-5."""
    bits = np.float32(x).view(np.int32)
    exponent = np.float32(np.int32((bits >> 23) - 127))
    mantissa = np.int32(bits & 0x7FFFFF | 0x3F800000).view(np.float32)
    z = (mantissa - np.float32(1)) / (mantissa + np.float32(1))
    series = np.float32(0.5771) + z * z * np.float32(0.4490)
    return exponent + z * (np.float32(2.88539) + z * z * (np.float32(0.9618) + z * z * series))
