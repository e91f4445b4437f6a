"""Stand-ins for the real world: layouts, moving fleets, and antennas that obey commands."""
