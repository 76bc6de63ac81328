"""The directed graph of a sparse matrix."""

from collections.abc import Collection, Iterable, Sequence

import rustworkx


class Graph:
    def __init__(self, successors: Sequence[Iterable[int]]) -> None:
        self._graph: rustworkx.PyDiGraph[None, None] = rustworkx.PyDiGraph()
        self._graph.add_nodes_from([None] * len(successors))
        self._graph.add_edges_from_no_data([(i, j) for i, row in enumerate(successors) for j in row])

    def _without(self, nodes: Collection[int]) -> "rustworkx.PyDiGraph[None, None]":
        graph = self._graph.copy()
        graph.remove_nodes_from(list(nodes))
        return graph

    def components(self, starts: Iterable[int] | None = None, stop: Collection[int] = ()) -> list[list[int]]:
        """The strong components met from `starts` before `stop`; each comes after all those that it leads to."""
        graph = self._without(stop) if stop or starts is not None else self._graph
        if starts is not None:
            reached = _reached(graph, [start for start in starts if start not in stop])
            if len(reached) < len(graph):
                graph.remove_nodes_from(list(set(graph.node_indices()) - reached))
        return rustworkx.strongly_connected_components(graph)

    def descendants(self, starts: Iterable[int], stop: Collection[int] = ()) -> set[int]:
        """The nodes reached from `starts`, themselves included, without entering `stop`."""
        return _reached(self._without(stop), [start for start in starts if start not in stop])

    def ancestors(self, ends: Iterable[int], stop: Collection[int] = ()) -> set[int]:
        """The nodes that lead to `ends`, themselves included, without entering `stop`."""
        graph = self._without(stop)
        graph.reverse()
        return _reached(graph, [end for end in ends if end not in stop])


def _reached(graph: "rustworkx.PyDiGraph[None, None]", starts: list[int]) -> set[int]:
    root = graph.add_node(None)
    graph.add_edges_from_no_data([(root, start) for start in starts])
    reached = rustworkx.descendants(graph, root)
    graph.remove_node(root)
    return reached
