"""What `replay` and `simulate` share: a fresh network on a service, and a line for each plan."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import typer
from pydantic import HttpUrl

from meshsteer.cli.options import DEFAULT_URL
from meshsteer.cli.output import note
from meshsteer.client import Client
from meshsteer.control.answers import NetworkPlan
from meshsteer.control.config import NetworkSettings, Silence
from meshsteer.errors import NotFoundError, UnavailableError
from meshsteer.files.text import read_text
from meshsteer.planning.constraints import Constraints

FIRST_CONTACT_S = 2.0
# A node is stale once it has missed one report, and lost once it has missed three or four.
STALE_INTERVALS, LOST_INTERVALS = 1.5, 4
_LINE = "{:<8}  {:>8}  {:<8}  {:<9}  {:>5}  {:>5}  {:>7}  {:>7}  {:>5}  {:>7}  {:>5}  {:>8}"
_TITLES = "Time Revision Mode Method Nodes Links Islands Mbit/s Added Removed Flips Rejected"


def network_settings(clock: str, radio: dict[str, object], options: dict[str, object]) -> NetworkSettings:
    return NetworkSettings.model_validate({"clock": clock, "radio": radio, "options": options})


def silence_for(interval_s: float, stale_after_s: float | None, lost_after_s: float | None) -> Silence:
    """Limits that the user leaves out are the service's, or longer for nodes that report this seldom."""
    usual = Silence()
    if stale_after_s is None:
        stale_after_s = max(usual.stale_after_s, STALE_INTERVALS * interval_s)
    if lost_after_s is None:
        lost_after_s = max(usual.lost_after_s, LOST_INTERVALS * interval_s, stale_after_s)
        if lost_after_s == LOST_INTERVALS * interval_s > usual.lost_after_s:
            note(f"Some nodes report every {interval_s:g} s, so a node is lost after {lost_after_s:g} s of silence")
    return Silence(stale_after_s=stale_after_s, lost_after_s=lost_after_s)


def connect(url: str, token: str | None, token_file: Path | None) -> Client:
    """Gives up quickly on a wrong address. Once connected, the client rides out a restart."""
    try:
        HttpUrl(url)
    except ValueError:
        raise ValueError(f"--url must be like {DEFAULT_URL}") from None
    if token is None and token_file:
        lines = (line.split() for line in read_text(token_file).splitlines())
        if (token := next((words[0] for words in lines if words and not words[0].startswith("#")), None)) is None:
            raise ValueError(f"{token_file} holds no token")
    if token and not all("!" <= char <= "~" for char in token):
        raise ValueError("the token must be printable ASCII without spaces")
    try:
        with Client(url, token, retry_s=FIRST_CONTACT_S) as probe:
            next(probe.list_networks(page_size=1), None)
    except UnavailableError as error:
        raise UnavailableError(f"{error}. Is `meshsteer serve` running there?") from None
    return Client(url, token)


def create_network(
    client: Client, network: str, settings: NetworkSettings, gateways: Sequence[str], *, replace: bool
) -> None:
    """Never feeds made-up or old positions to a network that may be live."""
    with suppress(NotFoundError):
        client.get_network(network)
        if not replace:
            raise ValueError(f"network {network!r} exists: choose another --network, or pass --replace to delete it")
        client.delete_network(network)
    client.put_network(network, settings)
    if gateways:
        client.put_constraints(network, Constraints(gateways=list(gateways)))


def print_plans(plans: Iterable[NetworkPlan], *, quiet: bool) -> None:
    """Ctrl-C or SIGTERM ends the run, with its totals."""
    totals, rejected, capacity_mbps = Counter[str](), Counter[str](), 0.0
    if not quiet:
        typer.echo(_LINE.format(*_TITLES.split()))
    with suppress(KeyboardInterrupt):
        for plan in plans:
            totals.update(dict(plan.churn), plans=1, fallbacks=int(plan.fallback_reason is not None))
            rejected.update(rejection.reason for rejection in plan.rejected)
            capacity_mbps += plan.estimated_capacity_mbps
            if not quiet:
                typer.echo(_line(plan))
    typer.echo(
        f"{totals['plans']} plans; mean estimated capacity {capacity_mbps / max(totals['plans'], 1):.1f} Mbit/s; "
        f"{totals['links_added']} links added, {totals['links_removed']} removed; "
        f"{totals['handovers']} handovers; {totals['slot_flips']} slot flips; {totals['retunes']} retunes; "
        f"{totals['fallbacks']} fallbacks"
    )
    if rejected:
        note(f"Reports set aside: {', '.join(f'{count} {reason}' for reason, count in rejected.most_common())}")


def _line(plan: NetworkPlan) -> str:
    sizes = len(plan.nodes), len(plan.links), len(plan.islands), f"{plan.estimated_capacity_mbps:.1f}"
    changes = plan.churn.links_added, plan.churn.links_removed, plan.churn.slot_flips, len(plan.rejected)
    return _LINE.format(f"{plan.time:%H:%M:%S}", plan.revision, plan.mode, plan.method, *sizes, *changes)
