"""Retakes docs/images/map.png and plan.png from a real service. Needs Chromium.

Run from the top of the checkout, after scripts/test: .venv/bin/python -m scripts.pictures
"""

import subprocess
import tempfile
from collections import deque
from itertools import islice
from pathlib import Path

from meshsteer.cli.session import create_network, network_settings
from meshsteer.client import Client
from meshsteer.simulation.antennas import SimulatedAntennas
from meshsteer.simulation.driver import fleet_frames, fly
from meshsteer.simulation.fleets import Swarm
from tests.programs import chromium
from tests.support.services import MESHSTEER, running_service

IMAGES = Path("docs/images")
RANGE_M = 2000


def photograph_map(url, client, page):
    fleet = Swarm(24, RANGE_M, seed=2)
    create_network(
        client, "demo", network_settings("reports", {"max_range_m": RANGE_M}, {}), fleet.ids[:1], replace=False
    )
    plans = fly(client, "demo", fleet_frames(fleet, interval_s=1, speed=0), SimulatedAntennas(RANGE_M))
    next(plans)
    page.goto(url)
    page.wait_for_selector("#status[data-state=live]")
    # The map lights the last four revisions' changes. Wait for a moment when they are few enough to tell apart.
    lit = deque(islice(plans, 40), maxlen=4)
    for plan in islice(plans, 1000):
        lit.append(plan)
        if plan.churn.links_added and plan.churn.links_removed and sum(each.churn.links_added for each in lit) <= 2:
            break
    else:
        raise SystemExit("no link was replaced on its own")
    linking = [beam.node for stage in plan.schedule.stages for beam in stage.beams if beam.action == "establish"]
    page.get_by_text(f"Revision {plan.revision}").wait_for()
    page.fill("#find", linking[0])
    page.press("#find", "Enter")
    page.locator("#find").blur()
    page.screenshot(path=IMAGES / "map.png")


if __name__ == "__main__":
    command = ["plan", "samples/swarm.csv", "--range-m", str(RANGE_M), "--picture", IMAGES / "plan.png"]
    subprocess.run([MESHSTEER, *command], check=True, stdout=subprocess.DEVNULL)
    with (
        tempfile.TemporaryDirectory() as folder,
        running_service(folder) as service,
        Client(service.url) as client,
        chromium() as browser,
    ):
        page = browser.new_page(
            viewport={"width": 1400, "height": 820}, device_scale_factor=1.5, reduced_motion="reduce"
        )
        photograph_map(service.url, client, page)
