"""Python objects to a `Table`. Those of other libraries are known by their methods, so none is imported."""

import re
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from symchain import limits
from symchain.algebra import numbers
from symchain.algebra.regions import Region
from symchain.algebra.textbook import tidy
from symchain.algebra.values import read_values
from symchain.errors import ModelError, SymchainError
from symchain.formats.encoding import state_from_cell
from symchain.formats.table import Table, collected, from_mapping, from_rows, named_states
from symchain.render.labels import listing, quoted
from symchain.results import Index, Matrix
from symchain.syntax.matrices import scaled, split_matrix


def tabulate(matrix: Any, states: Iterable[Hashable] | None = None) -> Table:
    if isinstance(matrix, Table):
        return matrix
    if isinstance(matrix, str):
        if matrix.lower().endswith((".csv", ".tsv", ".json", ".drn", ".txt", ".xlsx")):
            raise ModelError(f"{matrix!r} looks like the name of a file. Open it with symchain.read.")
        return from_text(matrix, states)
    if hasattr(matrix, "tocoo"):
        return _from_sparse(matrix, states)
    if isinstance(matrix, Mapping):
        return from_mapping(matrix, states)
    if isinstance(matrix, Matrix):
        return _from_labelled(matrix.tolist(), matrix.rows, matrix.columns, states)
    if hasattr(matrix, "iloc") and hasattr(matrix, "columns"):
        return _from_labelled(_array_rows(matrix.to_numpy()), matrix.index.tolist(), matrix.columns.tolist(), states)
    if hasattr(matrix, "tolist"):
        matrix = _array_rows(matrix)
    if not isinstance(matrix, Iterable) or isinstance(matrix, set | bytes):
        raise ModelError(f"{matrix!r:.40} is not a matrix. Give a list of rows, a mapping, an array or text.")
    return from_rows(list(matrix), states)


def from_text(text: str, states: Iterable[Hashable] | None = None) -> Table:
    """A typed matrix. One with an empty corner has labels along its sides, as `latex()` writes them."""
    rows, factor = split_matrix(text)
    margin = int(len(rows) > 1 and not rows[0][0])
    cells = [scaled(row[margin:], factor) for row in rows[margin:]]
    if not margin:
        return from_rows(cells, states)
    down, across = ([_latex_label(name) for name in names] for names in ([row[0] for row in rows[1:]], rows[0][1:]))
    return _from_labelled(cells, down, across, states)


def _latex_label(cell: str) -> Hashable:
    return "" if cell == r"\varnothing" else state_from_cell(re.sub(r"^\\text\{(.*)\}$|\\([%&_#$])", r"\1\2", cell))


def _array_rows(array: Any) -> Any:
    """Short floats keep their type, which tells how far they are rounded."""
    short = getattr(array, "ndim", 0) == 2 and array.dtype.kind == "f" and array.itemsize < 8
    return [list(row.flat) for row in array] if short else array.tolist()


def _from_sparse(matrix: Any, states: Iterable[Hashable] | None) -> Table:
    cells = matrix.tocoo(copy=True)
    if len(cells.shape) != 2 or cells.shape[0] != cells.shape[1]:
        raise ModelError(f"The matrix has shape {cells.shape}. It must be square.")
    limits.check("states", cells.shape[0], "The number of states")
    cells.sum_duplicates()
    rows: list[dict[int, Any]] = [{} for _ in range(cells.shape[0])]
    for i, j, value in zip(cells.row.tolist(), cells.col.tolist(), *_array_rows(cells.data[None])):
        rows[i][j] = value
    return Table(named_states(states, len(rows)), rows)


def _from_labelled(cells: list[Any], rows: list[Any], columns: list[Any], states: Iterable[Hashable] | None) -> Table:
    """Columns are matched to rows by label. `states` reorders the labels if it lists them, and else renames them."""
    default = list(range(len(rows)))
    if set(rows) != set(columns) and default in (rows, columns):
        rows = columns = columns if rows == default else rows
    elif set(rows) != set(columns) and set(map(str, rows)) == set(columns):  # pandas reads a header as text
        columns = list(map({str(row): row for row in rows}.get, columns))
    table = from_rows(cells, rows if len(rows) == len(cells) else None)
    if set(rows) != set(columns):
        raise ModelError(
            f"The rows are {listing(rows, True)}, but the columns {listing(columns, True)}. Name them alike."
        )
    mapping = {label: dict(zip(columns, row)) for label, row in zip(rows, cells)}
    if states is None or set(states := list(states)) == set(rows):
        return from_mapping(mapping, states or rows)
    return Table(named_states(states, len(table.rows)), from_mapping(mapping, rows).rows)


def explore(start: Any, step: Callable[[Any], Any]) -> Table:
    """The table of the states that `step` reaches from `start`, which is a state or a list of them."""
    met = list(Index.checked(start if isinstance(start, list | set) else [start]).labels)
    positions = {state: position for position, state in enumerate(met)}
    rows: list[dict[int, Any]] = []
    vanishes: dict[Any, bool] = {}
    memory = 0
    mend = "The rule may never end. Give it a last state"
    for state in met:  # which grows on the way
        rows.append(row := {})
        for target, value in _moves(state, step).items():
            try:
                number = numbers.rational(value)
                if number is None and value not in vanishes:
                    vanishes[value] = tidy(Region(), *read_values([value])) == 0
            except SymchainError:
                number = vanishes[str(value)] = True  # reported when the table is checked, with its cell
            if vanishes[value] if number is None else not number:
                continue
            if target not in positions:
                positions[target] = len(met)
                met.append(target)
                memory += sys.getsizeof(target)
            memory += number.height_bits() // 8 if isinstance(number, numbers.Rational) else 0
            row[positions[target]] = value
        if len(rows) % 64 == 0 or len(row) > 64:
            reached = f"(it has reached {quoted(met[-1]) if memory < 10**7 else 'a very large state'})"
            limits.check("rule_states", len(met), f"The number of states that the rule gives {reached}", mend)
            limits.check("rule_formulas", len(vanishes), f"The number of formulas that the rule gives {reached}", mend)
        limits.check("rule_bytes", memory, "The size in bytes of what the rule gives", mend)
    return Table(Index(met), rows)


def _moves(state: Hashable, step: Callable[[Any], Any]) -> Mapping[Hashable, Any]:
    moves = step(state)
    if hasattr(moves, "items"):
        return moves
    try:
        return collected(moves)
    except (TypeError, ValueError):
        raise ModelError(
            f"For the state {quoted(state)} the rule gives {moves!r:.40}. It must give a mapping from states to values."
        ) from None


def from_edges(graph: Any) -> Table:
    """The weights of a NetworkX graph or of undirected edges. Parallel edges add up, and a loop counts once."""
    directed, nodes = False, {}
    if hasattr(graph, "is_directed"):
        directed, nodes = graph.is_directed(), dict.fromkeys(graph.nodes)
        graph = graph.edges(data="weight", default=1)
    if getattr(graph, "ndim", 0) == 2 and len(set(graph.shape)) == 1:
        raise ModelError("This is a square array. For an adjacency matrix call MarkovChain(A, normalize=True).")
    graph = graph.tolist() if hasattr(graph, "tolist") else graph
    if isinstance(graph, Mapping | str) or not isinstance(graph, Iterable):
        raise ModelError("Give the NetworkX graph itself, or a list of edges (u, v) or (u, v, weight).")
    links: dict[Hashable, list[tuple[Hashable, Any]]] = {node: [] for node in nodes}
    for edge in graph:
        if isinstance(edge, Mapping) or not hasattr(edge, "__len__") or len(edge) not in (2, 3):
            raise ModelError(f"{edge!r:.40} is not an edge. Write (u, v) or (u, v, weight).")
        u, v, weight = (*edge, 1)[:3]
        weight = weight.get("weight", 1) if isinstance(weight, Mapping) else weight
        Index.checked([u]), Index.checked([v])
        links.setdefault(u, []).append((v, weight))
        links.setdefault(v, []).extend([] if directed or u == v else [(u, weight)])
    return from_mapping({node: collected(pairs) for node, pairs in links.items()})


def from_histories(table: Mapping[Any, Mapping[Hashable, Any]]) -> Table:
    """A chain with a memory, as one whose states are its last few values, oldest first."""
    if not isinstance(table, Mapping) or not all(hasattr(row, "items") for row in table.values()):
        raise ModelError("Give a mapping {(older, newer): {next: probability}}.")
    if len({len(history) if isinstance(history, tuple | str) else 0 for history in table} - {0}) != 1 or not all(
        isinstance(history, tuple | str) and history for history in table
    ):
        raise ModelError("Each key must be a tuple of the last values, oldest first, and all must have one length.")
    return from_mapping(
        {
            history: {
                history[1:] + (str(value) if isinstance(history, str) else (value,)): chance
                for value, chance in row.items()
                if numbers.rational(chance) != 0
            }
            for history, row in table.items()
        }
    )
