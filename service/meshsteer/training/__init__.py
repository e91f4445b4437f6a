"""Data, losses, training and export. Needs the `train` extra."""
