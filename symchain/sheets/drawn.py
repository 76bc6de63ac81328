"""Values that a sheet sets or draws, put into its models and arguments."""

import re
from collections.abc import Collection, Hashable, Mapping
from datetime import date, time
from typing import Any

import sympy

from symchain.algebra.values import read_values
from symchain.errors import ParseError
from symchain.syntax import name_key

Values = Mapping[str, Any]


def with_values(value: Any, values: Values) -> Any:
    """Values in place of their names in braces."""
    if isinstance(value, dict):
        return {str(with_values(key, values)): with_values(part, values) for key, part in value.items()}
    if isinstance(value, list):
        return [with_values(part, values) for part in value]
    if isinstance(value, date | time):
        raise ParseError(f"{value} was read as a date or a time. Put it in quotes.")
    if not isinstance(value, str) or not values:
        return value
    if value[:1] + value[-1:] == "{}" and value[1:-1] in values:
        return values[value[1:-1]]
    return re.sub(r"\{([^{}\s]+)\}", lambda place: f"{{{values[place[1]]}}}" if place[1] in values else place[0], value)


def filled_table(table: Mapping[str, Any], values: Values, states: Collection[Hashable] = ()) -> dict[str, Any]:
    """Also, an argument that is just the name of a value, as in N = "N", is that value unless it names a state."""
    return {
        key: values[x] if isinstance(x, str) and x in values and x not in states and key not in ("ask", "model") else x
        for key, x in with_values(dict(table), values).items()
    }


def at(subject: Any, values: Values) -> Any:
    """A model or result with those of the values that are its parameters."""
    symbols = getattr(subject, "parameters", None) or getattr(subject, "free_symbols", ())
    names = {name_key(symbol.name): symbol for symbol in symbols}
    used = {name: value for name, value in values.items() if name_key(name) in names}
    if isinstance(subject, sympy.Basic):
        return subject.xreplace({names[name_key(x)]: y for x, y in zip(used, read_values(used.values(), symbols))})
    return subject.subs(used) if used else subject


def check_used(values: Values, text: str, parameters: Collection[sympy.Symbol]) -> None:
    """Refuse a value whose name is no parameter and is nowhere in `text`: it is most likely mistyped."""
    known = {name_key(symbol.name) for symbol in parameters}
    for name in values:
        if name_key(name) not in known and not re.search(
            rf"\{{[^{{}}]*\b{re.escape(name)}\b|'{re.escape(name)}'", text
        ):
            offer = f"The model's parameters are {', '.join(map(str, parameters))}" if parameters else "Remove it"
            raise ParseError(f'A value is given for "{name}", which nothing uses. {offer}.')


def has_decimals(table: Any) -> bool:
    """Whether numbers were typed as decimals or percentages, and none as a fraction."""
    text = repr(table)
    return bool(re.search(r"\d%|\.\d", text)) and not re.search(r"\d\s*/\s*\d|frac", text)
