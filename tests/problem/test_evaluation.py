import numpy as np
import pytest

from meshsteer.problem.evaluation import evaluate
from meshsteer.problem.solution import Solution
from meshsteer.radio.scene import Scene
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import nodes_at

# Two links on one line, 0-1 and 2-3, whose beams either face each other or are 30 dB down.
SCENE = Scene(nodes_at(np.array([(0, 0), (1000, 0), (2000, 0), (4000, 0)]), np.zeros(4)), Radio(max_range_m=2000))
LINKS = Solution.untuned(np.array([(0, 1), (2, 3)]), np.array([(1, 3), (1, 3)]), np.array([0, 1, 0, 1]))
POWER, NOISE = np.array([1.0, 0.5, 4.0, 2.0]), np.array([2.0, 1.0, 0.25, 3.0])
UNEQUAL = SCENE.budget._replace(full_power=POWER, noise=NOISE)


def path(distance_m):
    return 10 * (2000 / distance_m) ** 2


def test_unequal_radios_send_their_own_power_and_hear_their_own_noise():
    sent = POWER * [1, 1, 0.1, 1]
    heard = evaluate(UNEQUAL, LINKS._replace(backoff_db=np.array([(0.0, 0.0), (10.0, 0.0)])))
    expected = [
        sent[0] * path(1000) / (NOISE[1] + sent[2] * path(1000) * 1e-6),
        sent[1] * path(1000) / (NOISE[0] + sent[3] * path(4000)),
        sent[2] * path(2000) / (NOISE[3] + sent[0] * path(4000)),
        sent[3] * path(2000) / (NOISE[2] + sent[1] * path(1000) * 1e-6),
    ]
    assert heard.sinr.ravel() == pytest.approx(expected, rel=1e-4)
    assert heard.works.tolist() == [True, False]
    assert heard.rate_mbps.ravel() == pytest.approx([*5 * np.log2(1 + np.array(expected[:2])), 0, 0], rel=1e-4)


def test_links_on_different_channels_hear_only_noise():
    heard = evaluate(UNEQUAL, LINKS._replace(channels=np.array([0, 1])))
    assert heard.noise.ravel().tolist() == NOISE[[1, 0, 3, 2]].tolist()


def test_each_end_has_its_own_limits_of_power():
    budget = UNEQUAL._replace(max_snr=20.0, power_trim_db=5.0)
    least_db = 10 * np.log10([(40 / 20, 1), (1, 80 / 20)])
    for asked_db, expected_db in ((0.0, least_db), (99.0, least_db + 5)):
        heard = evaluate(budget, LINKS._replace(backoff_db=np.full((2, 2), asked_db)))
        assert heard.backoff_db == pytest.approx(expected_db, abs=1e-3)
