"""A plan in other tools' formats. Each is a pure function of the nodes and the plan."""
