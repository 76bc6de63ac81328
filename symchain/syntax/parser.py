"""The grammar: tokens to a tree, refusing what people read in two ways."""

from collections.abc import Sequence
from functools import cache
from importlib.util import cache_from_source
from itertools import pairwise
from typing import Any

import lark

from symchain.syntax.tokens import Token, unreadable

Node = Any  # a lark.Tree or a lark.Token

_GRAMMAR = """
items: either (_COMMA either)*
?either: both (_OR both)*
?both: relation (_AND relation)*
?relation: sum (RELATION sum)*
?sum: SIGN* term (SIGN+ term)*
?term: product ((TIMES | OVER) SIGN* product)*
?product: power+
?power: suffixed (POWER SIGN* power)?
?suffixed: atom SUFFIX*
?atom: NUMBER | NAME | group
     | PAIRED atom atom -> paired
     | ROOT atom -> root
     | NTH_ROOT group atom -> root
     | FUNCTION (POWER (NUMBER | group))? atom -> call
     | RANGING group (POWER atom)? SIGN* term -> ranging
     | OPEN sum INFIX sum CLOSE -> infix
group: OPEN items CLOSE
%declare NUMBER NAME FUNCTION PAIRED ROOT NTH_ROOT SIGN TIMES OVER POWER SUFFIX RELATION OPEN CLOSE _AND _OR _COMMA
%declare RANGING INFIX
"""
NESTING = ("group", "power", "call", "root", "paired", "ranging", "infix")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}


class _NoLexer(lark.lexer.Lexer):
    """Tokens are fed one by one, because how a run of letters splits depends on the model."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, *_: Any) -> Any:
        return iter(())


class _Tree(lark.Tree[Any]):
    """Lark names a rule by a token, which is many times as slow to compare as a string."""

    def __init__(self, rule: str, children: list[Any]) -> None:
        super().__init__(str(rule), children)


@cache
def _parser() -> lark.Lark:
    """Building the tables is a tenth of a command's time, so they are kept beside the bytecode, and trusted alike."""
    options: dict[str, Any] = {"parser": "lalr", "lexer": _NoLexer, "maybe_placeholders": False, "tree_class": _Tree}
    return lark.Lark(_GRAMMAR, start="items", cache=f"{cache_from_source(__file__)}.lark", **options)


def parse(text: str, tokens: Sequence[Token]) -> Node:
    """The tree of the comma-separated items of `text`, none of which can be read in two ways."""
    tree = parse_loosely(text, tokens)
    for node in tree.iter_subtrees():
        if fault := bracket_fault(node) or _fault(node):
            raise unreadable(text, position_of(node), fault)
    return tree


def parse_loosely(text: str, tokens: Sequence[Token]) -> Node:
    if not tokens:
        raise unreadable(text, 0, "it is empty")
    parser = _parser().parse_interactive("")
    for token, following in zip(tokens, [*tokens[1:], tokens[-1]]):
        kind = "NTH_ROOT" if token.kind == "ROOT" and following.text == "[" else token.kind
        try:
            parser.feed_token(lark.Token(kind, token.text, token.position))
        except lark.UnexpectedToken:
            cause = f"{token.text!r} (character {token.position + 1}) is out of place"
            raise unreadable(text, token.position, cause) from None
    try:
        return parser.feed_eof()
    except lark.UnexpectedToken:
        unclosed = sum((token.kind == "OPEN") - (token.kind == "CLOSE") for token in tokens)
        cause = "a bracket is not closed" if unclosed else f"something is missing after {tokens[-1].text!r}"
        raise unreadable(text, len(text), cause) from None


def kind_of(node: Node) -> str:
    return node.type if isinstance(node, lark.Token) else node.data


def position_of(node: Node) -> int:
    while not isinstance(node, lark.Token):
        node = node.children[0]
    return node.start_pos or 0


def bracket_fault(node: Node) -> str | None:
    parts = node.children
    if node.data == "group" and _CLOSERS[parts[0]] != parts[-1]:
        return f"{str(parts[0])!r} is closed by {str(parts[-1])!r}"
    return None


def _fault(node: Node) -> str | None:
    parts = node.children
    if node.data == "term":
        operands = [part for part in parts if kind_of(part) != "SIGN"]
        if any(kind_of(a) == "OVER" and kind_of(b) == "product" for a, b in pairwise(operands)):
            return "a product after '/' is ambiguous, as in 1/2p. Write 1/(2p) or (1/2)p"
    if node.data == "power" and is_bare_call(parts[0]):
        return "a power after a function without brackets is ambiguous. Write ln(x^2) or ln(x)^2"
    if node.data == "product":
        return next(filter(None, (_juxtaposition_fault(a, b) for a, b in pairwise(parts))), None)
    return None


def _juxtaposition_fault(left: Node, right: Node) -> str | None:
    if kind_of(left) == "power" and kind_of(left.children[2]) == "SIGN":
        return "a product after a signed exponent is ambiguous, as in e^-2t. Write e^(-2t) or e^(-2)*t"
    if is_bare_call(left) and kind_of(right) != "call":
        return "a product after a function without brackets is ambiguous. Write ln(2x) or ln(2)*x"
    while kind_of(left) in ("power", "suffixed"):
        left = left.children[-1 if kind_of(left) == "power" else 0]
    while kind_of(right) in ("power", "suffixed"):
        right = right.children[0]
    if kind_of(right) == "NUMBER" and kind_of(left) in ("NUMBER", "NAME"):
        return f"an operator is missing between {left} and {right}"
    if is_mixed_number(left, right):
        return "a whole number before a fraction may be a mixed number or a product. Put + or * between them"
    return None


def is_mixed_number(left: Node, right: Node) -> bool:
    if kind_of(left) != "NUMBER" or kind_of(right) != "paired" or right.children[0] != "frac":
        return False
    inside = right.scan_values(lambda token: token.type not in ("OPEN", "CLOSE", "PAIRED"))
    return all(token.isdigit() for token in (left, *inside))


def is_bare_call(node: Node) -> bool:
    return kind_of(node) == "call" and kind_of(node.children[-1]) != "group"
