"""What the track filter makes of seeded noise and motion."""

import math

import numpy as np
import pytest

from meshsteer.control.filters import Filter, Prior

PRIOR = Prior(error=3.0, agility=20.0, usual_rate=30.0)


def filtered(fixes, interval_s, prior=PRIOR):
    track = Filter.start(tuple(fixes[0]), None)
    for fix in fixes[1:].tolist():
        track = track.after(tuple(fix), interval_s, None, prior)
        yield track


def noise(seed, count, sigma):
    return np.random.default_rng(seed).normal(0, [sigma, sigma, 0], (count, 3))


@pytest.mark.parametrize("interval_s", [0.2, 1, 30, None])
@pytest.mark.parametrize("sigma", [0.5, 2.5, 8])
def test_what_stands_still_parks_and_stays_parked(sigma, interval_s):
    for seed in range(10):
        settled = list(filtered(noise(seed, 200, sigma), interval_s, PRIOR._replace(expects_noise=sigma > 3)))[30:]
        (parked_at,) = {track.rest.parked_at for track in settled}
        assert math.hypot(*parked_at) < 2 * sigma
        assert not any(track.rate for track in settled)


@pytest.mark.parametrize("interval_s", [0.2, 1, 30])
def test_steady_motion_is_found_through_the_noise(interval_s):
    for seed in range(10):
        path = np.arange(60)[:, None] * interval_s * np.array([12, -16, 0])
        for track in list(filtered(path + noise(seed, 60, 2.5), interval_s))[15:]:
            assert math.dist(track.rate, (12, -16, 0)) < 7


def test_exact_fixes_are_left_as_they_are_even_in_a_hard_turn():
    angle = 0.3 * np.arange(40)
    circle = 800 * np.stack([np.cos(angle), np.sin(angle), 0 * angle], 1)  # 7 g
    for track in filtered(circle, 1):
        assert track.best(track.noise) == track.fix
        assert math.hypot(*track.rate) == pytest.approx(240, rel=0.1)


@pytest.mark.parametrize("speed_mps", [0, 20])
def test_one_wild_fix_moves_nothing(speed_mps):
    path = np.arange(40)[:, None] * np.array([speed_mps / 5, 0, 0])
    fixes = path + noise(0, 40, 2.5)
    fixes[30, 1] += 120
    for track, true in list(zip(filtered(fixes, 0.2), path[1:], strict=True))[25:]:
        assert math.dist(track.best(track.noise), true) < 6
        assert math.dist(track.rate or (0, 0, 0), (speed_mps, 0, 0)) < 6
        assert bool(track.rest.parked_at) == (speed_mps == 0)


def test_a_parked_node_that_drives_off_is_followed():
    path = np.maximum(0, np.arange(-30, 30) / 5)[:, None] ** 2 * np.array([1.5, 0, 0])
    tracks = list(filtered(path + noise(1, 60, 2.5), 0.2))
    assert max(math.dist(track.best(track.noise), true) for track, true in zip(tracks, path[1:], strict=True)) < 8
    assert (tracks[-1].rest.parked_at, tracks[-1].rate[0]) == (None, pytest.approx(17, abs=6))


def test_what_never_wobbled_has_really_moved_by_even_a_metre():
    *_, parked, moved = filtered(np.array([(0.0, 0, 0)] * 10 + [(1.0, 0, 0)]), 1)
    assert (parked.rest.parked_at, moved.rest.parked_at) == ((0, 0, 0), None)
