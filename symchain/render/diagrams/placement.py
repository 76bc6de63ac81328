"""Where the states go: the best of a few arrangements, with neighbours about one unit apart."""

import cmath
import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

import rustworkx

from symchain.render.diagrams.parts import GAP

Link = tuple[int, int]
_SPRING_SEEDS = 8


def places(labels: Sequence[Hashable], links: Sequence[Link]) -> list[complex]:
    """`links` are the arrows between different states."""
    size, pairs = len(labels), sorted({(min(link), max(link)) for link in links})
    if (order := list(range(size)) if GAP in labels else _path_order(size, pairs)) is not None:
        return [complex(order.index(i)) for i in range(size)]
    if _is_lattice(labels):
        return [complex(*label) for label in labels]  # type: ignore[misc]
    line = [[complex(i) for i in range(size)]] * _is_ladder(size, pairs)
    candidates = [*line, _layers(size, links), _circle(size), *_springs(size, pairs)]
    return min(candidates, key=lambda points: _untidiness(points, pairs) + 0.01 * candidates.index(points))


def _is_lattice(labels: Sequence[Hashable]) -> bool:
    return all(isinstance(x, tuple) and len(x) == 2 and all(type(k) is int and abs(k) < 12 for k in x) for x in labels)


def _is_ladder(size: int, pairs: Sequence[Link]) -> bool:
    return size > 4 and all((i, i + 1) in pairs for i in range(size - 1))


def _path_order(size: int, pairs: Sequence[Link]) -> list[int] | None:
    """An order in which only neighbours are linked, as in a birth-death chain."""
    if all(j == i + 1 for i, j in pairs):
        return list(range(size))
    near = [[j for pair in pairs if i in pair for j in pair if j != i] for i in range(size)]
    order = [i for i in range(size) if len(near[i]) == 1][:1]
    while order and len(onward := [j for j in near[order[-1]] if j not in order]) == 1:
        order += onward
    return order if len(order) == size == len(pairs) + 1 else None


def _circle(size: int) -> list[complex]:
    radius, first = 0.5 / math.sin(math.pi / size), math.pi / 2 + math.pi / size * (size % 2 == 0)
    return [cmath.rect(radius, first - 2 * math.pi * i / size) for i in range(size)]


def _layers(size: int, links: Sequence[Link]) -> list[complex]:
    """Columns by the number of moves from the states that nothing enters, or else from the first."""
    entered = {j for _, j in links}
    column, points = [i for i in range(size) if i not in entered] or [0], {}  # type: ignore[var-annotated]
    depth = 0
    while column:
        points |= {i: complex(depth, (len(column) - 1) / 2 - place) for place, i in enumerate(column)}
        following = dict.fromkeys(j for i in column for source, j in links if source == i and j not in points)
        column, depth = list(following) or [i for i in range(size) if i not in points][:1], depth + 1
    return [points[i] for i in range(size)]


def _springs(size: int, pairs: Sequence[Link]) -> Iterator[list[complex]]:
    graph = rustworkx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from_no_data(list(pairs))
    for seed in range(_SPRING_SEEDS):
        found = rustworkx.spring_layout(graph, seed=seed, num_iter=300)
        points = [complex(*found[i]) for i in range(size)]
        turn = cmath.sqrt(sum(point * point for point in points) or 1)  # the long axis, which is laid level
        points = [point / turn for point in points]
        unit = min(abs(a - b) for a, b in combinations(points, 2)) or 1
        yield [(point if points[0].real <= 0 else -point.conjugate()) / unit for point in points]


def _side(a: complex, b: complex, c: complex) -> float:
    return ((b - a).conjugate() * (c - a)).imag


def _distance(point: complex, a: complex, b: complex) -> float:
    along = min(max(((point - a) / (b - a)).real, 0), 1) if a != b else 0
    return abs(point - a - along * (b - a))


def _untidiness(points: Sequence[complex], pairs: Sequence[Link]) -> float:
    segments = [(points[i], points[j]) for i, j in pairs]
    level = all(point.imag == 0 for point in points)
    # Arcs over a line cross as chords of a parabola do.
    chords = [(a + 1j * a * a, b + 1j * b * b) for a, b in segments] if level else segments
    crossings = sum(
        _side(a, b, c) * _side(a, b, d) < -1e-9 and _side(c, d, a) * _side(c, d, b) < -1e-9
        for (a, b), (c, d) in combinations(chords, 2)
    )
    detours = sum(any(_distance(p, a, b) < 0.35 for p in points if p not in (a, b)) for a, b in segments)
    stretch = 0 if level else sum(abs(a - b) - 1 for a, b in segments) / len(segments)
    height = max(point.imag for point in points) - min(point.imag for point in points)
    return crossings + detours * (0.4 if level else 1.5) + stretch + 0.3 * height
