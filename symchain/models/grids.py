"""The gridworld: a decision process on the squares of a maze, in which moves slip."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from symchain.algebra.decimals import decimal
from symchain.algebra.values import read_count, read_values
from symchain.applications.decisions import MDP, Plan
from symchain.errors import ModelError
from symchain.formats.table import check_size
from symchain.render.boards import Board, Square
from symchain.render.labels import quoted
from symchain.render.printers import as_text

Cell = tuple[int, int]
MOVES: dict[Hashable, Cell] = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}
END = "done"
_CLASSIC = """
. . . +1
. # . -1
. . . .
"""
_OPEN = (".", "_", "S")
_DIGITS_SHOWN = 3


class Gridworld(MDP):
    """The `MDP` that `gridworld` builds, which can also draw itself."""

    def __init__(
        self,
        size: Cell,
        walls: frozenset[Cell],
        exits: Mapping[Cell, Any],
        living: Any,
        discount: Any,
        noise: Any,
        assume: Any = None,
    ) -> None:
        living, discount, noise, *prizes = read_values([living, discount, noise, *exits.values()])
        if noise.is_number and not 0 <= noise <= 1:
            raise ModelError(f"The noise is {noise}. It must lie between 0 and 1.")
        exits = dict(zip(exits, prizes))
        cells = dict.fromkeys((x, y) for y in range(1, size[1] + 1) for x in range(1, size[0] + 1))
        cells = dict.fromkeys(cell for cell in cells if cell not in walls)
        chances = [[ahead * (1 - noise) + sides * noise / 2 for sides in range(3)] for ahead in range(2)]

        def law(x: int, y: int, dx: int, dy: int) -> dict[Cell, Any]:
            tried = ((x + dx, y + dy), (x + dy, y + dx), (x - dy, y - dx))
            ahead, *sides = (cell if cell in cells else (x, y) for cell in tried)
            return {cell: chances[cell == ahead][sides.count(cell)] for cell in (ahead, *sides)}

        transitions: dict[Hashable, Any] = {
            cell: {"exit": {END: 1}} if cell in exits else {action: law(*cell, *step) for action, step in MOVES.items()}
            for cell in cells
        }
        super().__init__(transitions | {END: {}}, {cell: exits.get(cell, living) for cell in cells}, discount, assume)
        self._given = dict(size=size, walls=walls, exits=exits, living=living, discount=discount, noise=noise)  # noqa: C408

    def _board(self, values: Mapping[Hashable, Any], actions: Mapping[Hashable, Any]) -> Board:
        (columns, rows), walls, exits = (self._given[name] for name in ("size", "walls", "exits"))

        def square(cell: Cell) -> Square | None:
            value = values.get(cell, exits.get(cell))
            if value is not None and value.is_number and value.is_finite and not value.is_Integer:
                value = decimal(value, _DIGITS_SHOWN)
            arrows = [MOVES[action] for action in actions.get(cell, ()) if action in MOVES]
            return None if cell in walls else Square(value, arrows, cell in exits)

        return Board([[square((x, y)) for x in range(1, columns + 1)] for y in range(rows, 0, -1)])

    def diagram(self) -> Board:
        """The squares, walls and exits. It has `tikz()` and `svg()`.

        >>> gridworld().diagram()
        .  .  .   [1]
        .  #  .  [-1]
        .  .  .     .
        """
        return self._board({}, {})

    def picture(self, shown: Any = None) -> Board:
        """The values, to three digits, and arrows: of the optimum, or of a given plan, policy or `Vector` of values.

        >>> gridworld(living="-0.04").picture()
        0.812 →  0.868 →  0.918 →      [1]
        0.762 ↑        #  0.660 ↑     [-1]
        0.705 ↑  0.655 ←  0.611 ←  0.388 ←
        """
        if shown is None:
            plan = self.solve()
            tied = not self._choices.undiscounted  # without a discount, tied moves may lead round in a circle
            return self._board(plan.values.to_dict(), plan.best_actions) if tied else self.picture(plan)
        if isinstance(shown, Plan):
            return self._board(shown.values.to_dict(), {cell: [action] for cell, action in shown.policy.items()})
        if hasattr(shown, "to_dict"):
            return self._board(shown.to_dict(), self.best_actions(shown))
        values = self.evaluate(shown).to_dict()
        chosen = {cell: shown(cell) for cell in self.states[:-1]} if callable(shown) else shown
        return self._board(values, {cell: x if isinstance(x, Mapping) else [x] for cell, x in chosen.items()})

    def __repr__(self) -> str:
        living, discount, noise = (as_text(self._given[name]) for name in ("living", "discount", "noise"))
        head = f"Gridworld with living reward {living}, discount {discount} and noise {noise}{self._scope_note()}"
        return f"{head}\n{self.diagram().text()}"

    def _repr_svg_(self) -> str:
        return self.diagram().svg()


def _read_layout(layout: Any) -> tuple[Cell, set[Cell], dict[Cell, Any]]:
    """The size, the walls and the exits."""
    if not isinstance(layout, Iterable):
        raise ModelError("Give the layout as text, as a list of rows, or as (columns, rows).")
    layout = layout.tolist() if hasattr(layout, "tolist") else layout
    lines: list[Any] = layout.splitlines() if isinstance(layout, str) else list(layout)
    if len(lines) == 2 and all(type(x) is int for x in lines):
        return (read_count(lines[0], "The number of columns"), read_count(lines[1], "The number of rows")), set(), {}
    rows = [re.findall(r"[^\s,|]+", line) if isinstance(line, str) else line for line in lines]
    rows = [row for row in rows if row != []]
    if all(isinstance(row, list) and len(row) == 1 and re.search("[.#]", str(row[0])) for row in rows):
        if any(re.search(r"\d\.\d", str(row[0])) for row in rows):
            raise ModelError("A point between digits may be a decimal point or a square. Put spaces between squares.")
        rows = [re.findall(r"[-+]?\d+|.", str(row[0])) for row in rows]  # typed without spaces
    if not rows or not all(isinstance(row, list | tuple) and len(row) == len(rows[0]) for row in rows):
        raise ModelError("Each row of the layout must have the same number of squares, with spaces between them.")
    marks = {(x, y): mark for y, row in enumerate(rows[::-1], 1) for x, mark in enumerate(row, 1)}
    if None in marks.values():
        raise ModelError('None in a layout may be an open square or a wall. Write "." or "#".')
    exits = {cell: mark for cell, mark in marks.items() if mark not in (*_OPEN, "#")}
    return (len(rows[0]), len(rows)), {cell for cell, mark in marks.items() if mark == "#"}, exits


def gridworld(
    layout: Any = _CLASSIC,
    living: Any = 0,
    discount: Any = 1,
    noise: Any = "1/5",
    *,
    walls: Iterable[Cell] = (),
    exits: Mapping[Cell, Any] | None = None,
    assume: Any = None,
) -> Gridworld:
    """A maze whose squares are (column, row), from (1, 1) at the lower left, as an `MDP` with a `picture()`.

    `layout` is text with "." for a square, "#" for a wall and its prize for an exit; or `(columns, rows)`, with `walls`
    and `exits` listed. A move N, E, S or W pays `living`, slips to each side with half of `noise`, and stays put at a
    wall. In an exit the only action, "exit", pays the prize and leads to the state "done".

    >>> gridworld("10 . . . 1", discount="0.1", noise=0).picture()
    [10]  1 ←  0.100 ←  0.100 →  [1]
    """
    size, blocked, prizes = _read_layout(layout)
    check_size(size[0] * size[1], 3 * len(MOVES) * size[0] * size[1])
    if not isinstance(walls, Iterable) or not isinstance(exits, Mapping | None):
        raise ModelError("Give the walls as a list of squares (column, row), and the exits as {square: prize}.")
    listed = [tuple(cell) if isinstance(cell, list) else cell for cell in walls]
    for cell in (*listed, *(exits or {})):
        if not isinstance(cell, tuple) or len(cell) != 2 or not all(x in range(1, n + 1) for x, n in zip(cell, size)):
            raise ModelError(f"There is no square {quoted(cell)}. They run from (1, 1) to {quoted(size)}.")
    blocked, prizes = blocked.union(listed), prizes | dict(exits or {})
    if both := sorted(blocked & prizes.keys()):
        raise ModelError(f"The square {quoted(both[0])} is both a wall and an exit. Make it one of them.")
    if len(blocked) == size[0] * size[1]:
        raise ModelError("The grid has no open square. Give it at least one.")
    return Gridworld(size, frozenset(blocked), prizes, living, discount, noise, assume)
