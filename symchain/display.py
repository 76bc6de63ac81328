"""Any model, result or expression as a textbook would print it, or as JSON."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import sympy

from symchain.algebra.values import read_values
from symchain.chains.base import ChainBase
from symchain.formats.encoding import state_to_json
from symchain.modelling import Model
from symchain.render.documents import Block, Display, Document, Figure, Line, Table
from symchain.render.fitting import fitted
from symchain.render.formulas import Formula, verbatim, written
from symchain.render.labels import label_latex, label_text, natural_order, words_latex
from symchain.render.names import Label
from symchain.render.printers import as_ascii
from symchain.results import Distribution, Matrix, Vector


def _is_record(value: Any) -> bool:
    return is_dataclass(value) and not isinstance(value, type)


def _public(record: Any) -> dict[str, Any]:
    return {part.name: getattr(record, part.name) for part in fields(record) if not part.name.startswith("_")}


def as_part(value: Any) -> Any:
    """Any answer as mathematics on a page. Text inside it is a label."""
    if isinstance(value, bool):
        return Label("yes" if value else "no")
    if isinstance(value, int | float):
        return sympy.sympify(value, strict=True)
    if isinstance(value, sympy.Basic | sympy.MatrixBase | Formula):
        return value
    if isinstance(value, Vector | Matrix) and value.condition is True:
        return value.grid(whole=True)
    if hasattr(value, "latex"):
        return verbatim(pretty(value), value.latex())
    if isinstance(value, Mapping) or _is_record(value):
        entries = (value if isinstance(value, Mapping) else _public(value)).items()
        pairs = [[as_part(key), as_part(entry)] for key, entry in entries if entry is not None]
        text = "; ".join(": ".join(written(part, False) for part in pair) for pair in pairs)
        rows = r" \\ ".join(": & ".join(written(part, True) for part in pair) for pair in pairs)
        return verbatim(text, rf"\begin{{array}}{{rl}} {rows} \end{{array}}")
    if isinstance(value, list) or (isinstance(value, tuple) and any(isinstance(x, sympy.Basic) for x in value)):
        parts = list(map(as_part, value))
        text, latex = (joint.join(written(x, joint != ", ") for x in parts) for joint in (", ", r",\ "))
        return verbatim(f"[{text}]", rf"\left[{latex}\right]")
    if isinstance(value, set | frozenset):
        members = sorted(value, key=natural_order)
        return verbatim(
            f"{{{', '.join(map(label_text, members))}}}", r"\{" + ", ".join(map(label_latex, members)) + r"\}"
        )
    return verbatim("none", words_latex("none")) if value is None else Label(value)


def as_blocks(value: Any, lead: str = "") -> list[Block]:
    """Any answer as a part of a document, after the words `lead`."""
    opening = [Line(lead.strip())] * bool(lead)
    if isinstance(value, Document):
        return [*opening, *value.blocks]
    if hasattr(value, "tikz"):
        return [*opening, Figure(value)]
    if isinstance(value, ChainBase):
        return as_blocks(value.matrix, lead)
    if isinstance(value, Vector | Matrix):
        return [
            *opening,
            Display([value.grid(whole=True)]),
            *[Line("if ", value.condition)] * (value.condition is not True),
        ]
    if isinstance(value, Mapping) and value and set(map(type, value.values())) == {bool} and len(value) == 1:
        return as_blocks(next(iter(value)), lead)  # a classification that no parameter changes
    if isinstance(value, Mapping) and value:
        return [*opening, Table(["", ""], [[as_part(key), as_part(entry)] for key, entry in value.items()])]
    if _is_record(value) and not hasattr(value, "latex"):
        parts = [(key, entry) for key, entry in _public(value).items() if entry is not None]
        return [*opening, *(block for key, entry in parts for block in as_blocks(entry, f"{key.replace('_', ' ')}: "))]
    if (
        isinstance(value, list | tuple)
        and value
        and all(isinstance(x, Vector | Matrix | sympy.Eq) or _is_record(x) for x in value)
    ):
        return [*opening, *(block for entry in value for block in as_blocks(entry))]
    if isinstance(value, list) and value:
        return [Line(lead, *[piece for entry in value for piece in (", ", as_part(entry))][1:])]
    return [Line(lead, "none" if isinstance(value, list) else as_part(value))]


def _read(value: Any) -> Any:
    """Text on its own is a formula."""
    plain = isinstance(value, str) or (hasattr(value, "__float__") and not isinstance(value, sympy.Basic | bool))
    return read_values([value], infinite=True)[0] if plain else value


def pretty(value: Any) -> str:
    """Unicode text, in rising powers.

    >>> pretty("p^2 (2 - p)/(p^2 - p + 1)")
    'p²(2 - p)/(1 - p + p²)'
    """
    if hasattr(value, "text"):
        return value.text()
    return repr(value) if hasattr(value, "latex") else written(as_part(_read(value)), latex=False)


def latex(value: Any, document: bool = False) -> str:
    r"""LaTeX in rising powers, for maths mode; or with `document`, a whole file for pdflatex.

    What would run off a page is broken over lines, with names for its long parts. A derivation or a diagram is for
    text mode.

    >>> print(latex("beta/(beta - alpha + 1)"))
    \frac{\beta}{1 - \alpha + \beta}
    """
    if document:
        return Document(as_blocks(_read(value))).latex(document=True)
    return value.latex() if hasattr(value, "latex") else fitted(as_part(_read(value)))


def as_data(value: Any) -> Any:
    """For JSON. Exact values become text that reads back, and labelled results keep their labels beside them."""
    if isinstance(value, Vector | Matrix):
        labels = (
            {"states": value.keys()} if isinstance(value, Vector) else {"rows": value.rows, "columns": value.columns}
        )
        value = (
            labels | {"values": value.tolist()} | ({} if value.condition is True else {"condition": value.condition})
        )
    elif isinstance(value, ChainBase):
        return as_data(value.matrix)
    elif isinstance(value, Distribution | Model | Document) or hasattr(value, "tikz"):
        return pretty(value)
    elif _is_record(value):
        value = _public(value)
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else pretty(as_part(key)): as_data(part) for key, part in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(as_data, value if isinstance(value, list | tuple) else sorted(value, key=natural_order)))
    return as_ascii(value) if isinstance(value, sympy.Basic) else state_to_json(value)


def as_json(value: Any) -> bytes:
    return f"{json.dumps(as_data(value), indent=2, ensure_ascii=False)}\n".encode()
