"""Models from files."""

from os import PathLike
from typing import Any

from symchain.chains import MarkovChain
from symchain.errors import ModelError
from symchain.formats.paths import read_table
from symchain.formats.table import Table


def read(
    path: str | PathLike[str], assume: Any = None, *, by_column: bool = False, normalize: bool = False
) -> MarkovChain:
    """The chain in a CSV, TSV, JSON or DRN file, or in a text file that holds a typed or LaTeX matrix."""
    return from_table(read_table(path), assume, by_column=by_column, normalize=normalize)


def from_table(table: Table, assume: Any = None, *, by_column: bool = False, normalize: bool = False) -> MarkovChain:
    if table.clock == "continuous":
        raise ModelError("The file holds a chain in continuous time. Only discrete time is supported.")
    return MarkovChain(table, assume=assume, by_column=by_column, normalize=normalize)
