"""A document as LaTeX, Markdown or HTML. All three set their mathematics from the same LaTeX."""

from __future__ import annotations

import base64
import html
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

from symchain.render.blocks import Block, Display, Figure, Heading, Line, PageBreak, Picture, Table, mathematics
from symchain.render.fitting import PAGE, Aligned, Fitter
from symchain.render.formulas import Equation, written
from symchain.render.grids import Grid, bordered
from symchain.render.labels import escape_latex, escape_markdown, with_glyphs, words_latex
from symchain.render.measure import width

_WIDEST_INLINE = 24.0
_GAP = r" \qquad "


class Markup(ABC):
    page_break = ""

    @abstractmethod
    def words(self, text: str) -> str: ...

    @abstractmethod
    def inline(self, latex: str) -> str: ...

    @abstractmethod
    def display(self, lines: Sequence[Aligned]) -> str: ...

    @abstractmethod
    def heading(self, heading: Heading) -> str: ...

    @abstractmethod
    def table(self, table: Table) -> str: ...

    @abstractmethod
    def figure(self, picture: Picture) -> str: ...

    def paragraph(self, text: str) -> str:
        return text

    def joined(self, parts: Sequence[tuple[Block, str]]) -> str:
        return "\n\n".join(text for _, text in parts if text)

    def line(self, line: Line) -> str:
        return line.written(self.words, lambda part: self.inline(written(part, latex=True)))

    def body(self, blocks: Sequence[Block]) -> str:
        parts: list[tuple[Block, str]] = []
        context = cache(lambda: " ".join(written(x, True) for block in blocks for x in mathematics(block)))
        fitter = Fitter(context)
        for block in chain.from_iterable(map(_without_long_inlines, blocks)):
            match block:
                case Heading():
                    parts.append((block, self.heading(block)))
                    fitter = Fitter(context)
                case Line():
                    parts.append((block, self.paragraph(self.line(block))))
                case Display():
                    *lines, last = _lines(block, fitter)
                    if definitions := fitter.definitions(block.end):
                        last = Aligned(last.left, last.right.removesuffix(block.end))
                    parts.append((block, self.display([*lines, last])))
                    if definitions:
                        parts += [(Line("where"), self.paragraph("where")), (block, self.display(definitions))]
                case Table():
                    parts.append((block, self.table(block)))
                case Figure():
                    parts.append((block, self.figure(block.picture)))
                case PageBreak():
                    parts.append((block, self.page_break))
        return self.joined(parts)


def _without_long_inlines(block: Block) -> Iterator[Block]:
    """Mathematics that is too wide for a line of text is displayed, and takes its punctuation along."""
    if not isinstance(block, Line):
        yield Display([block]) if isinstance(block, Grid) else block
        return
    held: list[Any] = []
    parts = list(block)
    while parts:
        part = parts.pop(0)
        if isinstance(part, str) or (width(latex := written(part, True)) <= _WIDEST_INLINE and r"\begin" not in latex):
            held.append(part)
            continue
        end = parts[0][:1] if parts and isinstance(parts[0], str) and parts[0][:1] in ".,;" else ""
        parts[:1] = [parts[0][len(end) :].lstrip()] if parts and isinstance(parts[0], str) else parts[:1]
        yield from [Line(*held)] * any(map(_is_visible, held))
        yield Display([part], end)
        held = []
    yield from [Line(*held)] * any(map(_is_visible, held))


def _is_visible(part: Any) -> bool:
    return not isinstance(part, str) or bool(part.strip())


def _lines(display: Display, fitter: Fitter) -> list[Aligned]:
    items, indent = display.items, fitter.indent(display.items)
    lines: list[Aligned] = []
    for place, item in enumerate(items, start=1):
        if item is ...:
            lines.append(Aligned("", r"\ \vdots"))
            continue
        note = Line(*item.note if isinstance(item, Equation) else ())
        after = r"\quad " * bool(note) + note.written(words_latex, lambda part: written(part, latex=True))
        tabular = isinstance(item.sides[-1] if isinstance(item, Equation) else item, Grid)
        mark = "" if tabular or display.boxed else display.end if place == len(items) else ","
        lines += fitter.lines(item, indent, after + mark)
    flat = _GAP.join(f"{left} {right}".strip() for left, right in lines)
    if len(lines) == len(items) and ... not in items and width(flat) <= fitter.page - 1:
        lines = [Aligned("", flat)]
    if display.boxed and len(lines) == 1 and width(flat) <= fitter.page - 1:
        return [Aligned("", rf"\boxed{{{flat}}}")]
    return lines


def _aligned(lines: Sequence[Aligned], environment: str) -> str:
    rows = (f"{left} &{right}".strip() for left, right in lines)
    return rf"\begin{{{environment}}}" + "\n" + " \\\\\n".join(rows) + "\n" + rf"\end{{{environment}}}"


def _alone(line: Aligned) -> str:
    return f"{line.left} {line.right}".strip()


class Latex(Markup):
    page_break = r"\clearpage"

    def words(self, text: str) -> str:
        return escape_latex(text)

    def inline(self, latex: str) -> str:
        return f"${latex}$"

    def display(self, lines: Sequence[Aligned]) -> str:
        room = PAGE + 2 - max(width(left) for left, _ in lines)
        lines = [Aligned(left, _shrunk(right, room) if width(right) > room else right) for left, right in lines]
        return bordered(f"\\[\n{_alone(lines[0])}\n\\]" if len(lines) == 1 else _aligned(lines, "align*"))

    def heading(self, heading: Heading) -> str:
        if heading.level == 4:
            return rf"\textit{{{self.words(heading.title)}.}}"
        return rf"\{'sub' * (heading.level - 1)}section*{{{self.words(heading.title)}}}"

    def table(self, table: Table) -> str:
        """In pieces that each fit a page, since a plain `tabular` cannot break."""
        header, *rows = table.lines
        sizes = [max(map(_cell_width, column)) + 1.1 for column in zip(header, *rows)]
        fixed = sum(size for size, side in zip(sizes, table.sides) if side != "p")
        share = max((PAGE - fixed) / (table.sides.count("p") or 1) - 1.1, 10)
        wrapped = [side == "p" and size > share for size, side in zip(sizes, table.sides)]
        columns = "".join(
            f"p{{{share:.1f}em}}" if w else side.replace("p", "l") for w, side in zip(wrapped, table.sides)
        )
        total = sum(share + 1.1 if w else size for w, size in zip(wrapped, sizes))
        step, pieces = 8 if any(wrapped) else 30, []
        for top in range(0, len(rows) or 1, step):
            first, *others = ("{}" + " & ".join(map(self.line, row)) for row in (header, *rows[top : top + step]))
            body = "\n".join([rf"{first} \\ \hline", *(rf"{line} \\" for line in others)])
            text = f"\\begin{{tabular}}{{{columns}}}\n{body}\n\\end{{tabular}}"
            text = rf"\resizebox{{\linewidth}}{{!}}{{{text}}}" if total > PAGE + 2 else text
            pieces.append(f"\\begin{{center}}\\renewcommand{{\\arraystretch}}{{1.3}}\n{text}\n\\end{{center}}")
        return "\n".join(pieces)

    def figure(self, picture: Picture) -> str:
        return f"\\begin{{center}}\n{picture.tikz()}\n\\end{{center}}"

    def joined(self, parts: Sequence[tuple[Block, str]]) -> str:
        """A display stays in the paragraph of the sentence that it is part of."""
        text, before = "", None
        for block, part in parts:
            continues = isinstance(before, Display) and part[:1].islower()
            if isinstance(before, Heading) and before.level == 4:
                text, before = f"{text} {part}", block
                continue
            if isinstance(before, Line) and (isinstance(block, Figure) or getattr(block, "level", 0) == 4):
                text += r"\par\nopagebreak"  # a question stays with its picture and its solution
            text += ("\n" if continues or (isinstance(block, Display) and isinstance(before, Line)) else "\n\n") + part
            before = block
        return text.strip("\n")


def _cell_width(cell: Line) -> float:
    return sum(width(words_latex(part) if isinstance(part, str) else written(part, latex=True)) for part in cell)


def _shrunk(latex: str, room: float) -> str:
    """The last resort, for what has no place to break."""
    return rf"\resizebox{{{room / (PAGE + 4):.2f}\linewidth}}{{!}}{{$\displaystyle {latex}$}}"


class Markdown(Markup):
    page_break = "---"

    def words(self, text: str) -> str:
        return escape_markdown(re.sub(r"\s", " ", text))

    def inline(self, latex: str) -> str:
        return f"${with_glyphs(latex).strip()}$"

    def display(self, lines: Sequence[Aligned]) -> str:
        return f"$$\n{with_glyphs(_alone(lines[0]) if len(lines) == 1 else _aligned(lines, 'aligned'))}\n$$"

    def heading(self, heading: Heading) -> str:
        return f"{'#' * (heading.level + (heading.level > 1))} {self.words(heading.title)}"

    def table(self, table: Table) -> str:
        header, *rows = ([re.sub(r"(?<!\\)\|", r"\\vert ", self.line(cell)) for cell in row] for row in table.lines)
        rule = ["--:" if side == "r" else "---" for side in table.sides]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))

    def figure(self, picture: Picture) -> str:
        return f"![Diagram](data:image/svg+xml;base64,{base64.b64encode(picture.svg().encode()).decode()})"


class Html(Markup):
    page_break = "<hr>"

    def words(self, text: str) -> str:
        return html.escape(text)

    def inline(self, latex: str) -> str:
        return _mathml(latex, "inline")

    def display(self, lines: Sequence[Aligned]) -> str:
        latex = _alone(lines[0]) if len(lines) == 1 else _aligned(lines, "align*")
        return f'<div class="display">{_mathml(latex, "block")}</div>'

    def heading(self, heading: Heading) -> str:
        return f"<h{heading.level}>{self.words(heading.title)}</h{heading.level}>"

    def paragraph(self, text: str) -> str:
        return f"<p>{text}</p>"

    def table(self, table: Table) -> str:
        styles = [' class="right"' * (side == "r") for side in table.sides]
        rows = (
            "".join(f"<{tag}{style}>{self.line(cell)}</{tag}>" for cell, style in zip(row, styles))
            for row, tag in zip(table.lines, ["th", *["td"] * len(table.rows)])
        )
        return "<table>\n" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>"

    def figure(self, picture: Picture) -> str:
        return f"<figure>{picture.svg()}</figure>"


def _mathml(latex: str, display: str) -> str:
    from latex2mathml.converter import convert

    return convert(with_glyphs(re.sub(r"\\\\\[\d+(?:pt|ex)\]", r"\\\\ ", latex)), display=display)
