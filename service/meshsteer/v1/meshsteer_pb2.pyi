import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class NodeGroup(_message.Message):
    __slots__ = ("nodes",)
    NODES_FIELD_NUMBER: _ClassVar[int]
    nodes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, nodes: _Optional[_Iterable[str]] = ...) -> None: ...

class PlanRequest(_message.Message):
    __slots__ = ("radio", "options", "nodes", "previous", "constraints", "horizon_s", "time", "timing")
    RADIO_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
    HORIZON_S_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    TIMING_FIELD_NUMBER: _ClassVar[int]
    radio: Radio
    options: Options
    nodes: _containers.RepeatedCompositeFieldContainer[NodeReport]
    previous: PreviousPlan
    constraints: Constraints
    horizon_s: float
    time: _timestamp_pb2.Timestamp
    timing: Timing
    def __init__(self, radio: _Optional[_Union[Radio, _Mapping]] = ..., options: _Optional[_Union[Options, _Mapping]] = ..., nodes: _Optional[_Iterable[_Union[NodeReport, _Mapping]]] = ..., previous: _Optional[_Union[PreviousPlan, _Mapping]] = ..., constraints: _Optional[_Union[Constraints, _Mapping]] = ..., horizon_s: _Optional[float] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., timing: _Optional[_Union[Timing, _Mapping]] = ...) -> None: ...

class NetworkPlan(_message.Message):
    __slots__ = ("mode", "method", "fallback_reason", "nodes", "links", "islands", "sum_rate_mbps", "estimated_capacity_mbps", "estimated_traffic_mbps", "churn", "risks", "splits", "dropped", "unmet", "guessed_heights", "schedule", "network", "revision", "plan_id", "previous_plan_id", "time", "positions", "gateways", "stale", "lost", "link_states", "rejected")
    MODE_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_REASON_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    ISLANDS_FIELD_NUMBER: _ClassVar[int]
    SUM_RATE_MBPS_FIELD_NUMBER: _ClassVar[int]
    ESTIMATED_CAPACITY_MBPS_FIELD_NUMBER: _ClassVar[int]
    ESTIMATED_TRAFFIC_MBPS_FIELD_NUMBER: _ClassVar[int]
    CHURN_FIELD_NUMBER: _ClassVar[int]
    RISKS_FIELD_NUMBER: _ClassVar[int]
    SPLITS_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    UNMET_FIELD_NUMBER: _ClassVar[int]
    GUESSED_HEIGHTS_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    PLAN_ID_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_PLAN_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    GATEWAYS_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    LINK_STATES_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    mode: str
    method: str
    fallback_reason: str
    nodes: _containers.RepeatedCompositeFieldContainer[NodeSlot]
    links: _containers.RepeatedCompositeFieldContainer[Link]
    islands: _containers.RepeatedCompositeFieldContainer[NodeGroup]
    sum_rate_mbps: float
    estimated_capacity_mbps: float
    estimated_traffic_mbps: float
    churn: Churn
    risks: Risks
    splits: _containers.RepeatedCompositeFieldContainer[Split]
    dropped: _containers.RepeatedCompositeFieldContainer[DroppedLink]
    unmet: _containers.RepeatedCompositeFieldContainer[UnmetConstraint]
    guessed_heights: _containers.RepeatedCompositeFieldContainer[GuessedHeight]
    schedule: Schedule
    network: str
    revision: int
    plan_id: str
    previous_plan_id: str
    time: _timestamp_pb2.Timestamp
    positions: _containers.RepeatedCompositeFieldContainer[Node]
    gateways: _containers.RepeatedScalarFieldContainer[str]
    stale: _containers.RepeatedScalarFieldContainer[str]
    lost: _containers.RepeatedScalarFieldContainer[str]
    link_states: _containers.RepeatedCompositeFieldContainer[LinkState]
    rejected: _containers.RepeatedCompositeFieldContainer[Rejection]
    def __init__(self, mode: _Optional[str] = ..., method: _Optional[str] = ..., fallback_reason: _Optional[str] = ..., nodes: _Optional[_Iterable[_Union[NodeSlot, _Mapping]]] = ..., links: _Optional[_Iterable[_Union[Link, _Mapping]]] = ..., islands: _Optional[_Iterable[_Union[NodeGroup, _Mapping]]] = ..., sum_rate_mbps: _Optional[float] = ..., estimated_capacity_mbps: _Optional[float] = ..., estimated_traffic_mbps: _Optional[float] = ..., churn: _Optional[_Union[Churn, _Mapping]] = ..., risks: _Optional[_Union[Risks, _Mapping]] = ..., splits: _Optional[_Iterable[_Union[Split, _Mapping]]] = ..., dropped: _Optional[_Iterable[_Union[DroppedLink, _Mapping]]] = ..., unmet: _Optional[_Iterable[_Union[UnmetConstraint, _Mapping]]] = ..., guessed_heights: _Optional[_Iterable[_Union[GuessedHeight, _Mapping]]] = ..., schedule: _Optional[_Union[Schedule, _Mapping]] = ..., network: _Optional[str] = ..., revision: _Optional[int] = ..., plan_id: _Optional[str] = ..., previous_plan_id: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., positions: _Optional[_Iterable[_Union[Node, _Mapping]]] = ..., gateways: _Optional[_Iterable[str]] = ..., stale: _Optional[_Iterable[str]] = ..., lost: _Optional[_Iterable[str]] = ..., link_states: _Optional[_Iterable[_Union[LinkState, _Mapping]]] = ..., rejected: _Optional[_Iterable[_Union[Rejection, _Mapping]]] = ...) -> None: ...

class ListNetworksRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class NetworkList(_message.Message):
    __slots__ = ("networks", "damaged", "next_page_token")
    NETWORKS_FIELD_NUMBER: _ClassVar[int]
    DAMAGED_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    networks: _containers.RepeatedCompositeFieldContainer[Summary]
    damaged: _containers.RepeatedScalarFieldContainer[str]
    next_page_token: str
    def __init__(self, networks: _Optional[_Iterable[_Union[Summary, _Mapping]]] = ..., damaged: _Optional[_Iterable[str]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class PutNetworkRequest(_message.Message):
    __slots__ = ("network", "radio", "options", "clock", "silence", "retry", "timing", "max_speed_mps", "horizon_s")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    RADIO_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    SILENCE_FIELD_NUMBER: _ClassVar[int]
    RETRY_FIELD_NUMBER: _ClassVar[int]
    TIMING_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_MPS_FIELD_NUMBER: _ClassVar[int]
    HORIZON_S_FIELD_NUMBER: _ClassVar[int]
    network: str
    radio: Radio
    options: Options
    clock: str
    silence: Silence
    retry: Retry
    timing: Timing
    max_speed_mps: float
    horizon_s: float
    def __init__(self, network: _Optional[str] = ..., radio: _Optional[_Union[Radio, _Mapping]] = ..., options: _Optional[_Union[Options, _Mapping]] = ..., clock: _Optional[str] = ..., silence: _Optional[_Union[Silence, _Mapping]] = ..., retry: _Optional[_Union[Retry, _Mapping]] = ..., timing: _Optional[_Union[Timing, _Mapping]] = ..., max_speed_mps: _Optional[float] = ..., horizon_s: _Optional[float] = ...) -> None: ...

class Network(_message.Message):
    __slots__ = ("radio", "options", "clock", "silence", "retry", "timing", "max_speed_mps", "horizon_s", "id", "constraints", "summary")
    RADIO_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    SILENCE_FIELD_NUMBER: _ClassVar[int]
    RETRY_FIELD_NUMBER: _ClassVar[int]
    TIMING_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_MPS_FIELD_NUMBER: _ClassVar[int]
    HORIZON_S_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    radio: Radio
    options: Options
    clock: str
    silence: Silence
    retry: Retry
    timing: Timing
    max_speed_mps: float
    horizon_s: float
    id: str
    constraints: Constraints
    summary: Summary
    def __init__(self, radio: _Optional[_Union[Radio, _Mapping]] = ..., options: _Optional[_Union[Options, _Mapping]] = ..., clock: _Optional[str] = ..., silence: _Optional[_Union[Silence, _Mapping]] = ..., retry: _Optional[_Union[Retry, _Mapping]] = ..., timing: _Optional[_Union[Timing, _Mapping]] = ..., max_speed_mps: _Optional[float] = ..., horizon_s: _Optional[float] = ..., id: _Optional[str] = ..., constraints: _Optional[_Union[Constraints, _Mapping]] = ..., summary: _Optional[_Union[Summary, _Mapping]] = ...) -> None: ...

class NetworkRequest(_message.Message):
    __slots__ = ("network",)
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    network: str
    def __init__(self, network: _Optional[str] = ...) -> None: ...

class Deleted(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReportRequest(_message.Message):
    __slots__ = ("network", "nodes", "links")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    network: str
    nodes: _containers.RepeatedCompositeFieldContainer[NodeReport]
    links: _containers.RepeatedCompositeFieldContainer[LinkReport]
    def __init__(self, network: _Optional[str] = ..., nodes: _Optional[_Iterable[_Union[NodeReport, _Mapping]]] = ..., links: _Optional[_Iterable[_Union[LinkReport, _Mapping]]] = ...) -> None: ...

class NodeRequest(_message.Message):
    __slots__ = ("network", "node")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    network: str
    node: str
    def __init__(self, network: _Optional[str] = ..., node: _Optional[str] = ...) -> None: ...

class GetPlanRequest(_message.Message):
    __slots__ = ("network", "revision")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    network: str
    revision: int
    def __init__(self, network: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class NodePlan(_message.Message):
    __slots__ = ("network", "revision", "plan_id", "time", "node", "status", "slot", "links", "schedule")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    PLAN_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    SLOT_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    network: str
    revision: int
    plan_id: str
    time: _timestamp_pb2.Timestamp
    node: str
    status: str
    slot: int
    links: _containers.RepeatedCompositeFieldContainer[Link]
    schedule: Schedule
    def __init__(self, network: _Optional[str] = ..., revision: _Optional[int] = ..., plan_id: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., node: _Optional[str] = ..., status: _Optional[str] = ..., slot: _Optional[int] = ..., links: _Optional[_Iterable[_Union[Link, _Mapping]]] = ..., schedule: _Optional[_Union[Schedule, _Mapping]] = ...) -> None: ...

class WatchRequest(_message.Message):
    __slots__ = ("network", "node", "after_revision", "after_plan_id")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    AFTER_REVISION_FIELD_NUMBER: _ClassVar[int]
    AFTER_PLAN_ID_FIELD_NUMBER: _ClassVar[int]
    network: str
    node: str
    after_revision: int
    after_plan_id: str
    def __init__(self, network: _Optional[str] = ..., node: _Optional[str] = ..., after_revision: _Optional[int] = ..., after_plan_id: _Optional[str] = ...) -> None: ...

class WatchEvent(_message.Message):
    __slots__ = ("snapshot", "plan", "node_plan")
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    NODE_PLAN_FIELD_NUMBER: _ClassVar[int]
    snapshot: bool
    plan: NetworkPlan
    node_plan: NodePlan
    def __init__(self, snapshot: _Optional[bool] = ..., plan: _Optional[_Union[NetworkPlan, _Mapping]] = ..., node_plan: _Optional[_Union[NodePlan, _Mapping]] = ...) -> None: ...

class PutConstraintsRequest(_message.Message):
    __slots__ = ("network", "pinned", "banned", "locked_slots", "disabled_antennas", "disabled_channels", "drained", "gateways", "traffic", "frozen")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    BANNED_FIELD_NUMBER: _ClassVar[int]
    LOCKED_SLOTS_FIELD_NUMBER: _ClassVar[int]
    DISABLED_ANTENNAS_FIELD_NUMBER: _ClassVar[int]
    DISABLED_CHANNELS_FIELD_NUMBER: _ClassVar[int]
    DRAINED_FIELD_NUMBER: _ClassVar[int]
    GATEWAYS_FIELD_NUMBER: _ClassVar[int]
    TRAFFIC_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    network: str
    pinned: _containers.RepeatedCompositeFieldContainer[Pair]
    banned: _containers.RepeatedCompositeFieldContainer[Ban]
    locked_slots: _containers.RepeatedCompositeFieldContainer[NodeSlot]
    disabled_antennas: _containers.RepeatedCompositeFieldContainer[NodeAntenna]
    disabled_channels: _containers.RepeatedScalarFieldContainer[int]
    drained: _containers.RepeatedScalarFieldContainer[str]
    gateways: _containers.RepeatedScalarFieldContainer[str]
    traffic: str
    frozen: bool
    def __init__(self, network: _Optional[str] = ..., pinned: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., banned: _Optional[_Iterable[_Union[Ban, _Mapping]]] = ..., locked_slots: _Optional[_Iterable[_Union[NodeSlot, _Mapping]]] = ..., disabled_antennas: _Optional[_Iterable[_Union[NodeAntenna, _Mapping]]] = ..., disabled_channels: _Optional[_Iterable[int]] = ..., drained: _Optional[_Iterable[str]] = ..., gateways: _Optional[_Iterable[str]] = ..., traffic: _Optional[str] = ..., frozen: _Optional[bool] = ...) -> None: ...

class EditConstraintsRequest(_message.Message):
    __slots__ = ("network", "remove", "add", "traffic", "frozen")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    ADD_FIELD_NUMBER: _ClassVar[int]
    TRAFFIC_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    network: str
    remove: ConstraintEntries
    add: ConstraintEntries
    traffic: str
    frozen: bool
    def __init__(self, network: _Optional[str] = ..., remove: _Optional[_Union[ConstraintEntries, _Mapping]] = ..., add: _Optional[_Union[ConstraintEntries, _Mapping]] = ..., traffic: _Optional[str] = ..., frozen: _Optional[bool] = ...) -> None: ...

class AdoptRequest(_message.Message):
    __slots__ = ("network", "positions", "nodes", "links")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    network: str
    positions: _containers.RepeatedCompositeFieldContainer[NodeReport]
    nodes: _containers.RepeatedCompositeFieldContainer[NodeSlot]
    links: _containers.RepeatedCompositeFieldContainer[RunningLink]
    def __init__(self, network: _Optional[str] = ..., positions: _Optional[_Iterable[_Union[NodeReport, _Mapping]]] = ..., nodes: _Optional[_Iterable[_Union[NodeSlot, _Mapping]]] = ..., links: _Optional[_Iterable[_Union[RunningLink, _Mapping]]] = ...) -> None: ...

class WhatIfRequest(_message.Message):
    __slots__ = ("network", "radio", "options", "constraints", "nodes", "without", "failed", "full")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    RADIO_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    FULL_FIELD_NUMBER: _ClassVar[int]
    network: str
    radio: Radio
    options: Options
    constraints: Constraints
    nodes: _containers.RepeatedCompositeFieldContainer[NodeReport]
    without: _containers.RepeatedScalarFieldContainer[str]
    failed: _containers.RepeatedCompositeFieldContainer[Pair]
    full: bool
    def __init__(self, network: _Optional[str] = ..., radio: _Optional[_Union[Radio, _Mapping]] = ..., options: _Optional[_Union[Options, _Mapping]] = ..., constraints: _Optional[_Union[Constraints, _Mapping]] = ..., nodes: _Optional[_Iterable[_Union[NodeReport, _Mapping]]] = ..., without: _Optional[_Iterable[str]] = ..., failed: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., full: _Optional[bool] = ...) -> None: ...

class ExportRequest(_message.Message):
    __slots__ = ("network", "format")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    network: str
    format: str
    def __init__(self, network: _Optional[str] = ..., format: _Optional[str] = ...) -> None: ...

class Export(_message.Message):
    __slots__ = ("media_type", "text")
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    media_type: str
    text: str
    def __init__(self, media_type: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Radio(_message.Message):
    __slots__ = ("max_range_m", "snr_at_max_range_db", "max_snr_db", "min_sinr_db", "beamwidth_deg", "sidelobe_attenuation_db", "bandwidth_mhz", "power_trim_db", "fade_margin_db", "channels")
    MAX_RANGE_M_FIELD_NUMBER: _ClassVar[int]
    SNR_AT_MAX_RANGE_DB_FIELD_NUMBER: _ClassVar[int]
    MAX_SNR_DB_FIELD_NUMBER: _ClassVar[int]
    MIN_SINR_DB_FIELD_NUMBER: _ClassVar[int]
    BEAMWIDTH_DEG_FIELD_NUMBER: _ClassVar[int]
    SIDELOBE_ATTENUATION_DB_FIELD_NUMBER: _ClassVar[int]
    BANDWIDTH_MHZ_FIELD_NUMBER: _ClassVar[int]
    POWER_TRIM_DB_FIELD_NUMBER: _ClassVar[int]
    FADE_MARGIN_DB_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    max_range_m: float
    snr_at_max_range_db: float
    max_snr_db: float
    min_sinr_db: float
    beamwidth_deg: float
    sidelobe_attenuation_db: float
    bandwidth_mhz: float
    power_trim_db: float
    fade_margin_db: float
    channels: int
    def __init__(self, max_range_m: _Optional[float] = ..., snr_at_max_range_db: _Optional[float] = ..., max_snr_db: _Optional[float] = ..., min_sinr_db: _Optional[float] = ..., beamwidth_deg: _Optional[float] = ..., sidelobe_attenuation_db: _Optional[float] = ..., bandwidth_mhz: _Optional[float] = ..., power_trim_db: _Optional[float] = ..., fade_margin_db: _Optional[float] = ..., channels: _Optional[int] = ...) -> None: ...

class Options(_message.Message):
    __slots__ = ("method", "effort", "time_budget_ms", "seed", "stability")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    EFFORT_FIELD_NUMBER: _ClassVar[int]
    TIME_BUDGET_MS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    STABILITY_FIELD_NUMBER: _ClassVar[int]
    method: str
    effort: str
    time_budget_ms: float
    seed: int
    stability: float
    def __init__(self, method: _Optional[str] = ..., effort: _Optional[str] = ..., time_budget_ms: _Optional[float] = ..., seed: _Optional[int] = ..., stability: _Optional[float] = ...) -> None: ...

class NodeReport(_message.Message):
    __slots__ = ("id", "x_m", "y_m", "z_m", "lat_deg", "lon_deg", "alt_m", "heading_deg", "pitch_deg", "roll_deg", "velocity", "antennas", "accuracy_m", "heading_accuracy_deg", "fixed", "time")
    ID_FIELD_NUMBER: _ClassVar[int]
    X_M_FIELD_NUMBER: _ClassVar[int]
    Y_M_FIELD_NUMBER: _ClassVar[int]
    Z_M_FIELD_NUMBER: _ClassVar[int]
    LAT_DEG_FIELD_NUMBER: _ClassVar[int]
    LON_DEG_FIELD_NUMBER: _ClassVar[int]
    ALT_M_FIELD_NUMBER: _ClassVar[int]
    HEADING_DEG_FIELD_NUMBER: _ClassVar[int]
    PITCH_DEG_FIELD_NUMBER: _ClassVar[int]
    ROLL_DEG_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    ANTENNAS_FIELD_NUMBER: _ClassVar[int]
    ACCURACY_M_FIELD_NUMBER: _ClassVar[int]
    HEADING_ACCURACY_DEG_FIELD_NUMBER: _ClassVar[int]
    FIXED_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    id: str
    x_m: float
    y_m: float
    z_m: float
    lat_deg: float
    lon_deg: float
    alt_m: float
    heading_deg: float
    pitch_deg: float
    roll_deg: float
    velocity: Velocity
    antennas: _containers.RepeatedCompositeFieldContainer[Antenna]
    accuracy_m: float
    heading_accuracy_deg: float
    fixed: bool
    time: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., x_m: _Optional[float] = ..., y_m: _Optional[float] = ..., z_m: _Optional[float] = ..., lat_deg: _Optional[float] = ..., lon_deg: _Optional[float] = ..., alt_m: _Optional[float] = ..., heading_deg: _Optional[float] = ..., pitch_deg: _Optional[float] = ..., roll_deg: _Optional[float] = ..., velocity: _Optional[_Union[Velocity, _Mapping]] = ..., antennas: _Optional[_Iterable[_Union[Antenna, _Mapping]]] = ..., accuracy_m: _Optional[float] = ..., heading_accuracy_deg: _Optional[float] = ..., fixed: _Optional[bool] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class PreviousPlan(_message.Message):
    __slots__ = ("nodes", "plan", "radio", "constraints")
    NODES_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    RADIO_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
    nodes: _containers.RepeatedCompositeFieldContainer[NodeReport]
    plan: NetworkPlan
    radio: Radio
    constraints: Constraints
    def __init__(self, nodes: _Optional[_Iterable[_Union[NodeReport, _Mapping]]] = ..., plan: _Optional[_Union[NetworkPlan, _Mapping]] = ..., radio: _Optional[_Union[Radio, _Mapping]] = ..., constraints: _Optional[_Union[Constraints, _Mapping]] = ...) -> None: ...

class Constraints(_message.Message):
    __slots__ = ("pinned", "banned", "locked_slots", "disabled_antennas", "disabled_channels", "drained", "gateways", "traffic", "frozen")
    PINNED_FIELD_NUMBER: _ClassVar[int]
    BANNED_FIELD_NUMBER: _ClassVar[int]
    LOCKED_SLOTS_FIELD_NUMBER: _ClassVar[int]
    DISABLED_ANTENNAS_FIELD_NUMBER: _ClassVar[int]
    DISABLED_CHANNELS_FIELD_NUMBER: _ClassVar[int]
    DRAINED_FIELD_NUMBER: _ClassVar[int]
    GATEWAYS_FIELD_NUMBER: _ClassVar[int]
    TRAFFIC_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    pinned: _containers.RepeatedCompositeFieldContainer[Pair]
    banned: _containers.RepeatedCompositeFieldContainer[Ban]
    locked_slots: _containers.RepeatedCompositeFieldContainer[NodeSlot]
    disabled_antennas: _containers.RepeatedCompositeFieldContainer[NodeAntenna]
    disabled_channels: _containers.RepeatedScalarFieldContainer[int]
    drained: _containers.RepeatedScalarFieldContainer[str]
    gateways: _containers.RepeatedScalarFieldContainer[str]
    traffic: str
    frozen: bool
    def __init__(self, pinned: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., banned: _Optional[_Iterable[_Union[Ban, _Mapping]]] = ..., locked_slots: _Optional[_Iterable[_Union[NodeSlot, _Mapping]]] = ..., disabled_antennas: _Optional[_Iterable[_Union[NodeAntenna, _Mapping]]] = ..., disabled_channels: _Optional[_Iterable[int]] = ..., drained: _Optional[_Iterable[str]] = ..., gateways: _Optional[_Iterable[str]] = ..., traffic: _Optional[str] = ..., frozen: _Optional[bool] = ...) -> None: ...

class Timing(_message.Message):
    __slots__ = ("lead_s", "stage_s", "valid_s")
    LEAD_S_FIELD_NUMBER: _ClassVar[int]
    STAGE_S_FIELD_NUMBER: _ClassVar[int]
    VALID_S_FIELD_NUMBER: _ClassVar[int]
    lead_s: float
    stage_s: float
    valid_s: float
    def __init__(self, lead_s: _Optional[float] = ..., stage_s: _Optional[float] = ..., valid_s: _Optional[float] = ...) -> None: ...

class NodeSlot(_message.Message):
    __slots__ = ("id", "slot")
    ID_FIELD_NUMBER: _ClassVar[int]
    SLOT_FIELD_NUMBER: _ClassVar[int]
    id: str
    slot: int
    def __init__(self, id: _Optional[str] = ..., slot: _Optional[int] = ...) -> None: ...

class Link(_message.Message):
    __slots__ = ("a", "b", "distance_m", "channel", "handover_streak")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    HANDOVER_STREAK_FIELD_NUMBER: _ClassVar[int]
    a: LinkEnd
    b: LinkEnd
    distance_m: float
    channel: int
    handover_streak: int
    def __init__(self, a: _Optional[_Union[LinkEnd, _Mapping]] = ..., b: _Optional[_Union[LinkEnd, _Mapping]] = ..., distance_m: _Optional[float] = ..., channel: _Optional[int] = ..., handover_streak: _Optional[int] = ...) -> None: ...

class Churn(_message.Message):
    __slots__ = ("links_added", "links_removed", "handovers", "slot_flips", "retunes")
    LINKS_ADDED_FIELD_NUMBER: _ClassVar[int]
    LINKS_REMOVED_FIELD_NUMBER: _ClassVar[int]
    HANDOVERS_FIELD_NUMBER: _ClassVar[int]
    SLOT_FLIPS_FIELD_NUMBER: _ClassVar[int]
    RETUNES_FIELD_NUMBER: _ClassVar[int]
    links_added: int
    links_removed: int
    handovers: int
    slot_flips: int
    retunes: int
    def __init__(self, links_added: _Optional[int] = ..., links_removed: _Optional[int] = ..., handovers: _Optional[int] = ..., slot_flips: _Optional[int] = ..., retunes: _Optional[int] = ...) -> None: ...

class Risks(_message.Message):
    __slots__ = ("bridges", "cut_nodes", "weak_links", "thin_margins", "shared_antennas")
    BRIDGES_FIELD_NUMBER: _ClassVar[int]
    CUT_NODES_FIELD_NUMBER: _ClassVar[int]
    WEAK_LINKS_FIELD_NUMBER: _ClassVar[int]
    THIN_MARGINS_FIELD_NUMBER: _ClassVar[int]
    SHARED_ANTENNAS_FIELD_NUMBER: _ClassVar[int]
    bridges: _containers.RepeatedCompositeFieldContainer[Pair]
    cut_nodes: _containers.RepeatedScalarFieldContainer[str]
    weak_links: _containers.RepeatedCompositeFieldContainer[Pair]
    thin_margins: _containers.RepeatedCompositeFieldContainer[Pair]
    shared_antennas: _containers.RepeatedCompositeFieldContainer[NodeAntenna]
    def __init__(self, bridges: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., cut_nodes: _Optional[_Iterable[str]] = ..., weak_links: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., thin_margins: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., shared_antennas: _Optional[_Iterable[_Union[NodeAntenna, _Mapping]]] = ...) -> None: ...

class Split(_message.Message):
    __slots__ = ("parts", "causes")
    PARTS_FIELD_NUMBER: _ClassVar[int]
    CAUSES_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedCompositeFieldContainer[NodeGroup]
    causes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, parts: _Optional[_Iterable[_Union[NodeGroup, _Mapping]]] = ..., causes: _Optional[_Iterable[str]] = ...) -> None: ...

class DroppedLink(_message.Message):
    __slots__ = ("a", "b", "asked_by", "reason")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    ASKED_BY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    a: str
    b: str
    asked_by: str
    reason: str
    def __init__(self, a: _Optional[str] = ..., b: _Optional[str] = ..., asked_by: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class UnmetConstraint(_message.Message):
    __slots__ = ("constraint", "nodes", "reason")
    CONSTRAINT_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    constraint: str
    nodes: _containers.RepeatedScalarFieldContainer[str]
    reason: str
    def __init__(self, constraint: _Optional[str] = ..., nodes: _Optional[_Iterable[str]] = ..., reason: _Optional[str] = ...) -> None: ...

class GuessedHeight(_message.Message):
    __slots__ = ("id", "height_m")
    ID_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_M_FIELD_NUMBER: _ClassVar[int]
    id: str
    height_m: float
    def __init__(self, id: _Optional[str] = ..., height_m: _Optional[float] = ...) -> None: ...

class Schedule(_message.Message):
    __slots__ = ("roots", "stages")
    ROOTS_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    roots: _containers.RepeatedScalarFieldContainer[str]
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    def __init__(self, roots: _Optional[_Iterable[str]] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ...) -> None: ...

class Node(_message.Message):
    __slots__ = ("id", "x_m", "y_m", "z_m", "lat_deg", "lon_deg", "alt_m", "heading_deg", "pitch_deg", "roll_deg", "velocity", "antennas", "accuracy_m", "heading_accuracy_deg", "fixed")
    ID_FIELD_NUMBER: _ClassVar[int]
    X_M_FIELD_NUMBER: _ClassVar[int]
    Y_M_FIELD_NUMBER: _ClassVar[int]
    Z_M_FIELD_NUMBER: _ClassVar[int]
    LAT_DEG_FIELD_NUMBER: _ClassVar[int]
    LON_DEG_FIELD_NUMBER: _ClassVar[int]
    ALT_M_FIELD_NUMBER: _ClassVar[int]
    HEADING_DEG_FIELD_NUMBER: _ClassVar[int]
    PITCH_DEG_FIELD_NUMBER: _ClassVar[int]
    ROLL_DEG_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    ANTENNAS_FIELD_NUMBER: _ClassVar[int]
    ACCURACY_M_FIELD_NUMBER: _ClassVar[int]
    HEADING_ACCURACY_DEG_FIELD_NUMBER: _ClassVar[int]
    FIXED_FIELD_NUMBER: _ClassVar[int]
    id: str
    x_m: float
    y_m: float
    z_m: float
    lat_deg: float
    lon_deg: float
    alt_m: float
    heading_deg: float
    pitch_deg: float
    roll_deg: float
    velocity: Velocity
    antennas: _containers.RepeatedCompositeFieldContainer[Antenna]
    accuracy_m: float
    heading_accuracy_deg: float
    fixed: bool
    def __init__(self, id: _Optional[str] = ..., x_m: _Optional[float] = ..., y_m: _Optional[float] = ..., z_m: _Optional[float] = ..., lat_deg: _Optional[float] = ..., lon_deg: _Optional[float] = ..., alt_m: _Optional[float] = ..., heading_deg: _Optional[float] = ..., pitch_deg: _Optional[float] = ..., roll_deg: _Optional[float] = ..., velocity: _Optional[_Union[Velocity, _Mapping]] = ..., antennas: _Optional[_Iterable[_Union[Antenna, _Mapping]]] = ..., accuracy_m: _Optional[float] = ..., heading_accuracy_deg: _Optional[float] = ..., fixed: _Optional[bool] = ...) -> None: ...

class LinkState(_message.Message):
    __slots__ = ("a", "b", "planned", "up", "failures", "retry_at")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    PLANNED_FIELD_NUMBER: _ClassVar[int]
    UP_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    RETRY_AT_FIELD_NUMBER: _ClassVar[int]
    a: str
    b: str
    planned: bool
    up: bool
    failures: int
    retry_at: _timestamp_pb2.Timestamp
    def __init__(self, a: _Optional[str] = ..., b: _Optional[str] = ..., planned: _Optional[bool] = ..., up: _Optional[bool] = ..., failures: _Optional[int] = ..., retry_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Rejection(_message.Message):
    __slots__ = ("id", "peer", "reason")
    ID_FIELD_NUMBER: _ClassVar[int]
    PEER_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    id: str
    peer: str
    reason: str
    def __init__(self, id: _Optional[str] = ..., peer: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class Summary(_message.Message):
    __slots__ = ("id", "revision", "nodes", "stale_nodes", "lost_nodes", "links", "links_up", "links_failed", "weak_links", "bridges", "thin_margins", "islands", "parts", "gateways", "lost_gateways", "nodes_without_gateway", "capacity_mbps", "sum_rate_mbps", "churn", "expects_reports", "planned_at", "reported_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    STALE_NODES_FIELD_NUMBER: _ClassVar[int]
    LOST_NODES_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    LINKS_UP_FIELD_NUMBER: _ClassVar[int]
    LINKS_FAILED_FIELD_NUMBER: _ClassVar[int]
    WEAK_LINKS_FIELD_NUMBER: _ClassVar[int]
    BRIDGES_FIELD_NUMBER: _ClassVar[int]
    THIN_MARGINS_FIELD_NUMBER: _ClassVar[int]
    ISLANDS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    GATEWAYS_FIELD_NUMBER: _ClassVar[int]
    LOST_GATEWAYS_FIELD_NUMBER: _ClassVar[int]
    NODES_WITHOUT_GATEWAY_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_MBPS_FIELD_NUMBER: _ClassVar[int]
    SUM_RATE_MBPS_FIELD_NUMBER: _ClassVar[int]
    CHURN_FIELD_NUMBER: _ClassVar[int]
    EXPECTS_REPORTS_FIELD_NUMBER: _ClassVar[int]
    PLANNED_AT_FIELD_NUMBER: _ClassVar[int]
    REPORTED_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    revision: int
    nodes: int
    stale_nodes: int
    lost_nodes: int
    links: int
    links_up: int
    links_failed: int
    weak_links: int
    bridges: int
    thin_margins: int
    islands: int
    parts: int
    gateways: int
    lost_gateways: int
    nodes_without_gateway: int
    capacity_mbps: float
    sum_rate_mbps: float
    churn: Churn
    expects_reports: bool
    planned_at: _timestamp_pb2.Timestamp
    reported_at: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ..., nodes: _Optional[int] = ..., stale_nodes: _Optional[int] = ..., lost_nodes: _Optional[int] = ..., links: _Optional[int] = ..., links_up: _Optional[int] = ..., links_failed: _Optional[int] = ..., weak_links: _Optional[int] = ..., bridges: _Optional[int] = ..., thin_margins: _Optional[int] = ..., islands: _Optional[int] = ..., parts: _Optional[int] = ..., gateways: _Optional[int] = ..., lost_gateways: _Optional[int] = ..., nodes_without_gateway: _Optional[int] = ..., capacity_mbps: _Optional[float] = ..., sum_rate_mbps: _Optional[float] = ..., churn: _Optional[_Union[Churn, _Mapping]] = ..., expects_reports: _Optional[bool] = ..., planned_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reported_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Silence(_message.Message):
    __slots__ = ("enabled", "stale_after_s", "lost_after_s")
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    STALE_AFTER_S_FIELD_NUMBER: _ClassVar[int]
    LOST_AFTER_S_FIELD_NUMBER: _ClassVar[int]
    enabled: bool
    stale_after_s: float
    lost_after_s: float
    def __init__(self, enabled: _Optional[bool] = ..., stale_after_s: _Optional[float] = ..., lost_after_s: _Optional[float] = ...) -> None: ...

class Retry(_message.Message):
    __slots__ = ("first_after_s", "longest_s")
    FIRST_AFTER_S_FIELD_NUMBER: _ClassVar[int]
    LONGEST_S_FIELD_NUMBER: _ClassVar[int]
    first_after_s: float
    longest_s: float
    def __init__(self, first_after_s: _Optional[float] = ..., longest_s: _Optional[float] = ...) -> None: ...

class LinkReport(_message.Message):
    __slots__ = ("a", "b", "up", "time")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    UP_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    a: str
    b: str
    up: bool
    time: _timestamp_pb2.Timestamp
    def __init__(self, a: _Optional[str] = ..., b: _Optional[str] = ..., up: _Optional[bool] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Pair(_message.Message):
    __slots__ = ("a", "b")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    a: str
    b: str
    def __init__(self, a: _Optional[str] = ..., b: _Optional[str] = ...) -> None: ...

class Ban(_message.Message):
    __slots__ = ("a", "b", "expires")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    a: str
    b: str
    expires: _timestamp_pb2.Timestamp
    def __init__(self, a: _Optional[str] = ..., b: _Optional[str] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class NodeAntenna(_message.Message):
    __slots__ = ("node", "antenna")
    NODE_FIELD_NUMBER: _ClassVar[int]
    ANTENNA_FIELD_NUMBER: _ClassVar[int]
    node: str
    antenna: int
    def __init__(self, node: _Optional[str] = ..., antenna: _Optional[int] = ...) -> None: ...

class ConstraintEntries(_message.Message):
    __slots__ = ("pinned", "banned", "locked_slots", "disabled_antennas", "disabled_channels", "drained", "gateways")
    PINNED_FIELD_NUMBER: _ClassVar[int]
    BANNED_FIELD_NUMBER: _ClassVar[int]
    LOCKED_SLOTS_FIELD_NUMBER: _ClassVar[int]
    DISABLED_ANTENNAS_FIELD_NUMBER: _ClassVar[int]
    DISABLED_CHANNELS_FIELD_NUMBER: _ClassVar[int]
    DRAINED_FIELD_NUMBER: _ClassVar[int]
    GATEWAYS_FIELD_NUMBER: _ClassVar[int]
    pinned: _containers.RepeatedCompositeFieldContainer[Pair]
    banned: _containers.RepeatedCompositeFieldContainer[Ban]
    locked_slots: _containers.RepeatedCompositeFieldContainer[NodeSlot]
    disabled_antennas: _containers.RepeatedCompositeFieldContainer[NodeAntenna]
    disabled_channels: _containers.RepeatedScalarFieldContainer[int]
    drained: _containers.RepeatedScalarFieldContainer[str]
    gateways: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, pinned: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., banned: _Optional[_Iterable[_Union[Ban, _Mapping]]] = ..., locked_slots: _Optional[_Iterable[_Union[NodeSlot, _Mapping]]] = ..., disabled_antennas: _Optional[_Iterable[_Union[NodeAntenna, _Mapping]]] = ..., disabled_channels: _Optional[_Iterable[int]] = ..., drained: _Optional[_Iterable[str]] = ..., gateways: _Optional[_Iterable[str]] = ...) -> None: ...

class RunningLink(_message.Message):
    __slots__ = ("a", "b", "a_antenna", "b_antenna", "channel", "a_power_backoff_db", "b_power_backoff_db")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    A_ANTENNA_FIELD_NUMBER: _ClassVar[int]
    B_ANTENNA_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    A_POWER_BACKOFF_DB_FIELD_NUMBER: _ClassVar[int]
    B_POWER_BACKOFF_DB_FIELD_NUMBER: _ClassVar[int]
    a: str
    b: str
    a_antenna: int
    b_antenna: int
    channel: int
    a_power_backoff_db: float
    b_power_backoff_db: float
    def __init__(self, a: _Optional[str] = ..., b: _Optional[str] = ..., a_antenna: _Optional[int] = ..., b_antenna: _Optional[int] = ..., channel: _Optional[int] = ..., a_power_backoff_db: _Optional[float] = ..., b_power_backoff_db: _Optional[float] = ...) -> None: ...

class Velocity(_message.Message):
    __slots__ = ("east_mps", "north_mps", "up_mps")
    EAST_MPS_FIELD_NUMBER: _ClassVar[int]
    NORTH_MPS_FIELD_NUMBER: _ClassVar[int]
    UP_MPS_FIELD_NUMBER: _ClassVar[int]
    east_mps: float
    north_mps: float
    up_mps: float
    def __init__(self, east_mps: _Optional[float] = ..., north_mps: _Optional[float] = ..., up_mps: _Optional[float] = ...) -> None: ...

class Antenna(_message.Message):
    __slots__ = ("mount_deg", "scan_limit_deg")
    MOUNT_DEG_FIELD_NUMBER: _ClassVar[int]
    SCAN_LIMIT_DEG_FIELD_NUMBER: _ClassVar[int]
    mount_deg: float
    scan_limit_deg: float
    def __init__(self, mount_deg: _Optional[float] = ..., scan_limit_deg: _Optional[float] = ...) -> None: ...

class LinkEnd(_message.Message):
    __slots__ = ("node", "antenna", "azimuth_deg", "elevation_deg", "body_azimuth_deg", "body_elevation_deg", "off_boresight_deg", "power_backoff_db", "tx_sinr_db", "tx_rate_mbps")
    NODE_FIELD_NUMBER: _ClassVar[int]
    ANTENNA_FIELD_NUMBER: _ClassVar[int]
    AZIMUTH_DEG_FIELD_NUMBER: _ClassVar[int]
    ELEVATION_DEG_FIELD_NUMBER: _ClassVar[int]
    BODY_AZIMUTH_DEG_FIELD_NUMBER: _ClassVar[int]
    BODY_ELEVATION_DEG_FIELD_NUMBER: _ClassVar[int]
    OFF_BORESIGHT_DEG_FIELD_NUMBER: _ClassVar[int]
    POWER_BACKOFF_DB_FIELD_NUMBER: _ClassVar[int]
    TX_SINR_DB_FIELD_NUMBER: _ClassVar[int]
    TX_RATE_MBPS_FIELD_NUMBER: _ClassVar[int]
    node: str
    antenna: int
    azimuth_deg: float
    elevation_deg: float
    body_azimuth_deg: float
    body_elevation_deg: float
    off_boresight_deg: float
    power_backoff_db: float
    tx_sinr_db: float
    tx_rate_mbps: float
    def __init__(self, node: _Optional[str] = ..., antenna: _Optional[int] = ..., azimuth_deg: _Optional[float] = ..., elevation_deg: _Optional[float] = ..., body_azimuth_deg: _Optional[float] = ..., body_elevation_deg: _Optional[float] = ..., off_boresight_deg: _Optional[float] = ..., power_backoff_db: _Optional[float] = ..., tx_sinr_db: _Optional[float] = ..., tx_rate_mbps: _Optional[float] = ...) -> None: ...

class Stage(_message.Message):
    __slots__ = ("index", "takes_effect", "expires", "beams", "slots", "cut_off")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    TAKES_EFFECT_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    BEAMS_FIELD_NUMBER: _ClassVar[int]
    SLOTS_FIELD_NUMBER: _ClassVar[int]
    CUT_OFF_FIELD_NUMBER: _ClassVar[int]
    index: int
    takes_effect: _timestamp_pb2.Timestamp
    expires: _timestamp_pb2.Timestamp
    beams: _containers.RepeatedCompositeFieldContainer[BeamCommand]
    slots: _containers.RepeatedCompositeFieldContainer[NodeSlot]
    cut_off: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, index: _Optional[int] = ..., takes_effect: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., beams: _Optional[_Iterable[_Union[BeamCommand, _Mapping]]] = ..., slots: _Optional[_Iterable[_Union[NodeSlot, _Mapping]]] = ..., cut_off: _Optional[_Iterable[str]] = ...) -> None: ...

class BeamCommand(_message.Message):
    __slots__ = ("node", "antenna", "action", "peer", "from_antenna", "channel", "from_channel", "azimuth_deg", "elevation_deg", "body_azimuth_deg", "body_elevation_deg", "off_boresight_deg", "power_backoff_db")
    NODE_FIELD_NUMBER: _ClassVar[int]
    ANTENNA_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    PEER_FIELD_NUMBER: _ClassVar[int]
    FROM_ANTENNA_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    FROM_CHANNEL_FIELD_NUMBER: _ClassVar[int]
    AZIMUTH_DEG_FIELD_NUMBER: _ClassVar[int]
    ELEVATION_DEG_FIELD_NUMBER: _ClassVar[int]
    BODY_AZIMUTH_DEG_FIELD_NUMBER: _ClassVar[int]
    BODY_ELEVATION_DEG_FIELD_NUMBER: _ClassVar[int]
    OFF_BORESIGHT_DEG_FIELD_NUMBER: _ClassVar[int]
    POWER_BACKOFF_DB_FIELD_NUMBER: _ClassVar[int]
    node: str
    antenna: int
    action: str
    peer: str
    from_antenna: int
    channel: int
    from_channel: int
    azimuth_deg: float
    elevation_deg: float
    body_azimuth_deg: float
    body_elevation_deg: float
    off_boresight_deg: float
    power_backoff_db: float
    def __init__(self, node: _Optional[str] = ..., antenna: _Optional[int] = ..., action: _Optional[str] = ..., peer: _Optional[str] = ..., from_antenna: _Optional[int] = ..., channel: _Optional[int] = ..., from_channel: _Optional[int] = ..., azimuth_deg: _Optional[float] = ..., elevation_deg: _Optional[float] = ..., body_azimuth_deg: _Optional[float] = ..., body_elevation_deg: _Optional[float] = ..., off_boresight_deg: _Optional[float] = ..., power_backoff_db: _Optional[float] = ...) -> None: ...
