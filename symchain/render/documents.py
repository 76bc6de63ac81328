"""A document as data, written out as terminal text, Markdown, HTML, LaTeX or PDF."""

import html
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from symchain.errors import SymchainError
from symchain.render.blocks import Block, Display, Figure, Heading, Line, PageBreak, Table
from symchain.render.markup import Html, Latex, Markdown
from symchain.render.plaintext import plain_text
from symchain.render.rewriting import in_decimals, rewritten

__all__ = ["Block", "Display", "Document", "Figure", "Heading", "Line", "PageBreak", "Table"]

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amssymb,graphicx%s}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5\baselineskip}
\setlength{\emergencystretch}{8em}
\allowdisplaybreaks
"""
_STYLE = """
body { font: 17px/1.5 Georgia, serif; max-width: 46em; margin: 2em auto; padding: 0 1em }
.display { overflow-x: auto; overflow-y: hidden; padding: 0.3em 0 }
figure { text-align: center; margin: 1em 0 } svg { max-width: 100%; height: auto }
table { border-collapse: collapse; margin: 1em auto } th { border-bottom: 1px solid }
th, td { padding: 0.2em 0.7em; text-align: left; vertical-align: top } .right { text-align: right }
menclose { border: 1px solid; padding: 0.3em }
mtd[columnalign=left] { text-align: left; text-align: -webkit-left; padding-left: 0 }
mtd[columnalign=right] { text-align: right; text-align: -webkit-right; padding-right: 0 }
mtable[columnlines] > mtr > mtd:first-child { border-right: 1px solid }
mtable[rowlines] > mtr:first-child > mtd { border-bottom: 1px solid }
hr { break-after: page }
"""
_TEX_PACKAGES = "texlive-latex-base, texlive-latex-recommended and texlive-pictures"


@dataclass(frozen=True, repr=False)
class Document:
    blocks: Sequence[Block]

    def text(self) -> str:
        """For a terminal."""
        return plain_text(self.blocks)

    def markdown(self) -> str:
        """With mathematics between dollar signs, as Jupyter and GitHub show it."""
        return Markdown().body(self.blocks)

    def html(self, document: bool = False) -> str:
        """With mathematics in MathML, so that it needs no script or font. `document` makes a whole page."""
        body = Html().body(self.blocks)
        title = html.escape(next((block.title for block in self.blocks if isinstance(block, Heading)), "Solution"))
        head = f'<meta charset="utf-8">\n<title>{title}</title>\n<style>{_STYLE}</style>'
        return (
            f"<!DOCTYPE html>\n<html>\n<head>\n{head}\n</head>\n<body>\n{body}\n</body>\n</html>" if document else body
        )

    def latex(self, document: bool = False) -> str:
        """A fragment that needs amsmath, amssymb, graphicx and, for a diagram, tikz; or a whole file for pdflatex."""
        body = Latex().body(self.blocks)
        preamble = _PREAMBLE % (",tikz" * any(isinstance(block, Figure) for block in self.blocks))
        return f"{preamble}\\begin{{document}}\n\n{body}\n\n\\end{{document}}" if document else body

    def pdf(self) -> bytes:
        """The whole document, typeset by pdflatex."""
        return typeset(self.latex(document=True))[0]

    def in_decimals(self) -> Self:
        """The same page with 0.35 for 7/20. A fraction that is no short decimal stays."""
        return replace(self, blocks=[rewritten(block, in_decimals) for block in self.blocks])

    def rendered(self, form: str) -> bytes:
        """The content of a file in a format: text, markdown, html, latex or pdf."""
        if form == "pdf":
            return self.pdf()
        return (
            f"{getattr(self, form)(document=True) if form in ('html', 'latex') else getattr(self, form)()}\n".encode()
        )

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()


def typeset(latex: str) -> tuple[bytes, str]:
    """The PDF of a whole LaTeX document, and pdflatex's log."""
    if (program := shutil.which("pdflatex")) is None:
        raise SymchainError(
            f"A PDF needs pdflatex. Install TeX Live (on Debian: {_TEX_PACKAGES}), or choose the format latex or html."
        )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.tex").write_text(latex, encoding="utf-8")
        command = [program, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex"]
        run = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, encoding="latin-1")
        if run.returncode:
            cause = next((line[1:].strip() for line in run.stdout.splitlines() if line.startswith("!")), "it failed")
            raise SymchainError(
                f"pdflatex stopped: {cause.rstrip('.')}. It needs the packages in Debian's {_TEX_PACKAGES}. "
                "The format latex gives the source."
            )
        return Path(folder, "page.pdf").read_bytes(), run.stdout
