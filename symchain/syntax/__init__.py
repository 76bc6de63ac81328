"""One grammar for everything typed, plain or LaTeX. Text is parsed, never evaluated."""

from symchain.syntax.matrices import split_cells, split_matrix
from symchain.syntax.names import GREEK, name_key
from symchain.syntax.scope import Scope

__all__ = ["GREEK", "Scope", "name_key", "split_cells", "split_matrix"]
