"""A document for pdflatex."""

import re
from collections.abc import Sequence

from symchain.render.blocks import Block, Display, Figure, Heading, Line, Picture, Table
from symchain.render.fitting import PAGE, Aligned
from symchain.render.formulas import written
from symchain.render.labels import escape_latex, words_latex
from symchain.render.markup import Markup, stacked
from symchain.render.measure import width

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amssymb,graphicx%s}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5\baselineskip}
\setlength{\emergencystretch}{8em}
\allowdisplaybreaks
"""
_LABELLED = re.compile(r"\\begin\{array\}\{c\|c+\}\n( & .*) \\\\ \\hline\n((?:.*\n)+?)\\end\{array\}")


def page(blocks: Sequence[Block]) -> str:
    preamble = _PREAMBLE % (",tikz" * any(isinstance(block, Figure) for block in blocks))
    return f"{preamble}\\begin{{document}}\n\n{Latex().body(blocks)}\n\n\\end{{document}}"


class Latex(Markup):
    page_break = r"\clearpage"

    def words(self, text: str) -> str:
        return escape_latex(text)

    def inline(self, latex: str) -> str:
        return f"${latex}$"

    def display(self, lines: Sequence[Aligned]) -> str:
        room = PAGE + 2 - max(width(left) for left, _ in lines)
        lines = [Aligned(left, _shrunk(right, room) if width(right) > room else right) for left, right in lines]
        return _bordered(f"\\[\n{stacked(lines)}\n\\]" if len(lines) == 1 else stacked(lines))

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
        pieces, before = [], None
        for block, part in parts:
            pieces += [_joint(before, block, part), part]
            before = block
        return "".join(pieces).strip("\n")


def _joint(before: Block | None, block: Block, part: str) -> str:
    """A display stays in the paragraph of its sentence, and a question on the page of its picture and its solution."""
    if isinstance(before, Heading) and before.level == 4:
        return " "
    if isinstance(before, Line) and (isinstance(block, Figure) or getattr(block, "level", 0) == 4):
        return "\\par\\nopagebreak\n\n"
    continues = isinstance(before, Display) and part[:1].islower()
    return "\n" if continues or (isinstance(block, Display) and isinstance(before, Line)) else "\n\n"


def _cell_width(cell: Line) -> float:
    return sum(width(words_latex(part) if isinstance(part, str) else written(part, latex=True)) for part in cell)


def _shrunk(latex: str, room: float) -> str:
    """The last resort, for what has no place to break."""
    return rf"\resizebox{{{room / (PAGE + 4):.2f}\linewidth}}{{!}}{{$\displaystyle {latex}$}}"


def _bordered(latex: str) -> str:
    """With each matrix in brackets and its labels, smaller, outside them. TeX can set that, and a browser cannot."""

    def matrix(found: re.Match[str]) -> str:
        header = found[1].replace(" & ", r" & \scriptstyle ")
        rows = "".join(rf"\scriptstyle {row}" for row in found[2].splitlines(keepends=True))
        rows = rows.replace(" \\\\[3pt]\n", " \\cr\\noalign{\\kern3pt}\n").replace(" \\\\\n", " \\cr\n")
        return f"\\bordermatrix{{{header} \\cr\n{rows}}}"

    return _LABELLED.sub(matrix, latex)
