"""A document as Markdown, with its mathematics between dollar signs."""

import base64
import re
from collections.abc import Sequence

from symchain.render.blocks import Block, Heading, Picture, Table
from symchain.render.fitting import Aligned
from symchain.render.labels import with_glyphs
from symchain.render.markup import Markup, stacked


def page(blocks: Sequence[Block]) -> str:
    return Markdown().body(blocks)


class Markdown(Markup):
    page_break = "---"

    def words(self, text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$#~&!])", r"\\\1", re.sub(r"\s", " ", text))

    def inline(self, latex: str) -> str:
        return f"${with_glyphs(latex).strip()}$"

    def display(self, lines: Sequence[Aligned]) -> str:
        return f"$$\n{with_glyphs(stacked(lines, 'aligned'))}\n$$"

    def heading(self, heading: Heading) -> str:
        return f"{'#' * (heading.level + (heading.level > 1))} {self.words(heading.title)}"

    def table(self, table: Table) -> str:
        header, *rows = ([re.sub(r"(?<!\\)\|", r"\\vert ", self.line(cell)) for cell in row] for row in table.lines)
        rule = ["--:" if side == "r" else "---" for side in table.sides]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))

    def figure(self, picture: Picture) -> str:
        return f"![Diagram](data:image/svg+xml;base64,{base64.b64encode(picture.svg().encode()).decode()})"
