"""Annealing for delivered capacity: the polish after the model, the planner without it, and its teacher."""
