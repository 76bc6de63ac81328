"""State diagrams. One placement of nodes, arrows and labels is written out as both TikZ and SVG."""

from symchain.render.diagrams.diagram import Diagram
from symchain.render.diagrams.parts import Arrow, Group

__all__ = ["Arrow", "Diagram", "Group"]
