"""The links between pages, from any of the forms in which they are given."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise, repeat
from operator import methodcaller
from typing import Any, NamedTuple

from symchain import limits
from symchain.errors import ModelError
from symchain.formats.objects import tabulate
from symchain.formats.table import collected
from symchain.render.labels import quoted
from symchain.results import Index, Matrix


class Links(NamedTuple):
    """Flat lists, page after page, since a million small mappings would cost more than the ranking."""

    pages: Index
    starts: Sequence[int]
    """The links of page i are those from `starts[i]` up to `starts[i + 1]`."""
    targets: Sequence[int]
    weights: Sequence[Any] | None
    """As given; None if all are 1."""

    def rows(self) -> list[dict[Any, Any]]:
        """The weights by position. Those of a repeated link add up."""
        return [
            collected(zip(self.targets[a:b], repeat(1) if self.weights is None else self.weights[a:b]))
            for a, b in pairwise(self.starts)
        ]


def read_links(links: Any) -> Links:
    if hasattr(links, "is_directed"):
        return _from_graph(links)
    if hasattr(links, "items") and not hasattr(links, "columns") and not hasattr(links, "tocsr"):
        return _from_mapping(links if isinstance(links, Mapping) else dict(links.items()))
    if hasattr(links, "tocsr") and links.shape == (links.shape[0],) * 2:
        matrix = links.tocsr()
        limits.check("links", matrix.nnz, "The number of links")
        return Links(Index(range(links.shape[0])), *(x.tolist() for x in (matrix.indptr, matrix.indices, matrix.data)))
    if hasattr(links, "iloc") and set(map(str, links.index)) != set(map(str, links.columns)):
        cells, size = links.to_numpy(dtype=object).tolist(), len(links)
        if not all(_is_row(row, size) for row in cells):
            return _from_edges(cells)
        if size <= 3:
            raise ModelError(
                "This square table may list links, or be an adjacency matrix. Give the links as tuples, or name the "
                "rows as the columns."
            )
    if not isinstance(links, str | Matrix) and not hasattr(links, "iloc") and not hasattr(links, "tocsr"):
        if not isinstance(links, Iterable):
            raise ModelError("Give the links as {page: [pages]}, as pairs (from, to), or as a NetworkX graph.")
        links = links.tolist() if hasattr(links, "tolist") else list(links)
        if not links or not all(_is_row(row, len(links)) for row in links):
            return _from_edges(links)
    table = tabulate(links)
    return _flattened(table.states, table.rows, [x for row in table.rows for x in row.values()], by_position=True)


def _is_row(row: Any, size: int) -> bool:
    """Whether it could be that of an adjacency matrix, and not a link between named pages."""
    if not isinstance(row, list) or len(row) != size:
        return False
    return size > 3 or not all(isinstance(x, str) and x[:1].isalpha() for x in row[:2])


def _flattened(
    pages: Index, rows: Collection[Collection[Any]], weights: Sequence[Any] | None, by_position: bool = False
) -> Links:
    if not len(pages):
        raise ModelError("There are no pages. Give at least one, as in {'a': ['b'], 'b': []}.")
    starts = list(accumulate(map(len, rows), initial=0))
    limits.check("links", starts[-1], "The number of links")
    starts += starts[-1:] * (len(pages) - len(rows))
    targets = chain.from_iterable(rows)
    return Links(pages, starts, list(targets if by_position else map(pages._positions.__getitem__, targets)), weights)


def _from_mapping(links: Mapping[Any, Any]) -> Links:
    rows = list(links.values())
    kinds = set(map(type, rows))
    if wrong := [kind for kind in kinds if issubclass(kind, str) or not issubclass(kind, Collection)]:
        page = next(page for page, row in links.items() if type(row) is wrong[0])
        raise ModelError(f"The links of {quoted(page)} are {links[page]!r:.40}. Give a list, or {{page: weight}}.")
    weights = None
    if any(hasattr(kind, "items") for kind in kinds):
        rows = [dict(row.items()) if hasattr(row, "items") and type(row) is not dict else row for row in rows]
        weights = [x for row in rows for x in (row.values() if type(row) is dict else repeat(1, len(row)))]
    try:
        try:
            return _flattened(Index(links), rows, weights)
        except KeyError:  # some pages are only linked to
            return _flattened(Index(dict.fromkeys(chain(links, *rows))), rows, weights)
    except TypeError:
        raise ModelError("A page must be hashable. Use a tuple for a list.") from None


def _from_graph(graph: Any) -> Links:
    rows = dict(graph.adjacency())
    if graph.is_multigraph():
        flat = {u: [(v, edge) for v, edges in row.items() for edge in edges.values()] for u, row in rows.items()}
        weights = [edge.get("weight", 1) for row in flat.values() for _, edge in row]
        return _flattened(Index(rows), [[v for v, _ in row] for row in flat.values()], weights)
    weighted = any(chain.from_iterable(map(methodcaller("values"), rows.values())))
    found = [edge.get("weight", 1) for row in rows.values() for edge in row.values()] if weighted else None
    numbered = list(rows) == list(range(len(rows))) and set(map(type, chain.from_iterable(rows.values()))) == {int}
    return _flattened(Index(rows), rows.values(), found, by_position=numbered)


def _from_edges(edges: Sequence[Any]) -> Links:
    targets: dict[Hashable, list[Hashable]] = {}
    weights: dict[Hashable, list[Any]] = {}
    for edge in edges:
        try:
            u, v, *rest = edge
            if isinstance(edge, str | set) or len(rest) > 1:
                raise ValueError
            targets.setdefault(u, []).append(v)
            targets.setdefault(v, [])
        except (TypeError, ValueError):
            raise ModelError(f"{edge!r:.40} is not a link. Write (from, to) or (from, to, weight).") from None
        if rest or u in weights:
            if u not in weights:
                weights[u] = [1] * (len(targets[u]) - 1)
            weights[u] += rest or [1]
    flat = [x for u, row in targets.items() for x in weights.get(u) or repeat(1, len(row))] if weights else None
    return _flattened(Index(targets), targets.values(), flat)
