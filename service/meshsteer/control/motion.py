"""A node's motion, from its fixes: where to aim at it, and where to choose its links for."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from meshsteer.arrays import Floats
from meshsteer.control.filters import ZERO, Filter, Prior, Rest, Vector
from meshsteer.control.state import Motion, NetworkState, Track
from meshsteer.radio.frames import level_axes, placed_at, velocities_mps
from meshsteer.radio.nodes import Node, Velocity

ASSUMED_ERROR_M, ASSUMED_ERROR_DEG = 3.0, 3.0
ASSUMED_ERROR_IN_RANGES = 1 / 500  # a network of short links cannot work without better fixes
_FLEET_NODES = 4
_ANGLES = "heading_deg", "pitch_deg", "roll_deg"
_LONGEST_CATCH_UP_S = 1.0


class Priors(NamedTuple):
    place: Prior
    height: Prior
    attitude: Prior


class Guess(NamedTuple):
    """What to take in place of a node's last fix. None keeps that part of it."""

    place_m: Vector | None
    height_m: Vector | None
    angles_deg: Vector | None


def fleet_priors(state: NetworkState) -> Priors:
    assumed_m = min(ASSUMED_ERROR_M, ASSUMED_ERROR_IN_RANGES * state.settings.radio.max_range_m)
    hints = [track.motion.place.steps.hint_at_noise for track in state.tracks.values() if track.motion]
    is_noisy = len(hints) >= _FLEET_NODES and sum(hints) > len(hints) / 2
    return Priors(
        Prior(assumed_m, agility=20.0, usual_rate=30.0, expects_noise=is_noisy),
        Prior(assumed_m, agility=1.0, usual_rate=0.7, expects_noise=is_noisy),
        Prior(ASSUMED_ERROR_DEG, agility=30.0, usual_rate=3.0, expects_noise=is_noisy),
    )


def followed(before: Motion | None, node: Node, place_m: Vector, elapsed_s: float | None, priors: Priors) -> Motion:
    """After one more fix. `place_m` is the node's Cartesian position at a height of 0."""
    elapsed_s = None if node.fixed else elapsed_s

    def after(last: Filter | None, fix: Vector, stated_error: float | None, prior: Prior) -> Filter:
        return last.after(fix, elapsed_s, stated_error, prior) if last else Filter.start(fix, stated_error)

    place, height, attitude = before or (None, None, None)
    place = after(place, place_m, node.accuracy_m, priors.place)
    if node.height_m is not None:
        height = after(height, (node.height_m, 0.0, 0.0), node.accuracy_m, priors.height)
    # The filter's angles run on past a full turn, so that north is no step.
    angles_deg = zip((getattr(node, name) or 0.0 for name in _ANGLES), attitude.fix if attitude else ZERO, strict=True)
    heading, pitch, roll = (angle + 360 * round((last - angle) / 360) for angle, last in angles_deg)
    attitude = after(attitude, (heading, pitch, roll), node.heading_accuracy_deg, priors.attitude)
    if place.rate:  # On the move, a steady heading is a gentle bend, and a steady height a gentle slope.
        attitude, height = attitude._replace(rest=Rest(attitude.fix)), height and height._replace(rest=Rest(height.fix))
    return Motion(place, height, attitude)


def with_velocity(node: Node, motion: Motion, level: Floats, max_speed_mps: float) -> Node:
    """As stated, or else as far as the motion is real. `level` is the node's east, north and up."""
    if node.fixed:
        return node.model_copy(update={"velocity": None})
    along_mps, up_mps = motion.place.rate or ZERO, ((motion.height and motion.height.rate) or ZERO)[0]
    if node.velocity or not 0 < math.hypot(*along_mps, up_mps) < max_speed_mps:
        return node
    east, north = (level[:2] @ along_mps).tolist()
    return node.model_copy(update={"velocity": Velocity(east_mps=east, north_mps=north, up_mps=up_mps)})


def newly_parked(before: Motion | None, after: Motion) -> bool:
    """Whether a noisy node has just been found to stand still, so that its place is now known well."""
    pairs = ((before.place, after.place), (before.attitude, after.attitude)) if before else ()
    return any(new.rest.parked_error and not old.rest.parked_at for old, new in pairs)


def aim_points(tracks: Sequence[Track]) -> list[Node]:
    """The best guess at where each node was at its last fix."""
    guesses = []
    for track in tracks:
        guess = Guess(*map(_smoothed, track.motion or (None, None, None)))
        if guess.angles_deg and track.motion and track.motion.attitude.rest.parked_at:
            guess = guess._replace(angles_deg=track.motion.attitude.rest.mean)
        guesses.append(guess)
    return _revised(tracks, guesses, [{} for _ in tracks], np.zeros(len(tracks)))


def steady_nodes(tracks: Sequence[Track]) -> list[Node] | None:
    """The nodes at one instant and without their noise, with its size as their accuracy. None if that changes none.

    A parked node stays exactly where it is, so that its wobble is never taken for movement.
    """
    latest_s, behind_s = max((track.fix_s for track in tracks), default=0.0), np.zeros(len(tracks))
    guesses, accuracies = [], list[dict[str, Any]]()
    for index, track in enumerate(tracks):
        values, errors = zip(*map(_steady, track.motion or (None, None, None)), strict=True)
        guesses.append(Guess(*values))
        accuracies.append(
            {name: e for name, e in (("accuracy_m", errors[0]), ("heading_accuracy_deg", errors[2])) if e}
        )
        # Or nodes that fly in formation and report in turn would seem to shuffle.
        if (
            track.node.velocity
            and track.stated_s is not None
            and track.motion
            and not track.motion.place.rest.parked_at
        ):
            behind_s[index] = min(latest_s - track.fix_s, _LONGEST_CATCH_UP_S)
    if not (behind_s.any() or any(map(any, guesses))):
        return None
    return _revised(tracks, guesses, accuracies, behind_s)


def _smoothed(track: Filter | None) -> Vector | None:
    return track.best(track.suspected_noise) if track and track.suspected_noise else None


def _steady(track: Filter | None) -> tuple[Vector | None, float]:
    """The value to plan for, unless that is an exact last fix; and the fixes' error."""
    if track is None:
        return None, 0.0
    value, error = track.rest.parked_at, track.rest.parked_error
    if value is None:
        value, error = track.best(track.noise), track.noise
    return None if value == track.fix and not error else value, error


def _revised(
    tracks: Sequence[Track], guesses: list[Guess], updates: list[dict[str, Any]], ahead_s: Floats
) -> list[Node]:
    nodes, moved, places_m = [], [], []
    for index, (track, (place_m, height_m, angles_deg), update) in enumerate(
        zip(tracks, guesses, updates, strict=True)
    ):
        if angles_deg:
            update |= {name: math.remainder(angle, 360) for name, angle in zip(_ANGLES, angles_deg, strict=True)}
        node = track.node.model_copy(update=update) if update else track.node
        climb_m = ahead_s[index] * node.velocity.up_mps if node.velocity else 0.0
        if node.height_m is not None and (height_m or climb_m):
            node = node.at_height((height_m[0] if height_m else node.height_m) + climb_m)
        nodes.append(node)
        if track.motion and (place_m or ahead_s[index]):
            moved.append(index)
            places_m.append(place_m or track.motion.place.fix)
    if moved:
        some, at_m = [nodes[index] for index in moved], np.array(places_m)
        if ahead_s.any():
            at_m += ahead_s[moved, None] * velocities_mps(some, level_axes(some))
        for index, node in zip(moved, placed_at(some, at_m), strict=True):
            nodes[index] = node
    return nodes
