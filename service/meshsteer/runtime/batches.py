"""A batch of changes to one network becomes one plan and one write. This blocks, and runs on a worker."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from meshsteer.control.config import NetworkSettings
from meshsteer.control.documents import as_json
from meshsteer.control.drafting import Drafter, owes_plan
from meshsteer.control.links import link_keys
from meshsteer.control.reports import Rejection, as_time
from meshsteer.control.state import Draft, NetworkState
from meshsteer.control.timers import run_timers
from meshsteer.control.views import summarize, with_report_time
from meshsteer.errors import ServiceError
from meshsteer.runtime.records import Version
from meshsteer.store.store import Write

Verdict = list[Rejection] | ServiceError


@dataclass(frozen=True)
class Change:
    apply: Callable[[Draft], list[Rejection] | None]
    merges: bool = False
    """It may share a plan with its neighbours in the queue. An operator's change gets a plan of its own."""
    nodes: frozenset[str] = frozenset()
    """Those that it reports."""
    settings: NetworkSettings | None = None
    """Creates the network if there is none."""


@dataclass(frozen=True)
class Batch:
    network: str
    changes: Sequence[Change]
    stored: Version | None
    before: NetworkState
    writer: str
    max_nodes: int
    listening_since_s: float

    def run(self, drafter: Drafter) -> tuple[list[Verdict], Version, Write | None]:
        """Each change's verdict, the version that results, and the write that would store it, if one is needed."""
        draft, verdicts = self._apply()
        stored, wall_s = self.stored, time.time()
        due_s = run_timers(draft.state, link_keys(draft.plan), wall_s, self.listening_since_s)
        if stored is None or owes_plan(draft, self.before):
            plan = drafter.revise(self.network, draft, self.before)
            summary = summarize(draft, plan, stored.summary if stored else None, as_time(wall_s))
        elif (draft.state, due_s) == (stored.state, stored.due_s):
            return verdicts, stored, None
        else:
            plan, summary = stored.plan, stored.summary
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

    def _apply(self) -> tuple[Draft, list[Verdict]]:
        draft = Draft(self.before.fork(), self.stored.plan if self.stored else None, self.max_nodes)
        verdicts: list[Verdict] = []
        for change in self.changes:
            trial = replace(draft, state=draft.state.fork())
            try:
                verdicts.append(change.apply(trial) or [])
                draft = trial
            except ServiceError as refusal:
                verdicts.append(refusal)
        return draft, verdicts
