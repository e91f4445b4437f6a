"""Steer three vehicles over REST: python examples/rest_controller.py [URL]"""

import os
import sys

from meshsteer.client import Client
from meshsteer.control.config import NetworkSettings
from meshsteer.control.reports import NodeReport
from meshsteer.radio.settings import Radio

url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8080"

with Client(url, token=os.environ.get("MESHSTEER_TOKEN")) as client:
    client.put_network("rest-example", NetworkSettings(radio=Radio(max_range_m=2000)))
    client.report("rest-example", [NodeReport(id="base", x_m=0, y_m=0), NodeReport(id="relay", x_m=1800, y_m=0)])
    for x_m in (-500, 1000, 3000):
        plan = client.report("rest-example", [NodeReport(id="scout", x_m=x_m, y_m=800, heading_deg=90)])
        print(f"revision {plan.revision}: {plan.mode}")
        for stage in plan.schedule.stages:
            # A real controller sends these to the nodes, which act at stage.takes_effect.
            for change in stage.slots:
                print(f"  stage {stage.index}: {change.id} takes slot {change.slot}")
            for beam in stage.beams:
                print(f"  stage {stage.index}: {beam.node} antenna {beam.antenna}: {beam.action} {beam.peer}")
    client.delete_network("rest-example")
