"""Problem sheets: TOML files of models, wording and questions. A sheet is data, and nothing in it is run."""

from symchain.sheets.paper import Paper, Problem, Question
from symchain.sheets.sheet import Sheet, read_sheet

__all__ = ["Paper", "Problem", "Question", "Sheet", "read_sheet"]
