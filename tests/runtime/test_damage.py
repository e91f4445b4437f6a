"""A damaged record fails only its own network."""

import zlib
from contextlib import closing

import pytest
from sqlalchemy import text

from meshsteer.settings import Settings
from meshsteer.store.databases import open_store
from tests.support.networks import SETTINGS, square
from tests.support.services import running_service
from tests.support.transports import RefusedError, Rest, metric

IN_NETWORKS, IN_PLANS = "UPDATE networks SET {} WHERE id = 'b'", "UPDATE plans SET {} WHERE network = 'b'"
DAMAGE = {
    "summary of garbage": IN_NETWORKS.format("summary = 'garbage'"),
    "summary without fields": IN_NETWORKS.format("summary = '{}'"),
    "summary of another": IN_NETWORKS.format("summary = (SELECT summary FROM networks WHERE id = 'a')"),
    "state that is empty": IN_NETWORKS.format("state = ''"),
    "plan that is not packed": IN_PLANS.format("plan = 'garbage'"),
    "plan without fields": IN_PLANS.format("plan = :packed"),
    "plan that is missing": "DELETE FROM plans WHERE network = 'b'",
}


def damage_network_b(folder, planner, statement, **database):
    """Returns b's first plan."""
    with running_service(folder, load=planner.load, **database) as service, Rest(service) as rest:
        for network in "abc":
            rest.put_network(network=network, **SETTINGS)
        first = rest.get_plan(network="b")
        for _ in range(2):
            rest.report(network="b", nodes=square())
    with closing(open_store(Settings(data_dir=folder, **database))) as store, store.writer.begin() as connection:
        connection.execute(text(statement), {"packed": zlib.compress(b"{}")})
    return first


def listed(api, page_size):
    ids, page = [], {"next_page_token": ""}
    while "next_page_token" in page:
        page = api.list_networks(
            page_size=page_size, **({"page_token": token} if (token := page["next_page_token"]) else {})
        )
        ids += [summary["id"] for summary in page["networks"]]
    return ids


def check_that_only_b_fails(service, api, part):
    readable = list("ac" if part == "summary" else "abc")
    assert listed(api, 1) == listed(api, 2) == listed(api, 100) == readable
    assert [name for name in "abc" if metric(service, "network_revision", network=name) is not None] == readable
    with pytest.raises(RefusedError, match=f"INTERNAL: the stored {part} of network 'b' is damaged"):
        api.report(network="b", nodes=square())
    assert metric(service, "network_damaged") == metric(service, "network_damaged", network="b") == 1
    assert api.report(network="c", nodes=square())["revision"] == 1
    api.delete_network(network="b")
    api.put_network(network="b", **SETTINGS)
    assert (metric(service, "network_damaged"), listed(api, 2)) == (None, list("abc"))


@pytest.mark.parametrize("damage", DAMAGE)
def test_only_the_damaged_network_fails(tmp_path, planner, database, damage, caplog):
    damage_network_b(tmp_path, planner, DAMAGE[damage], **database)
    with running_service(tmp_path, load=planner.load, **database) as service, Rest(service) as rest:
        check_that_only_b_fails(service, rest, damage.split()[0])
    assert [record.network for record in caplog.records if record.levelname == "ERROR"] == ["b"]


def test_sqlite_may_hold_values_of_the_wrong_type(tmp_path, planner, transport):
    damage_network_b(tmp_path, planner, IN_NETWORKS.format("summary = CAST(x'ff' AS TEXT), due_s = 'soon'"))
    with running_service(tmp_path, load=planner.load) as service, transport(service) as api:
        check_that_only_b_fails(service, api, "summary")


def test_a_damaged_past_plan_fails_only_that_revision(tmp_path, planner, transport):
    first = damage_network_b(tmp_path, planner, IN_PLANS.format("plan = 'garbage'") + " AND revision = 1")
    with running_service(tmp_path, load=planner.load) as service, transport(service) as api:
        with pytest.raises(RefusedError, match="INTERNAL: the stored plan of network 'b' is damaged"):
            api.get_plan(network="b", revision=1)
        with api.watch(network="b", after_revision=0, after_plan_id=first["plan_id"]) as events:
            assert next(events) == {"snapshot": True, "plan": api.get_plan(network="b")}
