"""A network's state and its rules. They are given the time, and know no socket, database or event loop."""
