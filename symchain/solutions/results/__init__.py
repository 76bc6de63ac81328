"""Worked solutions for what is asked of a result."""
