"""What stands round the mathematics in an answer: wrappers, a name for the result, equals signs, and lists."""

import re
import unicodedata
from collections.abc import Container
from typing import NamedTuple

from symchain.syntax.matrices import TIMES, is_sum, split_cells, split_outside, unbracketed
from symchain.syntax.names import GREEK
from symchain.syntax.tokens import plain_letters

_SPACING = re.compile(
    r"(?<!\\)(?:\\[,;:! ]|\\q?quad\b|\\displaystyle\b|\\[()\[\]]|\\?\$)|[£€¥✓\u200b\ufeff\u00a0\u202f]"
)
_LOWERED = re.compile("[₀-₉]*[ₐ-ₜᵢ-ᵥⱼ][₀-₉ₐ-ₜᵢ-ᵥⱼ]*")  # an index with a letter in it
_SIZING = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)\s*(?=[()\[\]]|\\[lr]angle)")
_OPENING = re.compile(
    r"^(?:\\text\{\s*(?:answer|so|hence)\W*\}|the (?:(?!(?:not|if|when|is) )[a-z\d-]+ ){1,12}(?:is|are)\b(?! not)"
    r"|(?:the |my |final )*ans(?:wer)?\b(?: is|:)?|it is (?!not$)|it's|we get|so\b|hence\b|thus\b|therefore\b|[=≈~≃]"
    r"|\\approx\b|it takes|there is an? (?=\d)|there are \w+ (?:\w+ )?class(?:es)?:|(?:with )?probability (?=\d)"
    r"|on average\b|\[1\](?= +[\d.])|i (?:think|get|got)\b|[PE]\([^()]*\) is\b(?! not)"
    r"|\d{0,2}[a-h]\) |\d{1,2}\) (?!.*\n)|\([a-h]\) (?=[\d.]|\w+ ?=)"  # the name of the question
    r"|about\b|approx(?:imately\b|\.|\b)|roughly\b|'(?=[^']*$))\s*",
    re.IGNORECASE,
)
_AFTERWORD = re.compile(
    r"\s*\(?(?:to )?\d\s*(?:d\.?p|s\.?f|decimal places|significant figures)\.?\)?$"
    r"| (?:on average|chance|probability|in the (?:system|queue|long run)|respectively|a\.s|almost surely)$"
    r"| \((?:exact(?:ly)?|rounded|approx\.?|certain|(?:null |positive )?recurrent|transient)\)$"
    r"|(?<=[\d)])\. (?:The|This|It) \D*$|,? \(?(?:because |since |(?:by|using) (?:[A-Z][a-z]{2}|the |symmetry)).*"
    r"| \(the [a-z ]+\)$"
)
_THEREFORE = re.compile(
    r"[,.;]?\s*(?:\b(?:and )?(?:so|[Hh]ence|[Tt]hus|[Tt]herefore|So)\b,?|<?=>|[⇒⟹⇔∴]|\\implies\b|i\.e\.,?)\s*"
)
_BY_CASES = re.compile(r"<(?!=>)|(?<!=)>|[≤≥≠]|!=|\\[lgn]eq?\b|\b(?i:if|when|otherwise|else)\b")
_CASE_LABEL = re.compile(
    r"(?:^|(?<=[,;:] )|(?<=then )|(?<=else )|(?<=wise )|(?<=and )|(?<==> ))([^\s=,;<>!]+) ?= ?(?!>)"
)
_CASE_GAP = re.compile(r"\n|\. (?=[A-Z])")
_BRACKETED_CASE = re.compile(r"(?<=\S) +\(([^()]*[<>≤≥≠][^()]*|otherwise)\)(?=[,;]|$)")
_QUOTED = re.compile(r'^(\*\*|`|")((?:(?!\1).)+)\1$')
_BOX = re.compile(r"\\(?:boxed|fbox|textbf)\s*(?=\{)")
_STOP = re.compile(r"(?<![.\d])(?<!\\right)\.$|[,;]$|(?<=\d)\.$(?<!^\d\.)")
_EQUALS = re.compile(r"(?<![<>!=/])(?:==?|≈|≃|≅|\\approx\b|\\simeq\b)(?![=>])")
_CONDITIONAL = re.compile(r"[,;]|\b(?:if|for|when|where|with|otherwise|else)\b")
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}|\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]"
_LABEL = re.compile(
    rf"(?:(?:\\?lim\s*(?:_(?:{_GROUP}))?\s*)?(?:\\[A-Za-z]+|[^\W\d_]|(?:{_GROUP})(?=_))"
    rf"(?:[\w'*∞∅]|[_^]\\?[\w∞∅*]|[_^]?(?:{_GROUP}))*"
    r"|[A-Za-z]{2,}(?: [A-Za-z0-9]+)+)"
)
_NEXT_ENTRY = re.compile(rf"(?<=[\d)%}}])\s+(?=(?:\\?[^\W\d_](?:\w|_?(?:{_GROUP}))*)\s*[=:]|\d+:)")
_NAMED = re.compile(r"^[A-Za-z][A-Za-z ]{2,}:\s*")
_ITEM_GAP = re.compile(r"\s*(?:[,;\n]|(?<!\) )&|&(?! (?:\(|Eq|Ne))|\\\\|\band\b|\\text\{\s*and\s*\})(?:\s|\band\b)*")
_ASSIGNS = re.compile(rf"{_EQUALS.pattern}|:|->|=>|→|↦|\\(?:to|mapsto|rightarrow)\b")
_CALLED = re.compile(r"^(?:\w+\.)?(?:c|Matrix|array|frozenset|set|vector)(?=\()")
_ANGLED = re.compile(r"(?:<|⟨|\\langle)(.*)(?:>|⟩|\\rangle)", re.DOTALL)
_TRANSPOSED = re.compile(r"(?<=[)\]}])\s*(?:\^\s*\{?(?:T|t|\\top|\\intercal)\}?|['ᵀ])$")
_PROVISO = re.compile(
    r"(?:(?<=[)\]}])[\s,]*|\n)(?:\\text\{\s*)?(?:if|for|when|provided|in (?:the )?order)\b"
    r"|(?<=[)\]]),(?: where)? (?=0 ?(?:<=?|≤) ?\w ?(?:<=?|≤) ?1$|\w (?:in|∈) ?\[0, ?1\]$)"
)
_PLUS = re.compile(r"(?<=[)\]])\s*\+\s*")
_FACTOR_FIRST = re.compile(rf"{TIMES}(?=[(\[])")
_FACTOR_LAST = re.compile(r"(?<=[)\]])\s*(?=[/*×·]|\\times|\\cdot)")


def unwrapped(text: str) -> str:
    """Without dollar signs, a box, opening words and a full stop."""
    text = plain_letters(text).replace("\r", "")
    text = _LOWERED.sub(lambda index: f"_{{{unicodedata.normalize('NFKC', index[0])}}}", text)
    text = _SIZING.sub("", _SPACING.sub(" ", text)).strip()
    while (shorter := _STOP.sub("", _OPENING.sub("", _QUOTED.sub(r"\2", _unboxed(text)))).strip()) != text:
        text = shorter
    return text


def without_afterword(text: str) -> str:
    """Without a closing reason, or words such as "to 2 d.p."."""
    return _AFTERWORD.sub("", text)


def inferences(text: str) -> list[str]:
    """What "so", "⇒" and the like separate."""
    return [part for part in split_outside(text, _THEREFORE) if part] or [text]


def in_cases(text: str, names: Container[str]) -> str:
    """Cases that are lines or sentences, each perhaps with the result's name, as one list."""
    if "\\begin" in text or len(_BY_CASES.findall(text)) < 2:
        return text
    if len(lines := split_outside(text, _CASE_GAP)) > 1 and all(_BY_CASES.search(x) or "=" in x for x in lines):
        text = "; ".join(line.strip(" ,;") for line in lines)
    text = re.sub(r"\b(?:If|When|For|Otherwise|Else)\b", lambda word: word[0].lower(), text)
    if len(_BRACKETED_CASE.findall(text)) > 1:
        text = _BRACKETED_CASE.sub(r" if \1", text)
    labels = [x for x in _CASE_LABEL.findall(text) if x not in names and is_label(x)]
    if not labels or labels.count(labels[0]) < 2:
        return text
    return _CASE_LABEL.sub(lambda found: "" if found[1] == labels[0] else found[0], text).replace("=>", ",")


def concluded(text: str) -> str:
    """Without the working before a last "so x = ..."."""
    if "=" not in text or not _THEREFORE.search(text) or _BY_CASES.search(text):
        return text
    *working, last = inferences(text)
    sides = split_equation(last)
    return last if working and len(sides) > 1 and is_label(sides[0]) else text


def _unboxed(text: str) -> str:
    if (box := _BOX.search(text)) and (inside := unbracketed(rest := text[box.end() :].rstrip(". "))) != rest:
        return text[: box.start()] + inside
    return text


def equal_sides(text: str) -> list[str]:
    """The sides of a = b ≈ c. An equals sign in a condition that follows them does not count."""
    if not _EQUALS.search(text):
        return [unnamed(text)]
    head = split_outside(text, _CONDITIONAL, 1)[0]
    *sides, last = split_outside(head, _EQUALS)
    return [unwrapped(side) for side in (*sides, last + text[len(head) :])]


def separated(text: str) -> str:
    """With commas between named entries that only blanks separate, as in π₁ = 1/3 π₂ = 2/3."""
    if not _NEXT_ENTRY.search(text) or len(items(text)) > 1:
        return text
    parts = split_outside(text, _NEXT_ENTRY)
    return ", ".join(parts) if all(len(assigned(part)) > 1 for part in parts) else text


def with_points(text: str) -> str:
    """With a point for each comma between two digits."""
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def unnamed(text: str) -> str:
    """Without words and a colon in front, unless those are the first of several names."""
    rest = _NAMED.sub("", text)
    return text if re.search(r"\w: ", rest) and ":" not in re.split("[,;\n]", rest)[0] else rest


def untransposed(text: str) -> str:
    return _TRANSPOSED.sub("", text)


def split_equation(text: str) -> list[str]:
    return [side.strip() for side in split_outside(text, _EQUALS)]


def is_label(text: str) -> bool:
    """Whether the text could only name a result, as do x, E[T], P(X = 1 | Y = 0) and h_{HH}."""
    return len(text) < 200 and _LABEL.fullmatch(re.sub(r"\s+(?=[(\[{])", "", text)) is not None


def is_name(text: str) -> bool:
    return re.fullmatch(rf"\\?(?:{'|'.join(GREEK)}|[^\W\d_])(?:_?\{{?\d+\}}?)?", text) is not None


def split_proviso(text: str) -> tuple[str, str]:
    """A vector or matrix, and the range or the order of states that follows it."""
    table, *proviso = split_outside(text, _PROVISO, 1)
    return table, "".join(proviso).strip()


def opened(text: str) -> str:
    """Without one pair of brackets of any kind round all of it."""
    text = _CALLED.sub("", _TRANSPOSED.sub("", text.strip()))
    if angled := _ANGLED.fullmatch(text):
        return angled[1].strip()
    return unbracketed(
        re.sub(r"\\left(?=\\\{(?!\s*\\begin))|\\right(?=\\\})", "", text).replace(r"\{", "{").replace(r"\}", "}")
    )


def items(text: str) -> list[str]:
    """What commas, semicolons, lines or "and" separate."""
    return [item for item in map(str.strip, split_outside(text, _ITEM_GAP)) if item]


def assigned(item: str) -> list[str]:
    """The parts of `a: 1/2`, `a -> 1/2` or `x = y = 1/2`."""
    return [part.strip() for part in split_outside(item, _ASSIGNS)]


def results(text: str) -> list[tuple[str, str]]:
    """The name and the whole equation of each of several, as in x = 1/2, y = 1/3; nothing for any other text."""
    if text.count("=") < 2 or _BY_CASES.search(text) or len(found := items(text.replace(" or ", ", "))) < 2:
        return []
    names = [sides[0] if len(sides := split_equation(item)) > 1 else "" for item in found]
    return list(zip(names, found)) if all(map(is_label, names)) and not re.search("where|with|for", text) else []


class Listed(NamedTuple):
    entries: list[str]
    factor: str = "{}"
    """A format that applies what stands outside the brackets to an entry."""

    @property
    def cells(self) -> list[str]:
        return list(map(self.factor.format, self.entries))


def listed(text: str) -> Listed:
    """The entries of a list, in brackets or not, with commas or blanks, perhaps with a factor before or after it."""
    text = _TRANSPOSED.sub("", text)
    text = opened(text) if _ANGLED.fullmatch(text) else text
    while len(found := items(text)) == 1 and (inside := opened(text)) != text:
        text = inside
    if len(found) != 1:
        return Listed(found)
    if len(terms := split_outside(text, _PLUS)) > 1:
        vectors = [listed(term).cells for term in terms]
        if len(vectors[0]) > 1 and all(len(vector) == len(vectors[0]) for vector in vectors):
            return Listed([" + ".join(f"({cell})" for cell in cells) for cells in zip(*vectors)])
    *_, last = split_outside(text, _FACTOR_FIRST)
    if (before := text[: len(text) - len(last)]) and len(inner := _entries(last)) > 1:
        factor = re.sub(f"{TIMES}$", "", before)
        factor = "-1" if factor == "-" else factor
        if not is_sum(factor):
            return Listed(inner, f"({_literal(factor)})*({{}})")
    first, *after = split_outside(text, _FACTOR_LAST, 1)
    if after and len(inner := _entries(first)) > 1 and len(split_outside(after[0], re.compile("[-+]"))) == 1:
        return Listed(inner, f"({{}}){_literal(after[0])}")
    return Listed(split_cells(text, commas=False) if not _ASSIGNS.search(text) else found)


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _entries(group: str) -> list[str]:
    if (inside := opened(group)) == group.strip():
        return []
    return found if len(found := items(inside)) > 1 else split_cells(inside, commas=False)
