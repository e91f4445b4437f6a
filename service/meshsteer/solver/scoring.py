"""The score of the links in their places, and a step of their powers that raises it.

Rates are in bits a second a hertz. All is in single precision, in loops that run several links or cuts at a time.
"""

import math

import numpy as np

from meshsteer.arrays import Singles
from meshsteer.jit import inlined, inner
from meshsteer.problem.cuts import BOTH, DEMAND, HELD_BOTH, HELD_LEAN, INWARD, LEAN, OUTWARD, STRAIN, Cuts
from meshsteer.problem.interference import NODE, Wiring, exchange
from meshsteer.quick_math import log2
from meshsteer.solver.patch import Weights

# Rows of a table of links [ROWS, 2, places], each with one line for the end in each slot.
SENT = 0
USE, CURRENT, SHARE = 1, 0, 1  # two figures of the link as a whole: see `resistance`
PATH, GAIN, AIRTIME = 2, 0, 1  # two more. A place that was emptied has no airtime.
CHANGING_ROWS = 3
MOST_SENT, NOISE, HARM = 3, 4, 5  # as in `Patch`
RATE, HEARD, SINR, VALUE, FRAGILITY, COST = range(6, 12)  # worked out here
KEPT_ROWS = 7  # those that move with their link
ROWS = 12

_ZERO, _HALF, _ONE, _TINY = np.float32(0), np.float32(0.5), np.float32(1), np.float32(1e-6)
_BRIDGE_SHARE = np.float32(0.999)
_WEAK_RATE = np.float32(0.05)  # a weak link keeps a trace of its rate, which shows the way to mend it
_WEAK_BRINK = np.float32(1.15)  # powers start to keep clear of the threshold here
_FADE_ODDS = np.float32(15)  # against a fade's breaking a link that has just the margin; 2 dB of fading gives that
_SECOND_FADES = np.float32(1.5)  # for a link with a way round, two must fade at once: how many such pairs it is in
_OUTSIDE_RATE = 3.0


@inner
def rate_links(
    table: Singles, coupling: Singles, count: int, weights: Weights, all_current: float
) -> tuple[float, float, float]:
    """The score apart from the cuts; and the sum of the rates and the resistance, which `step_powers` needs."""
    exchange(coupling, count, table[SENT], table[HEARD])
    least, per_safe = np.float32(weights.least_sinr), np.float32(1 / weights.safe_sinr)
    fades, weak_link, weak_bridge = (
        np.float32(weights.fades),
        np.float32(weights.weak_link),
        np.float32(weights.weak_bridge),
    )
    gain, airtime, current, share = table[PATH, GAIN], table[PATH, AIRTIME], table[USE, CURRENT], table[USE, SHARE]
    total = resistance = inside = penalty = _ZERO
    for slot in range(2):
        sent, noise, heard, harm = table[SENT, slot], table[NOISE, 1 - slot], table[HEARD, 1 - slot], table[HARM, slot]
        sinrs, rates = table[SINR, slot], table[RATE, slot]
        for place in range(count):
            sinrs[place] = sent[place] * gain[place] / (noise[place] + heard[place]) + _TINY
        for place in range(count):
            penalty += harm[place] * sent[place]
        for place in range(count):
            sinr = sinrs[place]
            rates[place] = airtime[place] * log2(_ONE + sinr) * (_WEAK_RATE if sinr < least else _ONE)
        for place in range(count):
            sinr, rate, is_there = sinrs[place], rates[place], np.float32(airtime[place] > 0)
            is_bridge, fade = share[place] > _BRIDGE_SHARE, _fade_chance(sinr * per_safe)
            shortfall = _ONE + log2(least / sinr) if sinr < least else _ZERO
            cost = fades * (fade if is_bridge else _SECOND_FADES * fade * fade)
            penalty += is_there * (cost + weak_link * shortfall * (weak_bridge if is_bridge else _ONE))
            total += rate
            inside += is_there * current[place]
            resistance += is_there * abs(current[place]) / (rate + np.float32(0.02))
    outside = max(0.0, float(2 * all_current - inside)) / _OUTSIDE_RATE
    whole = float(resistance) + outside + 1e-20
    score = weights.sum_rate * math.log(total + 1e-9) - weights.conductance * math.log(whole) - float(penalty)
    return score, np.float64(total), whole


@inner
def rate_cuts(cuts: Cuts, table: Singles, wiring: Wiring, count: int, squarings: int) -> tuple[float, float]:
    """The log of the capacity: by a soft minimum, so that easing any of several tight cuts counts, and by the tightest.

    Leaves in OUTWARD and INWARD the slope of the first by each cut's rates.
    """
    figures = cuts.figures
    both, lean, outward, inward = figures[BOTH], figures[LEAN], figures[OUTWARD], figures[INWARD]
    demand, strain, pool = figures[DEMAND], figures[STRAIN], len(cuts.name)
    for cut in range(pool):
        both[cut], lean[cut] = figures[HELD_BOTH, cut], figures[HELD_LEAN, cut]
    for place in range(count):
        at_0, at_1 = cuts.inside[wiring[NODE, place]], cuts.inside[wiring[NODE + 1, place]]
        mean = _HALF * (table[RATE, 0, place] + table[RATE, 1, place])
        excess = mean - table[RATE, 1, place]
        for cut in range(pool):
            crossing = at_0[cut] - at_1[cut]
            both[cut] += mean * abs(crossing)
            lean[cut] += excess * crossing
    worst_bits = np.int32(0)  # positive floats sort as their bits do, and integer maxima vectorise
    for cut in range(pool):
        # From here on, these two hold 1 over the rates out and in.
        both[cut], lean[cut] = _ONE / (abs(both[cut] + lean[cut]) + _TINY), _ONE / (abs(both[cut] - lean[cut]) + _TINY)
        strain[cut] = demand[cut] * max(both[cut], lean[cut])
    for cut in range(pool):
        worst_bits = max(worst_bits, np.float32(strain[cut]).view(np.int32))
    worst = np.int32(worst_bits).view(np.float32) + np.float32(1e-20)
    floor = np.float32(2 ** (-64 / (1 << squarings)))  # keeps clear of slow subnormal numbers
    for cut in range(pool):
        outward[cut], inward[cut] = (
            max(floor, demand[cut] * both[cut] / worst),
            max(floor, demand[cut] * lean[cut] / worst),
        )
    for _ in range(squarings):
        for cut in range(pool):
            outward[cut] *= outward[cut]
            inward[cut] *= inward[cut]
    total = _ZERO
    for cut in range(pool):
        total += outward[cut] + inward[cut]
    for cut in range(pool):
        outward[cut] *= both[cut] / total
        inward[cut] *= lean[cut] / total
    hard = -math.log(np.float64(worst))
    return hard - math.log(total) / (1 << squarings), hard


@inner
def step_powers(
    table: Singles,
    coupling: Singles,
    cuts: Cuts,
    wiring: Wiring,
    count: int,
    weights: Weights,
    total: float,
    resistance: float,
    step: float,
) -> None:
    """Turn each end up by as much as its own benefit outweighs its harm to others, or down. Follows a rating."""
    outward, inward, by_cuts = cuts.figures[OUTWARD], cuts.figures[INWARD], np.float32(weights.cuts / 2)
    for place in range(count):
        at_0, at_1 = cuts.inside[wiring[NODE, place]], cuts.inside[wiring[NODE + 1, place]]
        both = lean = _ZERO
        for cut in range(len(cuts.name)):
            crossing = at_0[cut] - at_1[cut]
            both += (outward[cut] + inward[cut]) * abs(crossing)
            lean += (outward[cut] - inward[cut]) * crossing
        table[VALUE, 0, place], table[VALUE, 1, place] = by_cuts * abs(both + lean), by_cuts * abs(both - lean)
    by_total, by_resistance = (
        np.float32(weights.sum_rate / (total + 1e-9)),
        np.float32(weights.conductance / resistance),
    )
    least, per_safe = np.float32(weights.least_sinr), np.float32(1 / weights.safe_sinr)
    fades, weak_link, weak_bridge = (
        np.float32(weights.fades),
        np.float32(weights.weak_link),
        np.float32(weights.weak_bridge),
    )
    airtime, current, share = table[PATH, AIRTIME], table[USE, CURRENT], table[USE, SHARE]
    for slot in range(2):
        sinrs, rates, values, fragility = (
            table[SINR, slot],
            table[RATE, slot],
            table[VALUE, slot],
            table[FRAGILITY, 1 - slot],
        )
        noise, heard = table[NOISE, 1 - slot], table[HEARD, 1 - slot]
        for place in range(count):  # VALUE turns from the score's slope by the rate into that by the log of the SINR
            sinr, rate, is_bridge = sinrs[place], rates[place] + np.float32(0.02), share[place] > _BRIDGE_SHARE
            by_rate = values[place] + by_total + by_resistance * abs(current[place]) / (rate * rate)
            value = (
                by_rate
                * airtime[place]
                * np.float32(1.4427)
                * sinr
                / (_ONE + sinr)
                * (_WEAK_RATE if sinr < least else _ONE)
            )
            fade = _fade_chance(sinr * per_safe)
            value += (
                fades
                * np.float32(4)
                * fade
                * (_ONE - fade)
                * (_ONE if is_bridge else np.float32(2) * _SECOND_FADES * fade)
            )
            value += (np.float32(2) * weak_link if sinr < least * _WEAK_BRINK else _ZERO) * (
                weak_bridge if is_bridge else _ONE
            )
            values[place] = value if airtime[place] > 0 else _ZERO
        for place in range(count):
            fragility[place] = values[place] / (noise[place] + heard[place])
    exchange(coupling, count, table[FRAGILITY], table[COST])  # harm travels as interference does, the other way
    more, less, least_share = np.float32(1 + step), np.float32(1 - step), np.float32(weights.least_share)
    for slot in range(2):
        sent, values, cost, harm, most = (
            table[SENT, slot],
            table[VALUE, slot],
            table[COST, slot],
            table[HARM, slot],
            table[MOST_SENT, slot],
        )
        for place in range(count):
            benefit, loss = values[place] + np.float32(1e-12), sent[place] * (cost[place] + harm[place])
            power = sent[place] * (more * benefit + less * loss) / (less * benefit + more * loss)
            sent[place] = min(max(power, least_share * most[place]), most[place]) if airtime[place] > 0 else _ZERO


@inlined
def _fade_chance(over_safe: np.float32) -> np.float32:
    """That a fade breaks a link, from its SINR over the threshold with the margin."""
    bounded = min(max(over_safe, np.float32(1e-2)), np.float32(1e2))
    square = bounded * bounded
    return np.float32(_ONE / (_ONE + _FADE_ODDS * square * square))
