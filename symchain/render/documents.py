"""A short document as data, written out as terminal text, Markdown or LaTeX."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from symchain.render.grids import Grid
from symchain.render.labels import escape_latex, escape_markdown
from symchain.render.printers import as_latex, as_text


@dataclass(frozen=True)
class Heading:
    title: str


class Line(tuple[Any, ...]):
    """A paragraph of strings, which are plain text, and SymPy objects, which are mathematics."""

    def __new__(cls, *parts: Any) -> "Line":
        return super().__new__(cls, parts)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def written(self, words: Callable[[str], str], mathematics: Callable[[Any], str]) -> str:
        return "".join(words(part) if isinstance(part, str) else mathematics(part) for part in self)


Block = Heading | Line | Grid


@dataclass(frozen=True, repr=False)
class Document:
    blocks: Sequence[Block]

    def text(self) -> str:
        lines = []
        for block in self.blocks:
            if isinstance(block, Heading):
                lines += ["", block.title]
            else:
                lines.append(indent(block.text() if isinstance(block, Grid) else block.written(str, as_text), "  "))
        return "\n".join(lines).strip("\n")

    def markdown(self) -> str:
        return self._marked_up("### {}", "$$\n{}\n$$", escape_markdown)

    def latex(self, document: bool = False) -> str:
        """A fragment that needs amsmath and amssymb, or with `document` a whole file for pdflatex."""
        body = self._marked_up(r"\subsection*{{{}}}", "\\[\n{}\n\\]", escape_latex)
        preamble = "\\documentclass{article}\n\\usepackage{amsmath,amssymb}\n\\begin{document}"
        return f"{preamble}\n\n{body}\n\n\\end{{document}}" if document else body

    def _marked_up(self, heading: str, display: str, escape: Callable[[str], str]) -> str:
        return "\n\n".join(
            heading.format(escape(block.title))
            if isinstance(block, Heading)
            else display.format(block.latex())
            if isinstance(block, Grid)
            else block.written(escape, lambda value: f"${as_latex(value)}$")
            for block in self.blocks
        )

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()
