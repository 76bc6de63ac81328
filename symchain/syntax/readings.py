"""The ways to read what a model would refuse as ambiguous, such as 1/2p or e^-2t."""

from collections.abc import Collection

import lark

from symchain import limits
from symchain.syntax.parser import NESTING, Node, bracket_fault, is_bare_call, is_mixed_number, kind_of, position_of
from symchain.syntax.tokens import unreadable

_TIMES = lark.Token("TIMES", "*")


class Settler:
    """Makes the structure of a tree explicit. It counts the doubtful places, and takes the rarer way at `flipped`."""

    def __init__(self, text: str, flipped: Collection[int] = ()) -> None:
        self.doubts = 0
        self._text, self._flipped = text, flipped

    def _choose(self, usual: bool) -> bool:
        self.doubts += 1
        return usual != (self.doubts - 1 in self._flipped)

    def settled(self, node: Node, depth: int = 0) -> Node:
        if isinstance(node, lark.Token):
            return node
        depth += node.data in NESTING
        limits.check("nesting", depth, "The depth of brackets and powers")
        if fault := bracket_fault(node):
            raise unreadable(self._text, position_of(node), fault)
        parts = [self.settled(child, depth) for child in node.children]
        if node.data == "product":
            return _product(self._factors(parts))
        if node.data == "term":
            parts = self._divisors(parts)
        if node.data == "power" and is_bare_call(parts[0]) and self._choose(True):  # ln x^2
            *call, argument = parts[0].children
            return lark.Tree("call", [*call, lark.Tree("power", [argument, *parts[1:]])])
        return lark.Tree(node.data, parts)

    def _is_spaced(self, node: Node) -> bool:
        return self._text[: position_of(node)][-1:].isspace()

    def _divisors(self, parts: list[Node]) -> list[Node]:
        """1/2p is p/2, and so is anything after brackets or a space; but λ/2μ and 1/pq are fractions as a whole."""
        settled: list[Node] = []
        for part in parts:
            operator = next((earlier for earlier in reversed(settled) if kind_of(earlier) != "SIGN"), None)
            if operator == "/" and kind_of(part) == "product":
                first, *rest = part.children
                numeric = kind_of(first) == "NUMBER" and kind_of(settled[-2]) == "NUMBER"
                if self._choose(numeric or kind_of(first) == "group" or self._is_spaced(rest[0])):
                    settled += [first, _TIMES, _product(rest)]
                    continue
            settled.append(part)
        return settled

    def _factors(self, parts: list[Node]) -> list[Node]:
        factors: list[Node] = []
        while parts:
            left, *parts = parts
            if parts and kind_of(parts[0]) == "NUMBER" and kind_of(left) in ("NUMBER", "NAME"):
                cause = f"an operator is missing between {left} and {parts[0]}"
                raise unreadable(self._text, position_of(parts[0]), cause)
            if parts and is_mixed_number(left, parts[0]) and self._choose(True):
                left = lark.Tree("sum", [left, lark.Token("SIGN", "+"), parts.pop(0)])
            elif parts and (usual := self._takes_in(left, parts[0])) is not None and self._choose(usual):
                count = next((i for i, part in enumerate(parts) if i and not self._is_letter(part)), len(parts))
                *head, last = left.children
                left, parts = lark.Tree(left.data, [*head, _product([last, *parts[:count]])]), parts[count:]
            factors.append(left)
        return factors

    def _is_letter(self, node: Node) -> bool:
        return kind_of(node) == "NAME" and not self._is_spaced(node)

    def _takes_in(self, left: Node, right: Node) -> bool | None:
        """Whether an exponent or an argument without brackets usually goes on over `right`; None if it cannot."""
        if kind_of(right) not in ("NAME", "group"):
            return None
        if is_bare_call(left):
            return left.children[0] != "sqrt" and kind_of(right) == "NAME"
        if kind_of(left) != "power":
            return None
        base, _, *signs, exponent = left.children
        if kind_of(exponent) == "group" and not signs:
            return None
        if signs or base == "e":
            return self._is_letter(right)
        return False if kind_of(exponent) == "NUMBER" and right in ("n", "k") and self._is_letter(right) else None


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else lark.Tree("product", factors)
