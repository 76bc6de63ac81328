"""A document as text for a terminal."""

from collections.abc import Iterator, Sequence
from textwrap import indent, wrap
from typing import Any

from symchain.render.blocks import Block, Display, Figure, Heading, Line, PageBreak, Table
from symchain.render.formulas import Equation, written
from symchain.render.grids import Grid, columns_text

COLUMNS = 100
_JOINERS = "\u200c\u200d"  # which emoji and some scripts are spelt with
_TIE = "\0"  # a space at which a line may not break


def _plain(part: Any) -> str:
    return written(part, latex=False)


def _safe(words: str) -> str:
    """Without the control characters that a terminal would act on."""
    if words.isprintable():
        return words
    return "".join(c if c.isprintable() or c in _JOINERS else " " if c.isspace() else "�" for c in words)


def _wrapped(text: str, later: str = "") -> list[str]:
    lines = wrap(text, COLUMNS, subsequent_indent=later, break_long_words=False, break_on_hyphens=False)
    return [line.replace(_TIE, " ") for line in lines]


def _paragraph(line: Line) -> list[str]:
    text = line.written(_safe, lambda part: plain.replace(" ", _TIE) if len(plain := _plain(part)) < COLUMNS else plain)
    return _wrapped(text)


def _displayed(display: Display) -> Iterator[str]:
    for place, item in enumerate(display.items, start=1):
        text = "⋮" if item is ... else _plain(item)
        if isinstance(item, Equation) and item.note:
            text = text + "  " + Line(*item.note).written(_safe, _plain)
        if "\n" in text:
            yield from (line.rstrip() for line in text.strip("\n").splitlines())
        elif len(text) > COLUMNS and isinstance(item, Equation) and len(item.sides) > 2 and not item.note:
            left = _plain(item.sides[0])
            for count, (relation, side) in enumerate(zip(item.relations, item.sides[1:])):
                margin = " " * min(len(left), 20)
                yield from _wrapped(f"{margin if count else left} {relation} {_plain(side)}", margin + "   ")
        else:
            yield from _wrapped(text + display.end * (place == len(display.items)), "    ")


def _lines(block: Block) -> list[str]:
    match block:
        case Line():
            return _paragraph(block)
        case Display():
            return [("  ▶ " if block.boxed and not place else "    ") + x for place, x in enumerate(_displayed(block))]
        case Grid():
            return block.text().splitlines()
        case Table():
            header, *rows = ([cell.written(_safe, _plain) for cell in row] for row in block.lines)
            return columns_text(header, rows, block.sides.replace("p", "l"))
        case Figure():
            return ["", *(f"    {line}" for line in block.picture.text().splitlines())]
    return []


def page(blocks: Sequence[Block]) -> str:
    margin = "  " * any(isinstance(block, Heading) for block in blocks)
    lines = []
    for block in blocks:
        if isinstance(block, Heading) and block.level == 4:
            lines += ["", f"{margin}{_safe(block.title)}."]
        elif isinstance(block, Heading):
            lines += ["", _safe(block.title), *["=" * len(block.title)] * (block.level == 1)]
        elif not isinstance(block, PageBreak):
            lines.append(indent("\n".join(_lines(block)), margin))
    return "\n".join(lines).strip("\n")
