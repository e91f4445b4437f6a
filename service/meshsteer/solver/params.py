"""The solver's tuned constants. Those that only shape a kernel's arithmetic stand beside it.

Prices are in units of the *score* that the search raises. At 32 nodes, 0.01 of it is about one per cent of capacity.
"""

from typing import NamedTuple


class ScoreParams(NamedTuple):
    """The weights of logs and of fades grow with the nodes, so that one link is worth about as much in any network."""

    cuts: float = 1.0  # for the log of the capacity, by the tightest cuts
    conductance: float = 0.12  # for its log
    patch_cuts: float = 1.5  # in place of those two, in a patch of a larger part
    patch_conductance: float = 1.5
    sum_rate: float = 0.3  # for its log
    sum_rate_when_sticky: float = 0.5  # or old links would be kept however little they carry
    fades: float = 0.1  # against the chance that a fade cuts nodes off
    fades_when_sticky: float = 0.3
    rings: float = 0.008  # for the log of the count of spanning trees
    rings_when_sticky: float = 0.05  # or a network that is slow to add links would thin out to a tree
    weak_link: float = 0.05  # against each end's being under the threshold, and again for each 3 dB under
    weak_bridge: float = 10.0  # times that, where nodes depend on the link
    shared_antenna: float = 0.04
    shared_antenna_when_sticky: float = 0.15  # or sharing would be a cheap way to keep a link
    small_nodes: int = 16  # with fewer, the lesser terms and the heat shrink too, or they would drown the capacity
    outside_link: float = 0.005  # for the log of each rate of a link outside the patch


class MoveParams(NamedTuple):
    drop: float = 0.2  # the chance of going on with a link that is already there: few drops pay
    share: float = 0.1  # the chance of leaving the links on an antenna that a new link needs
    spread: float = 0.45  # the chance that a slot flip takes a linked neighbour along
    refill: float = 5.0  # times a candidate's chance: its odds of filling a freed antenna, against 1 for none
    rejoin: float = 1.0  # the chance of mending a move that splits the network, instead of giving it up
    retune: float = 0.2  # the share of moves that change a channel, if there are several
    most_flips: int = 8  # to mend such a move


class PowerParams(NamedTuple):
    first_sinr: float = 6.0  # what a new link's power is set for
    step: float = 0.22  # of the log of a power, for each unit of the log of its benefit over its harm
    steps_a_move: int = 2  # at most
    hope: float = 0.3  # a move that falls this far short before any step is given up, times the nodes over 32
    patience: float = 2.0  # and so is one that this many steps like the last would not save
    squarings: int = 4  # the soft minimum of the cuts is a norm of 2 to this power
    first_steps: int = 16
    last_steps: int = 60
    deadband_db: float = 0.5  # a kept link's power stays unless it should change by more


class SearchParams(NamedTuple):
    hot: float = 0.04
    hotter_when_sticky: float = 0.035
    cold: float = 0.014
    most_nodes_all_pairs: int = 16  # in a larger network, only some pairs are candidates
    most_nodes_whole: int = 160  # a larger part is annealed a patch at a time
    patch_nodes: int = 56
    moves_a_node_a_round: float = 25.0  # of patches
    power_rounds: int = 2  # after those
    moves_a_node_a_stage: float = 30.0  # of a race
    entrants: tuple[int, int] = (4, 24)  # the fewest that are worth a race, and the most
    surviving: float = 0.6
    rescue_nodes: tuple[int, ...] = (12, 24, 40)  # round each end of a weak link, in turn
    rescue_moves: float = 8000.0  # for each of those
    rescue_hot: float = 0.3
    rescue_share: float = 0.3  # in place of `MoveParams.share`


class UpdateParams(NamedTuple):
    """The prices are for a stickiness of 1, which the default stability gives a restless network."""

    kept_link: float = 0.11
    new_link: float = 0.03
    slot_flip: float = 0.035
    handover: float = 0.004
    retune: float = 0.15
    flapping: float = 1.0  # for each plan running in which a link has crossed a sector's edge
    flapping_deg: float = 2.5
    fragile: float = 0.004  # for a link at the edge of its sector or its range
    sector_margin_deg: float = 3.0
    range_margin: float = 0.03
    will_hand_over: float = 0.02
    will_break: float = 0.18
    noise_hands_over: float = 0.16
    noise_breaks: float = 0.5
    blur_in_accuracies: float = 0.7  # how far out of place noisy nodes are taken to be
    restless_movement: float = 0.24  # less makes changes cheaper, since they pay for longer
    calmest: float = 0.2  # down to this share
    review_movement: float = 0.2  # on average, links are reviewed each time that a node has moved this much
    power_movement: float = 0.05  # and powers, this much
    moved_along: float = 0.1  # a review takes in the nodes that moved this share as much as the one that moved most
    neighbourhood: int = 5  # nearest nodes that may change links with a disturbed one, besides its peers
    minor_disturbance: float = 0.2


class ModelParams(NamedTuple):
    time_a_disturbance: float = 0.45  # so that the paper's two moves take about its fifth and its third of the steps
    least_time: float = 0.1
    guidance: float = 4.0  # logits toward the previous links, at the greatest stability and no movement
    chance_power: float = 1.3  # sampling leans toward links, and this undoes that in the chances
    prior_share: float = 0.08  # the search must also try what the model doubts
    context_nodes: int = 12  # the model sees this many round each node that may change
    tile_nodes: int = 96  # its work grows faster than its nodes, and it was trained on at most 64


class EffortParams(NamedTuple):
    steps: int  # of a full diffusion
    samples: int
    moves: tuple[float, ...]  # for a full plan, at `SolveParams.sizes` and in between


class SolveParams(NamedTuple):
    score: ScoreParams = ScoreParams()
    moves: MoveParams = MoveParams()
    powers: PowerParams = PowerParams()
    search: SearchParams = SearchParams()
    updates: UpdateParams = UpdateParams()
    model: ModelParams = ModelParams()
    sizes: tuple[int, ...] = (2, 16, 32, 64, 128, 256, 1024, 2048)
    efforts: dict[str, EffortParams] = {
        "fast": EffortParams(1, 1, (150, 150, 400, 1500, 4e3, 1e4, 3e4, 5e4)),
        "balanced": EffortParams(3, 1, (900, 3400, 6e3, 8e3, 9e3, 6e4, 1.8e5, 2.2e5)),
        "best": EffortParams(6, 8, (2e3, 1e5, 3e5, 6e5, 5e5, 6e5, 6e5, 6e5)),
    }
    # Finding a good topology near the previous one is harder than finding any good one.
    share_of_moves: dict[str, float] = {"full": 1.0, "standard": 2.0, "minor": 0.15}
    least_moves: float = 1200.0
    ample_moves: float = 2e4  # beyond this, no update takes more than a full plan
