"""From what the antennas have been told to the next plan: what each antenna and radio must do, and when."""

from meshsteer.steering.build import build_schedule
from meshsteer.steering.schedule import Action, BeamCommand, Schedule, Stage, Timing
from meshsteer.steering.told import Told

__all__ = ["Action", "BeamCommand", "Schedule", "Stage", "Timing", "Told", "build_schedule"]
