"""Changes to one network become one plan and one write. This blocks, and runs on a worker."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from meshsteer.control.config import NetworkSettings
from meshsteer.control.documents import as_json
from meshsteer.control.drafting import Drafter, owes_plan
from meshsteer.control.links import link_keys
from meshsteer.control.reports import Rejection, as_time
from meshsteer.control.silence import excuse
from meshsteer.control.state import Draft, NetworkState
from meshsteer.control.timers import next_due_s, run_timers
from meshsteer.control.views import summarize, with_report_time
from meshsteer.errors import ServiceError
from meshsteer.runtime.hearing import Hearing
from meshsteer.runtime.records import Version
from meshsteer.store.store import Write

Verdict = list[Rejection] | ServiceError

# A shorter wait is not worth a write of its own, only to record that it was not silence.
BRIEF_WAIT_S = 0.1


@dataclass(eq=False)
class Stream:
    """Changes that apply in order, and only up to the first that is refused."""

    refused: bool = False


@dataclass(frozen=True)
class Change:
    apply: Callable[[Draft], list[Rejection] | None]
    merges: bool = False
    """It may share a plan with its neighbours in the queue. An operator's change gets a plan of its own."""
    nodes: frozenset[str] = frozenset()
    """Those that it reports."""
    settings: NetworkSettings | None = None
    """Creates the network if there is none."""
    is_report: bool = False
    received_s: float = field(default_factory=lambda: time.time())
    stream: Stream | None = None


@dataclass(frozen=True)
class Transaction:
    network: str
    changes: Sequence[Change]
    stored: Version | None
    before: NetworkState
    writer: str
    max_nodes: int
    hearing: Hearing
    heard_until_s: float
    """Every report received before this is in this transaction, or was in an earlier one."""

    def run(self, drafter: Drafter) -> tuple[list[Verdict], Version, Write | None]:
        """Each change's verdict, the version that results, and the write that would store it, if one is needed."""
        draft, verdicts = self._apply()
        stored, wall_s = self.stored, time.time()
        self._excuse(draft.state, self.heard_until_s)
        run_timers(draft.state, link_keys(draft.plan), wall_s, wall_s - self.heard_until_s)
        if stored is None or owes_plan(draft, self.before, wall_s):
            plan = drafter.revise(self.network, draft, self.before)
            summary = summarize(draft, plan, stored.summary if stored else None, as_time(wall_s))
        elif self._can_stand(stored, draft.state):
            return verdicts, stored, None
        else:
            plan, summary = stored.plan, stored.summary
        self._excuse(draft.state, time.time())  # Again, now that the time of the plan is known.
        due_s = next_due_s(draft.state, wall_s)
        version = Version(
            secrets.token_hex(8), due_s, draft.state, plan, with_report_time(summary, draft.reported_wall_s)
        )
        write = Write(
            network=self.network,
            read_etag=stored.etag if stored else None,
            etag=version.etag,
            writer=self.writer,
            revision=plan.revision,
            due_s=due_s,
            summary=as_json(version.summary),
            state=as_json(draft.state),
            plan=None if stored and plan is stored.plan else as_json(plan),
        )
        return verdicts, version, write

    def _excuse(self, state: NetworkState, now_s: float) -> None:
        received_s = min(change.received_s for change in self.changes)
        excuse(state, self.before, self.hearing.deaf(self.network), (received_s, now_s))

    def _can_stand(self, stored: Version, state: NetworkState) -> bool:
        """Whether there is nothing worth a write."""
        uncounted = {name: getattr(stored.state, name) for name in ("silent_since_s", "silence_counted_s")}
        if state.model_copy(update=uncounted) != stored.state:
            return False
        waited_s = time.time() - self.changes[0].received_s
        return stored.due_s is None or (stored.due_s > self.heard_until_s and waited_s < BRIEF_WAIT_S)

    def _apply(self) -> tuple[Draft, list[Verdict]]:
        draft = Draft(self.before.fork(), self.stored.plan if self.stored else None, self.max_nodes)
        verdicts: list[Verdict] = []
        ended: dict[Stream | None, ServiceError] = {}
        for change in self.changes:
            if change.stream and change.stream in ended:
                verdicts.append(ended[change.stream])
                continue
            trial = replace(draft, state=draft.state.fork())
            try:
                verdicts.append(change.apply(trial) or [])
                draft = trial
            except ServiceError as refusal:
                verdicts.append(refusal)
                ended[change.stream] = refusal
        return draft, verdicts
