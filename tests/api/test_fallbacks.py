"""A failure of the model is shown, and counts once."""

from meshsteer.diffusion.loading import load_sampler
from meshsteer.planning.planner import Planner
from meshsteer.runtime.engine import Engine
from tests.support.networks import pair, square
from tests.support.services import running_service
from tests.support.transports import metric


def test_one_failure_counts_once_even_if_it_changes_no_link(tmp_path, transport, monkeypatch):
    sampler = load_sampler(device="cpu")
    with running_service(tmp_path, load=lambda *_: Engine(Planner(sampler))) as service, transport(service) as api:
        for count, (network, fails_at_first) in enumerate([("first", True), ("later", False)], 1):
            api.put_network(network=network, radio={"max_range_m": 2000})
            if not fails_at_first:
                api.report(network=network, nodes=square())
            with monkeypatch.context() as broken:
                broken.setattr(sampler, "sample", lambda _: 1 / 0)
                api.report(network=network, nodes=square())
                failed = api.get_plan(network=network)
                if not fails_at_first:
                    failed = api.put_constraints(network=network, banned=[pair("ac")])
            assert failed["fallback_reason"] == "the model failed with ZeroDivisionError"
            assert failed["mode"] == ("full" if fails_at_first else "reaim")
            later = [api.report(network=network, nodes=square()) for _ in range(3)][-1]
            assert ("fallback_reason" in later, later["mode"]) == (fails_at_first, "reaim")
            assert metric(service, "fallbacks_total") == count
