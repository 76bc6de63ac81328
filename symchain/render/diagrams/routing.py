"""Arrows that avoid the states, and labels that avoid everything. The states move apart until there is room."""

import cmath
import math
from collections.abc import Sequence

from symchain.render.diagrams.parts import Arrow, Box, Curve, Drawing, Scatter

_BENDS = (0.0, 0.2, 0.3, 0.45, 0.6, 0.8, 1.1)
_SPOTS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)
_LOOP_REACH = 2.3
_GROWTH = 1.15
_ROUNDS_FOR_CLEAR_LINES = 5
_MOST_ROUNDS = 25
_OVERLAP = 1_000
_INLINE = 5  # a label on its arrow is less neat than one beside it, but leaves no doubt whose it is


def draw(points: Sequence[complex], nodes: Sequence[Box], arrows: Sequence[Arrow], labels: Sequence[Box]) -> Drawing:
    """The boxes give sizes only."""
    between = [box.width for box, arrow in zip(labels, arrows) if arrow.source != arrow.target]
    level = all(point.imag == 0 for point in points)
    gap = max(2.4 if level else 3.8, max(between, default=0) + (0.3 if level else 1.5))
    across, up = max(box.width for box in nodes) + gap, nodes[0].height + gap
    tries: list[tuple[float, Drawing]] = []
    for count in range(_MOST_ROUNDS):
        scale = _GROWTH**count
        placed = [box._replace(centre=scale * complex(across * p.real, up * p.imag)) for p, box in zip(points, nodes)]
        curves = _curves(placed, arrows)
        for inline in (False, True)[: 1 + (count > 0)]:
            cost, boxes = _labels(placed, arrows, curves, labels, inline)
            tries.append((cost + count + _INLINE * inline, Drawing(placed, curves, boxes)))
        best, drawing = min(tries, key=lambda found: found[0])
        if best < count + 1 or (count >= _ROUNDS_FOR_CLEAR_LINES and best < _OVERLAP):
            break
    return drawing


def _bent(a: Box, b: Box, bend: float) -> Curve:
    """Bowed to the left of its direction by this share of its length."""
    span = b.centre - a.centre
    control = a.centre + span * (0.5 + 1j * bend)
    start, end = a.rim(control - a.centre), b.rim(control - b.centre)
    return Curve(start, start + (control - start) * 2 / 3, end + (control - end) * 2 / 3, end)


def _curves(nodes: Sequence[Box], arrows: Sequence[Arrow]) -> list[Curve]:
    links = {(arrow.source, arrow.target) for arrow in arrows}
    curves: dict[tuple[int, int], Curve] = {}
    states = Scatter(enumerate(nodes))
    for i, j in sorted(links - {(i, i) for i in range(len(nodes))}):
        length = abs(nodes[i].centre - nodes[j].centre)
        bends = (
            [min(1.3 / length, 0.25), *_BENDS[2:]]
            if (j, i) in links
            else [sign * x for x in _BENDS for sign in (1, -1)]
        )
        options = (_bent(nodes[i], nodes[j], bend) for bend in bends)
        clear = (c for c in options if all(k in (i, j) for dot in c.dots() for k in states.near(dot, 0.7)))
        curves[i, j] = next(clear, None) or _bent(nodes[i], nodes[j], bends[0])
    taken = Scatter((dot.centre, dot) for curve in curves.values() for dot in curve.dots())
    taken.add((box.centre, Box(box.centre, 0, 0)) for box in nodes)
    for i in [i for i, j in sorted(links) if i == j]:
        curves[i, i] = _loop(nodes[i], taken)
        taken.add((dot.centre, dot) for dot in curves[i, i].dots())
    return [curves[arrow.source, arrow.target] for arrow in arrows]


def _loop(node: Box, taken: Scatter[complex]) -> Curve:
    """On the side with most room, and on top if there is enough."""

    def room(direction: complex) -> float:
        tip = node.rim(direction) + 1.4 * direction
        return round(min([2.0, *(abs(x - tip) for x in taken.near(Box(tip, 0, 0), 2) if x != node.centre)]), 1)

    direction = max((cmath.rect(1, math.radians(angle)) for angle in (90, 0, 180, 270, 45, 135, 315, 225)), key=room)
    middle = node.rim(direction)
    start, end = (node.rim(middle + side * 0.42j * direction - node.centre) for side in (1, -1))
    reach = _LOOP_REACH * direction
    return Curve(start, start + reach * cmath.rect(1, 0.5), end + reach * cmath.rect(1, -0.5), end)


def _beside(curve: Curve, t: float, side: int, size: Box) -> Box:
    if not side:
        return size._replace(centre=curve.at(t))
    heading = curve.at(t + 0.01) - curve.at(t - 0.01)
    normal = side * 1j * heading / abs(heading)
    reach = (abs(normal.real) * size.width + abs(normal.imag) * size.height) / 2 + 0.2
    return size._replace(centre=curve.at(t) + reach * normal)


def _outer_side(curve: Curve, middle: complex) -> int:
    """1 for the left: the way that it bows, else away from the middle of the picture, else up."""
    span = curve.end - curve.start
    leanings = (((curve.first - curve.start) / span).imag, ((curve.start - middle) / span).imag, span.real, 1)
    return 1 if next(x for x in leanings if abs(x) > 1e-6) > 0 else -1


def _labels(
    nodes: Sequence[Box], arrows: Sequence[Arrow], curves: Sequence[Curve], sizes: Sequence[Box], inline: bool
) -> tuple[float, list[Box]]:
    """Each label in its best free spot, loops first, and the total cost of what they touch."""
    traces = [curve.dots() for curve in curves]
    lines, boxes = Scatter((k, dot) for k, dots in enumerate(traces) for dot in dots), Scatter[int]()
    states = Scatter(enumerate(nodes))
    placed: dict[int, Box] = {}
    total, middle = 0.0, sum(box.centre for box in nodes) / len(nodes)
    for k in sorted(range(len(arrows)), key=lambda k: (arrows[k].source != arrows[k].target, len(traces[k]))):
        curve, loop = curves[k], arrows[k].source == arrows[k].target
        outer = _outer_side(curve, middle)
        sides = [outer] if loop else [0] if inline else [outer, -outer]
        options = [(t, side) for side in sides for t in _SPOTS[: 5 if loop else None]]
        best: tuple[float, Box] | None = None
        for t, side in options:
            box = _beside(curve, t, side, sizes[k])
            cost = abs(t - 0.5) / 4 + 0.08 * (side == -outer)
            cost += _OVERLAP * (len(states.near(box, 0.1)) + len(boxes.near(box, 0.1)))
            cost += 0.5 * len(boxes.near(box, 0.9))  # lest two read as one
            cost += (2 if inline else 6) * len(lines.near(box, 0.1 if inline else 0.5) - {k})
            best = (cost, box) if best is None or cost < best[0] else best
            if cost < 0.2:
                break
        assert best is not None
        total, placed[k] = total + best[0] * (best[0] >= 1), best[1]
        boxes.add([(k, best[1])])
    return total, [placed[k] for k in range(len(arrows))]
