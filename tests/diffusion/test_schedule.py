from itertools import product

import numpy as np
import pytest

from meshsteer.diffusion import schedule


def test_the_signal_falls_from_all_to_nothing():
    levels = schedule.signal_level(np.linspace(0, 1, 51))
    assert levels[[0, 25, 50]] == pytest.approx([1, 0.494, 0], abs=1e-3)
    assert (np.diff(levels) < 0).all()


@pytest.mark.parametrize(("noisy", "clean", "marginal"), list(product((0, 1), (0, 1), (0.15, 0.5, 0.98))))
def test_the_reverse_step_is_the_posterior_of_the_transition_matrices(noisy, clean, marginal):
    def transition(level):
        return level * np.eye(2) + (1 - level) * np.array([1 - marginal, marginal])

    assert transition(0.8) @ transition(0.3 / 0.8) == pytest.approx(transition(0.3))
    joint = transition(0.8)[clean] * transition(0.3 / 0.8)[:, noisy]
    assert schedule.reverse_chance(noisy, clean, 0.3, 0.8, marginal) == pytest.approx(joint[1] / joint.sum(), abs=1e-4)


def test_the_last_step_follows_the_prediction_alone():
    assert schedule.reverse_chance(np.array([0, 1]), 0.3, 0.9, 1.0, 0.2) == pytest.approx([0.3, 0.3])
