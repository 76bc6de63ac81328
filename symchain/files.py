"""Models from files."""

from os import PathLike
from typing import Any

from symchain.algebra import numbers
from symchain.chains import ContinuousChain, MarkovChain
from symchain.chains.validation import OtherClock
from symchain.errors import ModelError
from symchain.formats.paths import read_table
from symchain.formats.table import Table


def read(
    path: str | PathLike[str],
    assume: Any = None,
    *,
    by_column: bool = False,
    normalize: bool = False,
    continuous: bool | None = None,
) -> MarkovChain | ContinuousChain:
    """The chain in a CSV, TSV, xlsx, JSON, TOML or DRN file, or in one that holds a typed or LaTeX matrix.

    A generator is recognised as one. `continuous=True` is needed only for rates without their diagonal.

    >>> sc.models.ehrenfest(2).write("urn.csv")
    >>> read("urn.csv").stationary_distribution().tolist()
    [1/4, 1/2, 1/4]
    """
    return from_table(read_table(path), assume, by_column=by_column, normalize=normalize, continuous=continuous)


def from_table(
    table: Table,
    assume: Any = None,
    *,
    by_column: bool = False,
    normalize: bool = False,
    continuous: bool | None = None,
) -> MarkovChain | ContinuousChain:
    if continuous is None and table.clock is not None:
        continuous = table.clock == "continuous"
    if not continuous:
        try:
            return MarkovChain(table, assume=assume, by_column=by_column, normalize=normalize)
        except ModelError as error:
            if continuous is not None or not (isinstance(error, OtherClock) or _has_negative_diagonal(table)):
                raise
    return ContinuousChain(table, assume=assume, by_column=by_column, normalize=normalize)


def _has_negative_diagonal(table: Table) -> bool:
    """Whether the table is meant as a generator, so that its fault is best told in those terms."""
    cells = [str(row.get(i, 0)).strip() for i, row in enumerate(table.rows)]
    return all(cell.startswith(("-", "−")) or numbers.rational(cell) == 0 for cell in cells) and any(
        cell.startswith(("-", "−")) for cell in cells
    )
