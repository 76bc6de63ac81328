"""Worked solutions for chains on infinitely many states, and for branching processes."""
