"""A document as data, written out as terminal text, Markdown, HTML, LaTeX or PDF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Self

from symchain.render.blocks import Block, Display, Figure, Heading, Line, PageBreak, Table
from symchain.render.rewriting import in_decimals, rewritten
from symchain.render.writers import html, latex, markdown, pdf, text

__all__ = ["Block", "Display", "Document", "Figure", "Heading", "Line", "PageBreak", "Table"]


@dataclass(frozen=True, repr=False)
class Document:
    blocks: Sequence[Block]

    def text(self) -> str:
        """For a terminal."""
        return text.page(self.blocks)

    def markdown(self) -> str:
        """With mathematics between dollar signs, as Jupyter and GitHub show it."""
        return markdown.page(self.blocks)

    def html(self, document: bool = False) -> str:
        """With mathematics in MathML, so that it needs no script or font. `document` makes a whole page."""
        return html.page(self.blocks) if document else html.Html().body(self.blocks)

    def latex(self, document: bool = False) -> str:
        """A fragment that needs amsmath, amssymb, graphicx and, for a diagram, tikz; or a whole file for pdflatex."""
        return latex.page(self.blocks) if document else latex.Latex().body(self.blocks)

    def pdf(self) -> bytes:
        """The whole document, typeset by pdflatex."""
        return pdf.page(self.blocks)

    def in_decimals(self) -> Self:
        """The same page with 0.35 for 7/20. A fraction that is no short decimal stays."""
        return replace(self, blocks=[rewritten(block, in_decimals) for block in self.blocks])

    def rendered(self, form: str) -> bytes:
        """The content of a file in one of the formats of `render.writers`."""
        content = import_module(f"symchain.render.writers.{form}").page(self.blocks)
        return content if isinstance(content, bytes) else f"{content}\n".encode()

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()
