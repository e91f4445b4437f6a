"""A track filter: what a run of noisy fixes says about where something is, how it moves, and whether it does at all.

It serves places and heights, in metres, and attitudes, in degrees. An error is a root mean square, of all axes at once.
"""

import math
from typing import NamedTuple, Self

Vector = tuple[float, float, float]
ZERO: Vector = (0.0, 0.0, 0.0)

_NOISE_FIXES = 16  # how many the noise is judged by
_MEAN_FIXES = 12
_FIXES_TO_PARK = 6
_GATE_IN_ERRORS = 4.0  # noise stays within this
_WANDER_IN_ERRORS = 5.0  # a receiver that drifts slowly has errors that its steps do not show
_ERROR_IN_STEPS = 6.0  # but no more than this many
_SLIGHT, _USUAL, _WILD = 0.1, 1.7, 10.0  # in assumed errors: less than slight is no noise, and nor is more than wild
_QUICK_S = 2.0  # fixes further apart than this say nothing about each other's noise
_RATE_MEMORY_S = 2.5
_LEAST_SPAN_S = 0.5
_HARDEST_TURN = 5.0  # in units of `Prior.agility`: about 10 g
_CALM = 1 / 40  # of that agility: what a vehicle on a road has
_CALM_WITHIN_ERRORS = 0.7


class Prior(NamedTuple):
    error: float  # assumed of a fix that states none
    agility: float  # the variance that the rate gains in a second
    usual_rate: float
    expects_noise: bool = False  # as most of its fleet shows, so that little proof is needed


class Steps(NamedTuple):
    """Running means over the steps between fixes. A step of noise tends to be taken back, and a real one to go on."""

    last: Vector = ZERO
    number: int = 0
    square: float = 0.0
    rebound: float = 0.0  # half of `square` for white noise, none for a random walk, negative for steady motion
    are_noise: bool = False

    def after(self, step: Vector, prior: Prior) -> "Steps":
        # One wild fix must not pass for the noise of all.
        longest, length = _GATE_IN_ERRORS * max(prior.error, self.error), math.hypot(*step)
        step = _add(ZERO, step, longest / length) if length > longest else step
        square = self.square + (_dot(step, step) - self.square) / min(self.number + 1, _NOISE_FIXES)
        rebound = self.rebound - (_dot(step, self.last) + self.rebound) / min(max(self.number, 1), _NOISE_FIXES)
        size = math.sqrt(square / 2) / prior.error
        # A random walk passes for noise now and then, which does more harm the longer its steps are.
        steps_needed, share = (2, 0.0) if prior.expects_noise else (5, 0.35) if size < _USUAL else (10, 0.4)
        is_proven = rebound > share * square and self.number >= steps_needed
        are_noise = _SLIGHT < size < _WILD and (is_proven or (self.are_noise and rebound > (share - 0.2) * square))
        return Steps(step, min(self.number + 1, _NOISE_FIXES), square, rebound, are_noise)

    @property
    def hint_at_noise(self) -> bool:
        """Too little to go on for one node, but enough if most of a fleet's do."""
        return self.number >= 4 and self.rebound > 0.25 * self.square

    @property
    def error(self) -> float:
        """Of one fix, if the steps are all noise."""
        return math.sqrt(self.square / 2)

    def likely_error(self, prior: Prior) -> float:
        """The assumed error, until the steps show that it is less or more."""
        if self.are_noise:
            return self.error
        return min(prior.error, math.sqrt((prior.error**2 + self.number * self.error**2) / (1 + self.number)))

    def possible_error(self, prior: Prior) -> float:
        """As large as the error may be, if the fixes wander slowly."""
        return min(prior.error, _ERROR_IN_STEPS * math.sqrt(self.square)) if self.number else prior.error


class Kalman(NamedTuple):
    """A constant-rate Kalman filter, with one covariance for all axes."""

    value: Vector
    rate: Vector
    covariance: Vector  # of the value, of the value with the rate, and of the rate
    span_s: float  # since the first fix that it rests on
    has_coasted: bool = False  # past the last fix, which was too far off to believe

    @classmethod
    def through(cls, first: Vector, second: Vector, elapsed_s: float, error: float) -> Self:
        rate, variance = _add(ZERO, _add(second, first, -1), 1 / elapsed_s), error**2
        return cls(second, rate, (variance, variance / elapsed_s, 2 * variance / elapsed_s**2), elapsed_s)

    def predicted(self, elapsed_s: float, agility: float) -> "Kalman":
        (of_value, across, of_rate), t = self.covariance, elapsed_s
        covariance = (
            of_value + t * (2 * across + t * of_rate) + agility * t**3 / 3,
            across + t * of_rate + agility * t**2 / 2,
            of_rate + agility * t,
        )
        return Kalman(_add(self.value, self.rate, t), self.rate, covariance, self.span_s + t, True)

    def corrected(self, fix: Vector, error: float) -> "Kalman":
        (of_value, across, of_rate), miss = self.covariance, _add(fix, self.value, -1)
        gain, rate_gain = of_value / (of_value + error**2), across / (of_value + error**2)
        covariance = (1 - gain) * of_value, (1 - gain) * across, of_rate - rate_gain * across
        return Kalman(_add(self.value, miss, gain), _add(self.rate, miss, rate_gain), covariance, self.span_s)


class Rest(NamedTuple):
    """The latest run of fixes that stay within the noise of one place."""

    mean: Vector
    number: int = 1
    parked_at: Vector | None = None  # the mean when the run became long enough; it stays the same to the last digit
    parked_error: float = 0.0
    has_strayed: bool = False  # the last fix lay outside, which one may


class Filter(NamedTuple):
    fix: Vector  # the last
    rest: Rest
    steps: Steps = Steps()
    kalman: Kalman | None = None  # needs two fixes with stated times
    calm: Kalman | None = None  # the same with a longer memory, for noisy fixes
    rate: Vector | None = None  # only where it stands out from the noise
    noise: float = 0.0  # the fixes' error, as stated or as seen; 0 while they look exact

    @classmethod
    def start(cls, fix: Vector, stated_error: float | None) -> Self:
        return cls(fix, Rest(fix), noise=stated_error or 0.0)

    def best(self, error: float) -> Vector:
        """The best guess at the true value at the time of the last fix, if fixes have this error."""
        if not error:
            return self.fix
        if self.kalman:
            return _blended(self.kalman, self.calm, error).value
        return self.rest.mean if self.rest.parked_at else self.fix

    @property
    def suspected_noise(self) -> float:
        """Noise takes some fixes to prove. Until then, quick fixes are smoothed in case."""
        return self.noise or (self.steps.error if self.calm and self.steps.number < _NOISE_FIXES else 0.0)

    def after(self, fix: Vector, elapsed_s: float | None, stated_error: float | None, prior: Prior) -> "Filter":
        """`elapsed_s` is between stated times. Without it no rate is inferred."""
        step = _add(fix, self.fix, -1)
        if self.rate and elapsed_s and elapsed_s <= _QUICK_S and self.kalman and self.kalman.span_s > 2 * elapsed_s:
            step = _add(step, self.rate, -elapsed_s)
        steps = self.steps.after(step, prior)
        error = steps.likely_error(prior) if stated_error is None else stated_error
        if steps.are_noise:
            error = max(error, steps.error)  # receivers flatter themselves
        noise = error if stated_error or steps.are_noise else 0.0
        kalman = calm = rate = None
        if elapsed_s:
            kalman = self._followed(fix, elapsed_s, error, prior)
            if elapsed_s <= _QUICK_S:
                at_rest = Kalman(self.fix, ZERO, (error**2, 0.0, prior.usual_rate**2), 0.0)
                calm = self.calm if self.calm and kalman.span_s > elapsed_s else at_rest
                calm = calm.predicted(elapsed_s, _CALM * prior.agility)
                calm = calm if kalman.has_coasted else calm.corrected(fix, error)
            rate = _real_rate(_blended(kalman, calm, noise), elapsed_s, error)
        # Over a short time a slow wander is the receiver's. Over a long or an unknown one it may be real.
        may_wander = calm is not None and stated_error is None
        rest = self._rested(
            fix, self.steps.possible_error(prior) if may_wander else max(noise, self.noise) or None, prior
        )
        is_moving = rate is not None or steps.rebound < -0.6 * steps.square
        if rest.number >= _FIXES_TO_PARK and not rest.parked_at and not is_moving and (noise or may_wander):
            wobbles = may_wander and steps.error > _SLIGHT * prior.error
            parked_error = max(noise, steps.possible_error(prior)) if wobbles else noise
            rest = rest._replace(parked_at=rest.mean, parked_error=parked_error)
        return Filter(fix, rest, steps, kalman, calm, None if rest.parked_at else rate, noise)

    def _followed(self, fix: Vector, elapsed_s: float, error: float, prior: Prior) -> Kalman:
        if self.kalman and elapsed_s <= _QUICK_S:
            expected = self.kalman.predicted(elapsed_s, prior.agility)
            miss = math.dist(fix, expected.value)
            if miss <= _GATE_IN_ERRORS * math.sqrt(expected.covariance[0] + max(error, prior.error) ** 2):
                return expected.corrected(fix, error)
            is_turn = self.rate and not self.noise and miss < _HARDEST_TURN * prior.agility * elapsed_s**2
            if not (is_turn or self.kalman.has_coasted):
                return expected
        return Kalman.through(self.fix, fix, elapsed_s, error)

    def _rested(self, fix: Vector, error: float | None, prior: Prior) -> Rest:
        rest = self.rest
        if error is None:
            error = rest.parked_error or self.steps.possible_error(prior)
        gate = _WANDER_IN_ERRORS * max(error, rest.parked_error, self.noise)
        distance = math.dist(fix, rest.mean), math.dist(fix, rest.parked_at or rest.mean)
        if max(distance) <= gate:
            number = min(rest.number + 1, _MEAN_FIXES)
            mean = _add(rest.mean, _add(fix, rest.mean, -1), 1 / number)
            return Rest(mean, number, rest.parked_at, rest.parked_error)
        if rest.parked_at and not rest.has_strayed and (self.noise or max(distance) < 2 * gate):
            return rest._replace(has_strayed=True)
        return Rest(fix)


def _blended(agile: Kalman, calm: Kalman | None, noise: float) -> Kalman:
    """The calm filter is the more exact, until a manoeuvre leaves it behind."""
    if calm is None or not noise:
        return agile
    weight = 1 / (1 + (math.dist(agile.value, calm.value) / (_CALM_WITHIN_ERRORS * noise)) ** 4)
    value, rate = (_add(own, _add(other, own, -1), weight) for own, other in zip(agile[:2], calm[:2], strict=True))
    return agile._replace(value=value, rate=rate)


def _real_rate(kalman: Kalman, elapsed_s: float, error: float) -> Vector | None:
    """The rate, if over the time that it rests on it has covered more than noise could."""
    rests_on_s = max(elapsed_s, min(kalman.span_s, _RATE_MEMORY_S))
    is_real = math.hypot(*kalman.rate) * rests_on_s > _GATE_IN_ERRORS * error and rests_on_s >= _LEAST_SPAN_S
    return kalman.rate if is_real else None


def _add(a: Vector, b: Vector, times: float) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
