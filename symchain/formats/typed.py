"""A file that holds a matrix in LaTeX, or as it is typed in MATLAB, Python or R."""

import json
import math
import re

import sympy

from symchain.errors import ParseError, SymchainError
from symchain.formats import encoding
from symchain.formats.cells import Cells, Line
from symchain.formats.delimited import from_cells
from symchain.formats.objects import from_text
from symchain.formats.table import Table, from_rows
from symchain.render.labels import label_latex
from symchain.render.printers import as_latex
from symchain.syntax import Scope, split_cells, split_matrix
from symchain.syntax.matrices import unbracketed

_COMMENT = re.compile(r"(?:^|(?<=[^\d\\\s]))[ \t]*[%#].*|(?<=\d)[ \t]+[%#][ \t]*[A-Za-z].*", re.MULTILINE)
_CODE = re.compile(r"\s*(?:\w+\s*(?:=|<-)\s*)?(?:(?:\w+\.)?(?:array|[mM]atrix|rbind)\(|\[(?!,)|\{\s*\{)")
_IMPORT = re.compile(r"^(?:import \w|from [\w.]+ import ).*", re.MULTILINE)
_R_CALL = re.compile(r"\s*(?:\w+\s*(?:=|<-)\s*)?(matrix|rbind)\((\s*c\(.*)\)\s*", re.DOTALL)
_R_OPTIONS = re.compile(r"(?:(?:(?:n(?:row|col) ?= ?)?\d+|(?:byrow ?= ?)?(?:T|TRUE|F|FALSE))\b ?){1,3}")
_WORDS = re.compile(r"\$|\\(?:text(?:bf|it|rm)?|mathrm|mathbf)\{([^{}]*)\}")


def is_typed(text: str) -> bool:
    return _is_latex(text) or _CODE.match(_code(text[:10_000])) is not None


def _is_latex(text: str) -> bool:
    return "\\begin{" in text or "bordermatrix" in text


def _code(text: str) -> str:
    return _IMPORT.sub("", _COMMENT.sub("", text))


def _from_r(function: str, arguments: list[str]) -> Table:
    """R fills a matrix by columns, unless it is told otherwise."""
    vectors = [split_cells(unbracketed(x[1:])) for x in arguments if x.startswith("c(")]
    options = " ".join(x for x in arguments if not x.startswith("c("))
    size = math.isqrt(len(vectors[0])) if vectors else 0
    if function == "rbind" and not options:
        return from_rows(vectors)
    if function == "rbind" or not _R_OPTIONS.fullmatch(options) or not size or size * size != len(vectors[0]):
        raise ParseError("Cannot read this call of R's. Give a square matrix(c(...)), or save it with write.csv.")
    table = from_rows([vectors[0][start : start + size] for start in range(0, size * size, size)])
    return table if re.search(r"\bT", options) else table.transposed()


def read(text: str) -> Table:
    lines, notes = encoding.split_notes(text.splitlines())
    text = "\n".join(lines)
    if "\\begin{tabular}" in text:
        rows = [[_WORDS.sub(r"\1", cell).strip() for cell in row] for row in split_matrix(text)[0]]
        table = from_cells(Cells([Line(*row) for row in enumerate(rows, 1) if any(row[1])], ""))
    elif _is_latex(text):
        table = from_text(re.sub(r"(?m)^\s*%.*", "", text).replace("{,}", "."))
    elif call := _R_CALL.fullmatch(_code(text)):
        table = _from_r(call[1], split_cells(call[2]))
    else:
        table = from_text(re.sub(r"\.\.\.\s*\n|,\s*dtype=[\w.]+", " ", _code(text)))
    return encoding.with_notes(table, notes)


def write_latex(table: Table) -> str:
    """What LaTeX has no place for goes in comments, as do states that it would not give back."""
    scope, plain = Scope(declared=table.parameters), encoding.entry_texts(table)

    def entry(value: sympy.Expr, otherwise: str) -> str:
        written = as_latex(value)
        try:
            return written if value.is_Rational or scope.value(written) == scope.value(otherwise) else otherwise
        except ParseError:
            return otherwise

    size = range(len(table.rows))
    rows = [[entry(row[j], texts[j]) if j in row else "0" for j in size] for row, texts in zip(table.rows, plain)]
    names, notes = list(map(label_latex, table.states.labels)), encoding.all_notes(table)
    if _read_back(names) == table.states.labels:
        body = _array([["", *names], *([name, *row] for name, row in zip(names, rows))], "c|")
    else:
        notes.append(f"states: {json.dumps(list(map(encoding.state_to_json, table.states.labels)))}")
        body = _array(rows, "")
    return "".join(f"% {note}\n" for note in notes) + f"\\[\n{body}\n\\]\n"


def _array(rows: list[list[str]], margin: str) -> str:
    lines = [" & ".join(row) + r" \\" + r" \hline" * (bool(margin) and not place) for place, row in enumerate(rows)]
    return "\n".join([rf"\begin{{array}}{{{margin}{'c' * (len(rows) - bool(margin))}}}", *lines, r"\end{array}"])


def _read_back(names: list[str]) -> object:
    try:
        return from_text(_array([["", *names], *([name, *"0" * len(names)] for name in names)], "c|")).states.labels
    except SymchainError:
        return None
