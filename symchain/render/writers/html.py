"""A document as HTML, with its mathematics in MathML."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache

from symchain.render.blocks import Block, Heading, Picture, Table
from symchain.render.fitting import Aligned
from symchain.render.labels import with_glyphs
from symchain.render.markup import Markup, stacked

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


def page(blocks: Sequence[Block]) -> str:
    title = html.escape(next((block.title for block in blocks if isinstance(block, Heading)), "Solution"))
    head = f'<meta charset="utf-8">\n<title>{title}</title>\n<style>{_STYLE}</style>'
    return f"<!DOCTYPE html>\n<html>\n<head>\n{head}\n</head>\n<body>\n{Html().body(blocks)}\n</body>\n</html>"


class Html(Markup):
    page_break = "<hr>"

    def words(self, text: str) -> str:
        return html.escape(text)

    def inline(self, latex: str) -> str:
        return _mathml(latex, "inline")

    def display(self, lines: Sequence[Aligned]) -> str:
        return f'<div class="display">{_mathml(stacked(lines), "block")}</div>'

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


@lru_cache(maxsize=1024)
def _mathml(latex: str, display: str) -> str:
    from latex2mathml.converter import convert

    return convert(with_glyphs(re.sub(r"\\\\\[\d+(?:pt|ex)\]", r"\\\\ ", latex)), display=display)
