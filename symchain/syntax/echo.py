"""A parse tree written back as plain text. Unlike a printed value it keeps the order and the digits that were typed."""

from symchain.syntax.names import GREEK, name_key
from symchain.syntax.parser import Node, kind_of

_WORDS = {"oo": "∞", "<=": "≤", ">=": "≥", "!=": "≠", "*": "·"}
_JOINTS = {"items": ", ", "either": " or ", "both": " and ", "relation": " "}
# How tightly each kind of node binds. Those left out are atoms.
_TIGHTNESS = {**dict.fromkeys(_JOINTS, 0), "sum": 1, "ranging": 1, "term": 2, "product": 2, "paired": 2, "infix": 2}
_TIGHTNESS |= {"power": 3, "suffixed": 3}
_SUM, _FACTOR, _POWER, _ATOM = range(1, 5)


def echo(node: Node, needed: int = 0) -> str:
    """The text, in brackets if it binds less tightly than is `needed`."""
    kind = kind_of(node)
    if not hasattr(node, "children"):
        return _name(node) if kind == "NAME" else _WORDS.get(node, str(node))
    parts = node.children
    if kind == "group" and len(parts[1].children) == 1:
        return echo(parts[1].children[0], needed)
    if kind == "items" and len({kind_of(part) in _JOINTS for part in parts}) > 1 and kind_of(parts[0]) not in _JOINTS:
        return "".join((" if " if kind_of(part) in _JOINTS else "; ") + echo(part) for part in parts)[2:]
    text = _JOINTS[kind].join(map(echo, parts)) if kind in _JOINTS else _written(kind, parts)
    return f"({text})" if _TIGHTNESS.get(kind, _ATOM) < needed else text


def _name(name: str) -> str:
    stem = name_key(name).rstrip("0123456789")
    return GREEK[stem] + name[len(stem) :] if stem in GREEK else _WORDS.get(name, str(name))


def _written(kind: str, parts: list[Node]) -> str:
    if kind == "sum":
        return "".join(_signed(part, place) for place, part in enumerate(parts))
    if kind == "term":
        return "".join(echo(part, _needed(parts, place)) for place, part in enumerate(parts))
    if kind == "product":
        return "·".join(echo(part, _POWER) for part in parts)
    if kind == "power":
        signs = "".join(parts[2:-1])
        return f"{echo(parts[0], _ATOM)}^" + (
            f"({signs}{echo(parts[-1], _FACTOR)})" if signs else echo(parts[-1], _ATOM)
        )
    if kind == "suffixed":
        return echo(parts[0], _ATOM) + "".join(parts[1:])
    if kind in ("paired", "infix"):
        sign, upper, lower = parts if kind == "paired" else (parts[2], parts[1], parts[3])
        if sign in ("frac", r"\over"):
            return f"{echo(upper, _FACTOR)}/{echo(lower, _POWER)}"
        return f"C({echo(upper)}, {echo(lower)})"
    if kind == "root":
        return f"{echo(parts[-1], _ATOM)}^(1/{echo(parts[1], _ATOM)})" if len(parts) == 3 else f"√({echo(parts[-1])})"
    if kind == "call":
        inside = parts[-1].children[1] if kind_of(parts[-1]) == "group" else parts[-1]
        return f"{_name(parts[0])}({echo(inside)})" + (f"^{echo(parts[2], _ATOM)}" if len(parts) > 2 else "")
    if kind == "ranging":
        bounds = echo(parts[1].children[1]) + (f", {echo(parts[3])}" if parts[2] == "^" else "")
        return f"{parts[0]}[{bounds}] " + "".join(echo(part, _FACTOR) for part in parts[4 if parts[2] == "^" else 2 :])
    return f"({echo(parts[1])})"


def _signed(part: Node, place: int) -> str:
    return echo(part, _FACTOR) if kind_of(part) != "SIGN" else f" {part} " if place else str(part)


def _needed(parts: list[Node], place: int) -> int:
    """A divisor needs brackets round a product, and so does a fraction beside another factor."""
    divides = any(part == "/" for part in parts[max(0, place - 2) : place])
    return _FACTOR if kind_of(parts[place]) == "product" and not divides else _POWER
