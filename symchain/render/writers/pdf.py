"""A document typeset by pdflatex."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from symchain.errors import SymchainError
from symchain.render.blocks import Block
from symchain.render.writers import latex

_TEX_PACKAGES = "texlive-latex-base, texlive-latex-recommended and texlive-pictures"


def page(blocks: Sequence[Block]) -> bytes:
    return typeset(latex.page(blocks))[0]


def typeset(source: str) -> tuple[bytes, str]:
    """The PDF of a whole LaTeX document, and pdflatex's log."""
    if (program := shutil.which("pdflatex")) is None:
        raise SymchainError(
            f"A PDF needs pdflatex. Install TeX Live (on Debian: {_TEX_PACKAGES}), or choose the format latex or html."
        )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.tex").write_text(source, encoding="utf-8")
        command = [program, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex"]
        run = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, encoding="latin-1")
        if run.returncode:
            cause = next((line[1:].strip() for line in run.stdout.splitlines() if line.startswith("!")), "it failed")
            raise SymchainError(
                f"pdflatex stopped: {cause.rstrip('.')}. It needs the packages in Debian's {_TEX_PACKAGES}. "
                "The format latex gives the source."
            )
        return Path(folder, "page.pdf").read_bytes(), run.stdout
