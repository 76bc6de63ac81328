"""The turns of phrase in an answer, rewritten in the symbols of the grammar."""

import re
from collections.abc import Callable, Container

from symchain.syntax.scope import separate_bounds

_NAME = r"(\\?[^\W\d_]\w*)"
DOTS = r"(?:\.{2,}|…|\\[lc]?dots)"
_IN = r"\s*(?:\bin\b|∈|\\in\b)\s*"
_END = r"((?:[^,()\[\]]|\([^()]*\))+)"
_SCRIPT = r"(\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-z]+|[\w∞])"
_WHOLE = r"(?:ℕ|N|\\mathbb\{N\})(_?\{?[0₀]\}?)?(?!\w)"


def _interval(found: re.Match[str]) -> str:
    name, opening, low, high, closing = found.groups()
    return f"({low} {'<' if opening == '(' else '<='} {name} {'<' if closing == ')' else '<='} {high})"


def _counted(found: re.Match[str]) -> str:
    name, first, last = found.groups()
    return f"{first} <= {name}" + (f" <= {last}" if last else "")


def _listed(found: re.Match[str]) -> str:
    """Only a run such as n = 0, 1, 2: in "1 if n = 0, 2" the last is a value."""
    values = list(map(int, found[2].split(",")))
    is_run = len(values) > 2 and values == list(range(values[0], values[0] + len(values)))
    return f"{values[0]} <= {found[1]} <= {values[-1]}" if is_run else found[0]


def _standard_normal(found: re.Match[str]) -> str:
    return f" Phi({'' if found[1] else '-'}({found[2]}))"


def _repeating(found: re.Match[str]) -> str:
    whole, fixed, cycle = found[1] or "0", found[2] or "", re.sub(r"\D", "", found[3] or found[4])
    return f"(({whole}{fixed} + {cycle}/{'9' * len(cycle)})/1{'0' * len(fixed)})"


def _compared(found: re.Match[str]) -> str:
    return ("<" if found[1] else ">") + "=" * bool(found[2])


# Each is tried only if the text has one of its cues, since most answers need none.
_PHRASES: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("{,}", r"(?<![\d.])([1-9]\d{0,2})\{,\}(?=\d{3}(?!\d))", r"\1,"),  # which may mark thousands
    ("{,}", r"(?<=\d)\{,\}(?=\d)", "."),
    ("·", r"(?<![\w.^/])0·(?=\d)", "0."),
    ("\u0305 \u0307", r"(\d*)\.(\d*?)((?:\d[\u0305\u0307])+)()(?!\d)", _repeating),
    ("math. np. numpy. sympy.", r"\b(?:math|np|numpy|sympy)\.(?=[a-z])", ""),
    ("of", r"(?<=[\d%]) of (?=[\d(])", " * "),
    ("than", r"(?:is )?\b(?:(less|smaller)|greater|more|bigger|larger) than( or equal to)?", _compared),
    ("line bar dot .(", r"(\d*)\.(\d*)(?:\\(?:overline|bar|dot)\{(\d+)\}|(?<=\.)\((\d+)\))", _repeating),
    (
        "%",
        r"^\s*(?:(\d+) )?(\d+/\d+)\s*\\?%\s*$",
        lambda found: f"({found[1] or 0} + {found[2]})%".replace("(0 + ", "("),
    ),
    ("/", r"^\s*(\d+) (?:and )?(\d+/\d+)\s*$", r"\1 + \2"),
    ("/", r"^\s*-(\d+) (\d+/\d+)\s*$", r"-\1 - \2"),
    ("C", r"(?<![\w.])(\d+|n)\s?C\s?(\d+|k)\b", r"C(\1, \2)"),
    (
        "Z",
        rf"(?:(?<![A-Za-z])Pr?|\\mathbb\{{P\}})\s*\(\s*Z\s*(?:(<=?|≤|\\leq?\b)|>=?|≥|\\geq?\b){_END}\)",
        _standard_normal,
    ),
    ("∧ wedge", r"^([^<>=≤≥]*?)\b(\w)\s*(?:∧|\\wedge\b)\s*(\w)\b(?=[^<>=≤≥]*$)", r"\1 min(\2, \3)"),
    ("Φ Phi", r"(?:Φ|\\?Phi)\s*(?:⁻¹|\^\s*(?:-1|\{-1\}|\(-1\)))", " qnorm"),
    ("∫ int", rf"(?:∫|\\int)(?:\\limits)?_{_SCRIPT}\^{_SCRIPT}(.*?)\bd([a-z])\b", r" Integral(\3, (\4, \1, \2))"),
    ("percent", r"percent", "%"),
    ("recurring repeating", r"^(\d*)\.()(\d)\3* (?:recurring|repeating)$()", _repeating),
    ("in over out", r"^(\d+) (?:in|over|out of) (\d+)$", r"\1/\2"),
    ("iverges", r"^(?:[Ii]t )?[Dd]iverges$", "oo"),
    ("∧ wedge", r"^1\s*(?:∧|\\wedge\b)([^<>=≤≥]+)$", r"min(1, \1)"),
    ("Ф ɸ", r"[Фɸ](?=\s*\()", "Φ"),  # look-alikes from other alphabets
    ("all every any ∀", rf",?\s*(?:for (?:all|every|any)|∀|\\forall)\s*(?:{_NAME}\s*$)?", " if "),
    ("even odd", r"\b(even|odd) ([a-z])\b", r"\2 \1"),
    ("even", r"\b([a-z])\b\s*(\\text\{)?\s*(?:is\s+)?even\s*(?(2)\})", r"mod(\1, 2) = 0"),
    ("odd", r"\b([a-z])\b\s*(\\text\{)?\s*(?:is\s+)?odd\s*(?(2)\})", r"mod(\1, 2) = 1"),
    ("bmod", r"(\w+|\([^()]*\)|\\left\([^()]*\))\s*\\bmod\s*(\d+)", r"mod(\1, \2)"),
    (".. … dots", rf"{_NAME}\s*=\s*(\d+)\s*,(?:\s*\d+\s*,)*\s*{DOTS}(?:\s*,\s*([\w +-]+))?", _counted),
    ("=", rf"{_NAME}\s*=\s*(\d+(?:\s*,\s*\d+)+)(?=\s*$)", _listed),
    ("in ∈", rf"{_NAME}{_IN}{_WHOLE}", lambda found: f"{found[1]} >= {0 if found[2] else 1}"),
    ("in ∈", rf"{_NAME}{_IN}(?:\\left)?([(\[]){_END},{_END}([)\]])", _interval),
]
_COMPILED = [(cues.split(), re.compile(pattern), replacement) for cues, pattern, replacement in _PHRASES]
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SHARES = dict(zip("half third quarter fifth sixth seventh eighth ninth tenth".split(), range(2, 11)))  # noqa: SIM905
_IN_WORDS = re.compile(rf"({'|'.join(_COUNTS)})|(?:({'|'.join(_COUNTS)}|a)[ -]|(?=half))({'|'.join(_SHARES)})s?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3}){2,}|,\d{3}(?=\.)|(?:[ '’]\d{3})+)(?:\.\d+)?")
_BESSEL = re.compile(rf"\b(I_{_SCRIPT})\s*(?:\\left)?\(")
_TIMES_X = re.compile(r"(?<=[\d)])\s*[xX]\s*(?=[\d(])|(?<=[\d)]) x (?=[^\W\d])")
_BRACKETED_CONDITION = re.compile(r"(?<=\S)\s+\(((?:[^()]|\([^()]*\))*(?:[<>≤≥≠]|\\[lgn]eq?\b)[^()]*)\)\s*$")


def in_symbols(text: str, names: Container[str]) -> str:
    """Unless they are among the `names`, the x of 2 x 10^-3 is a sign, and I with an index is Bessel's function."""
    if (words := _IN_WORDS.fullmatch(text.lower())) and text not in names:
        count = _COUNTS.index(word) if (word := words[1] or words[2]) in _COUNTS else 1
        return f"{count}/{_SHARES[words[3]]}" if words[3] else str(count)
    if _GROUPED.fullmatch(text):
        return re.sub("[, '’]", "", text)
    if "I_" in text:
        text = _BESSEL.sub(lambda found: found[0] if found[1] in names else f" besseli({found[2]}, ", text)
    for cues, pattern, replacement in _COMPILED:
        if any(cue in text for cue in cues):
            text = pattern.sub(replacement, text)
    if (last := _BRACKETED_CONDITION.search(text)) and not re.search(r"[,&|]|and|or|if", text):
        text = f"{text[: last.start()]} if {last[1]}"
    return separate_bounds(_TIMES_X.sub("*", text) if "x" not in names else text)
