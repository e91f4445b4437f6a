"""From nodes to a steering plan. The entry point is `planner.Planner`."""
