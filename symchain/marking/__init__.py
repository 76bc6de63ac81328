"""Marking a class: its answers from a file, a verdict on each, and the report."""

from symchain.marking.marks import Mark, Marks, Script, mark, mark_one

__all__ = ["Mark", "Marks", "Script", "mark", "mark_one"]
