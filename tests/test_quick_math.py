import numpy as np
import pytest

from meshsteer import quick_math


def test_each_polynomial_is_as_close_as_it_says():
    for x in np.linspace(-1, 1, 401):
        assert quick_math.acos(x) == pytest.approx(np.arccos(x), abs=3e-8)
    for x in np.linspace(0, 24, 401):
        assert quick_math.decay(x) == pytest.approx(np.exp(-x), rel=1e-6)
    for x in np.geomspace(1, 1e10, 401, dtype=np.float32):
        assert quick_math.log2(x) == pytest.approx(np.log2(x), abs=1e-5)


def test_a_cosine_rounded_past_one_is_on_the_beam():
    assert quick_math.acos(1 + 1e-15) == 0
