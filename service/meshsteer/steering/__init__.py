"""From one plan to the next: what each antenna and radio must do, and in what order."""

from meshsteer.steering.build import build_schedule
from meshsteer.steering.schedule import Action, BeamCommand, Schedule, Stage, Timing

__all__ = ["Action", "BeamCommand", "Schedule", "Stage", "Timing", "build_schedule"]
