"""From one plan to the next: what each antenna and radio must do, and in what order."""

from meshsteer.planning.commands.build import build_schedule
from meshsteer.planning.commands.schedule import Action, BeamCommand, Schedule, Stage, Timing

__all__ = ["Action", "BeamCommand", "Schedule", "Stage", "Timing", "build_schedule"]
