"""The map in a real browser, on a real service. What the canvas shows is read from screenshots."""

import io
import json
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from tests.programs import chromium
from tests.support.networks import SETTINGS, node, pair
from tests.support.services import running_service, wait_until
from tests.support.transports import Rest

SLOT_COLOURS = ("55b0ff", "ffab4d")
FASTEST, NEW, BAD = "66f5c0", "fff3b0", "ff6b81"
CHANNEL_COLOURS = ("66f5c0", "f078ff", "c4e538")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the content policy, or a request to another host."""
    faults = []
    with browser.new_context(viewport={"width": 1100, "height": 640}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: urlsplit(request.url).hostname != "127.0.0.1" and faults.append(request))
        yield page
    assert faults == []


@pytest.fixture
def rest(service):
    with Rest(service) as connected:
        yield connected


def open_map(page, service, network):
    page.goto(f"{service.url}/#network={network}")
    expect(page.get_by_role("status")).to_have_text("live")


def painted(page, colour):
    """The canvas's pixels of this colour, as [n, (x, y)]."""
    image = imread(io.BytesIO(page.locator("canvas").screenshot()))[..., :3] * 255
    return np.argwhere(np.abs(image - list(bytes.fromhex(colour))).max(-1) < 40)[:, ::-1]


def arrow(page, plan, node_id):
    slot = next(entry["slot"] for entry in plan["nodes"] if entry["id"] == node_id)
    wait_until(lambda: len(painted(page, SLOT_COLOURS[slot])) > 50)
    return painted(page, SLOT_COLOURS[slot])


def test_a_click_on_a_node_shows_its_commands(page, service, rest, network):
    plan = rest.report(network=network, nodes=[node("west", 0), node("east", 1000, heading_deg=90)])
    open_map(page, service, network)
    west, east = arrow(page, plan, "west"), arrow(page, plan, "east")
    # An arrow is heavier at its tail: south of one that points north, west of one that points east.
    assert west.mean(0)[1] > (west.min(0) + west.max(0))[1] / 2 + 1
    assert east.mean(0)[0] < (east.min(0) + east.max(0))[0] / 2 - 1
    page.locator("canvas").click(position=dict(zip("xy", east.mean(0), strict=True)))
    expect(page.locator("#node h3")).to_have_text("east")
    cells = page.locator("#node tr", has_text="establish").locator("td")
    expect(cells).to_have_text(["establish", "west", "2", "270.0°", "0.0°", "0.0°"])
    page.keyboard.press("Escape")
    expect(page.locator("#node")).to_be_hidden()


def test_north_east_is_up_and_right_across_the_antimeridian(page, service, rest, network):
    nodes = [{"id": "a", "lat_deg": 60, "lon_deg": 179.99}, {"id": "b", "lat_deg": 60.01, "lon_deg": -179.99}]
    plan = rest.report(network=network, nodes=nodes)
    open_map(page, service, network)
    right, down = arrow(page, plan, "b").mean(0) - arrow(page, plan, "a").mean(0)
    assert np.degrees(np.arctan2(right, -down)) == pytest.approx(45, abs=1)


def test_changes_show_as_they_happen(page, service, rest, network):
    page.emulate_media(reduced_motion="reduce")
    page.add_init_script("performance.now = () => 0")  # Or a slow machine would miss the flash.
    rest.report(network=network, nodes=[node("a", 0)])
    open_map(page, service, network)
    assert [len(painted(page, colour)) for colour in (FASTEST, NEW, BAD)] == [0, 0, 0]
    rest.report(network=network, nodes=[node("b", 1000)])
    expect(page.locator("#changes")).to_contain_text("establisha ↔ b")
    wait_until(lambda: len(painted(page, FASTEST)) > 500 and len(painted(page, NEW)) > 600)
    rest.report(network=network, nodes=[], links=[pair("ab", up=False)])
    expect(page.locator("#health")).to_contain_text("Down: a ↔ b")
    wait_until(lambda: len(painted(page, BAD)) > 100 and len(painted(page, NEW)) < 300)


def test_channels_powers_retunes_and_thin_margins_show(page, service, rest, network):
    page.emulate_media(reduced_motion="reduce")
    plan = rest.report(network=network, nodes=[node("a", 0), node("b", 1500), node("c", 3000)])
    open_map(page, service, network)
    expect(page.locator("#key")).not_to_contain_text("channel")
    # The page is sent a plan in which b-c has been moved.
    plan["links"][1]["channel"], plan["risks"]["thin_margins"] = 2, [pair("bc")]
    retune = {"node": "c", "antenna": 3, "action": "retune", "peer": "b", "from_channel": 0, "channel": 2}
    plan["schedule"]["stages"] = [plan["schedule"]["stages"][0] | {"beams": [retune | {"power_backoff_db": 6.5}]}]
    event = f"data: {json.dumps({'snapshot': True, 'plan': plan})}\n\n"
    page.route("**/watch*", lambda route: route.fulfill(body=event, content_type="text/event-stream"))
    page.goto(f"{service.url}/#network={network}&node=c")
    expect(page.locator("#channels")).to_have_text("channel012")
    expect(page.locator("#channels i").last).to_have_css("color", f"rgb{tuple(bytes.fromhex(CHANNEL_COLOURS[2]))}")
    expect(page.locator("#changes")).to_contain_text("retuneb ↔ c to channel 2")
    expect(page.locator("#health")).to_contain_text("Thin margins: b ↔ c")
    expect(page.locator("#node tr.tuning")).to_have_text("channel 0 → 2 · back-off 6.5 dB")
    expect(page.locator("#node table").last.locator("td").nth(2)).to_have_text("2")
    wait_until(lambda: len(painted(page, CHANNEL_COLOURS[2])) > 300)
    west, unused, east, thin = (painted(page, colour)[:, 0] for colour in (*CHANNEL_COLOURS, BAD))
    assert (len(west) > 300, len(unused), len(thin) > 20) == (True, 0, True)
    assert np.median(west) < east.min() < thin.mean() < east.max()


def test_dragging_pans_and_fit_undoes_it(page, service, rest, network):
    page.emulate_media(reduced_motion="reduce")
    plan = rest.report(network=network, nodes=[node("a", 0), node("b", 1000)])
    open_map(page, service, network)
    before = arrow(page, plan, "a").mean(0)
    page.mouse.move(300, 150)
    page.mouse.down()
    page.mouse.move(340, 170)
    page.mouse.up()
    assert arrow(page, plan, "a").mean(0) - before == pytest.approx([40, 20], abs=1)
    page.get_by_role("button", name="Fit").click()
    assert arrow(page, plan, "a").mean(0) == pytest.approx(before, abs=1)


def test_pause_holds_the_plan_and_then_catches_up(page, service, rest, network):
    rest.report(network=network, nodes=[node("a", 0)])
    open_map(page, service, network)
    page.get_by_role("button", name="Pause").click()
    rest.report(network=network, nodes=[node("b", 1000)])
    page.wait_for_timeout(300)
    expect(page.locator("#figures")).to_contain_text("Revision 1")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#figures")).to_contain_text("Revision 2")


def test_ids_stay_text(page, service, rest, network):
    name = "<img src=x>&amp;\u2028#"
    rest.report(network=network, nodes=[node(name, 0), node("b", 1000)])
    open_map(page, service, network)
    page.fill("#find", name)
    page.press("#find", "Enter")
    page.reload()
    expect(page.locator("#node h3")).to_be_visible()
    assert (page.locator("#node h3").text_content(), page.locator("aside img").count()) == (name, 0)


def test_a_deleted_network_leaves_the_map_and_a_new_one_returns(page, service, rest, network):
    rest.report(network=network, nodes=[node("a", 0)])
    open_map(page, service, network)
    rest.delete_network(network=network)
    expect(page.locator("#notice")).to_contain_text(network)
    rest.put_network(network=network, **SETTINGS)
    expect(page.locator("#notice")).to_contain_text("no nodes yet")


def test_the_token_comes_from_the_fragment_or_the_form_and_outlasts_a_restart(page, tmp_path):
    token = "s3cret+/="
    with running_service(tmp_path, token=token) as service, Rest(service, token) as rest:
        rest.put_network(network="only", **SETTINGS)
        page.goto(f"{service.url}/#token=wrong")
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("status")).to_have_text("live")
        page.evaluate("sessionStorage.clear()")
        page.goto("about:blank")
        page.goto(f"{service.url}/#token={token}")
        expect(page.get_by_role("status")).to_have_text("live")
        assert page.url == f"{service.url}/#network=only"
    expect(page.get_by_role("status")).to_have_text("reconnecting")
    with running_service(tmp_path, token=token, http_port=urlsplit(service.url).port):
        expect(page.get_by_role("status")).to_have_text("live")


@pytest.mark.parametrize("name", ["absent.js", "..%2Froutes.py", "%00"])
def test_only_the_maps_own_files_are_served(service, name):
    assert httpx.get(f"{service.url}/map/{name}").status_code == 404
