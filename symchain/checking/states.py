"""Which state a student means, and answers that are a state, a set of them, or a list of classes."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from symchain import limits
from symchain.checking.verdicts import EQUAL, Verdict, wrong
from symchain.errors import ParseError
from symchain.render.labels import label_latex, label_text, listing
from symchain.syntax import outlines
from symchain.syntax.matrices import split_outside
from symchain.syntax.names import GREEK, UNLOWERED
from symchain.syntax.phrases import DOTS

_DECORATED = re.compile(
    rf"(?:[Pp]r?|\\mathbb\{{P\}})\s*[(\[]\s*\w+(?:_\{{?[^=]*)?\s*=\s*(.+)[)\]]"
    r"|[^\W\d_][_^]?\{?\d+\}?\((.+)\)"
    rf"|(?:\\?(?:{'|'.join(GREEK)})|[^\W\d_]|Pr)(?:\^?\*|\^\{{\*\}})?(?:_(.+)|\s*\((.+)\)|\[(.+)\]|(\d+))|(?i:state|from)\s+(.+)"
)
_NOTHING = re.compile(
    r"(?:there (?:are|is) )?(?:none|no (?:\w+ )?(?:states?|class(?:es)?)|(?:the )?empty(?: set)?)"
    r"|∅|\\(?:emptyset|varnothing)|set\(\)|",
    re.I,
)
_ANNOTATION = re.compile(r"\b(?:only|just)\b|\b(?:states?|class(?:es)?)\b(?: \d+(?=\s*[:=]))?", re.I)
_KIND = re.compile(
    r"(?: [-–]|:)? ?\(?\b(?:(?:is|are) )?(?:positive )?(closed|open|recurrent|transient|absorbing)\b\)?"
    r"(?: (?:states?|class(?:es)?)\b)?(?: (?:is|are)\b|\s*[:=])?",
    re.I,
)
_RANGE = re.compile(rf"(?<![\w.])(\d+)\s*(?:,\s*)?(?:{DOTS}|\bto\b|[-–])\s*(?:,\s*)?(\d+)")
_BETWEEN_CLASSES = re.compile(r"(?<=[)\]}])\s*(?:∪|\\cup)?\s*(?=\\?[(\[{])|[;|\n]")


class Other(str):
    """A name that is none of the known states."""


class States:
    """Labels, and the spellings of each. `complete` says that no other state exists."""

    def __init__(self, labels: Iterable[Hashable], complete: bool = True) -> None:
        self.labels, self.complete = list(labels), complete
        self._tiers: list[tuple[Callable[[str], str], dict[str, set[Hashable]]]] = []
        spelt = [(name, x) for x in self.labels for name in {label_text(x), label_latex(x).strip(), repr(x)}]
        for plain in (str, _bare, lambda name: _bare(name).casefold()):
            table: dict[str, set[Hashable]] = {}
            self._tiers.append((plain, table))
            for name, label in spelt:
                table.setdefault(plain(name), set()).add(label)

    def find(self, name: Any) -> Hashable:
        """The state; an `Other` if there is none. Letter case is folded only if that leaves one."""
        if not isinstance(name, str):
            name = frozenset(name) if isinstance(name, set) else getattr(name, "label", name)
            return self.labels[self.labels.index(name)] if name in self.labels else self.find(label_text(name))
        for plain, table in self._tiers:
            if len(found := table.get(plain(name.strip()), ())) == 1:
                return next(iter(found))
        return Other(name.strip())

    def find_indexed(self, name: Any) -> Hashable:
        """Also as the index of a name, as in π_dry, h(2) or P(X = 1). An `Other` is that index."""
        found = self.find(name)
        if isinstance(found, Other) and (decorated := _DECORATED.fullmatch(found.translate(UNLOWERED))):
            index = next(filter(None, decorated.groups()))
            found = self.find(index)
            return self.find(f"({index})") if isinstance(found, Other) and "," in index else found
        return found


def is_nothing(text: str) -> bool:
    return _NOTHING.fullmatch(text) is not None


def _bare(name: str) -> str:
    name = re.sub(r"\\(?:varnothing|emptyset)", "∅", re.sub(r"\\(?:text|mathrm|mathit)\b|frozenset", "", name))
    members = re.sub(r"[\s\\$'\"]", "", name)
    inside = members.strip("{}") or "∅"
    return ",".join(sorted(inside.split(","))) if "," in inside and members[0] == "{" and "(" not in inside else inside


def _members(answer: Any, states: States) -> list[Hashable]:
    if not isinstance(answer, str):
        return list(map(states.find, answer if isinstance(answer, Iterable) else [answer]))
    if not isinstance(found := states.find(answer), Other) and (answer.strip("{ }") or answer == ""):
        return [found]
    text = re.sub(r"^\\text\{([^{}]*)\}$", r"\1", answer.strip())
    if _NOTHING.fullmatch(text):
        return []
    parts = outlines.items(text)
    if len(parts) == 1 and (inside := outlines.opened(text)) != text:
        return _members(inside, states) if inside else []
    if (counted := _RANGE.sub(_written_out, text)) != text and any(isinstance(states.find(x), Other) for x in parts):
        return _members(counted, states)
    if len(parts) == 1 and len(parts := split_outside(text, re.compile(r"\s+"))) == 1:
        return [_stranger(Other(found), states)]
    return [member for part in parts for member in _members(part, states)]


def _written_out(ends: re.Match[str]) -> str:
    limits.check(
        "answer_length", len(ends[0]) if len(ends[0]) > 30 else int(ends[2]) - int(ends[1]), "A range of states"
    )
    return ", ".join(map(str, range(int(ends[1]), int(ends[2]) + 1))) or ends[0]


def _stranger(name: Other, states: States) -> Other:
    """Without the model, a name of the same sort as the key's may be one of its other states."""
    numbered = all(isinstance(label, int) for label in states.labels) and bool(states.labels)
    if re.fullmatch(r"-?\d+", name) or not (states.complete or numbered or re.search(r"[^\w'\"∅+-]", name)):
        return name
    known = f" The states are {listing(states.labels)}." if states.complete else ""
    raise ParseError(f"Cannot read {name[:40]!r} as a state.{known} List states as in {{1, 2}}.")


def _without_words(answer: Any, states: States) -> Any:
    """Without names for the sets, and without words such as "only" unless they are states."""
    if not isinstance(answer, str) or not isinstance(states.find(answer), Other) or _NOTHING.fullmatch(answer):
        return answer
    if not any(isinstance(states.find(item), Other) for item in outlines.items(outlines.opened(answer))):
        return answer
    text = _ANNOTATION.sub(lambda word: word[0] if not isinstance(states.find(word[0]), Other) else " ", answer)
    return re.sub(r"(?:^|(?<=[\s,;]))(?:\\?[^\W\d][\w{}]*)?\s*[:=]", " ", text).strip()


def kinds_said(answer: Any, states: States) -> list[tuple[str, str]]:
    """From "3 is transient; 1 and 2 are recurrent", each group with its word. Nothing, if there is no such word."""
    if not isinstance(answer, str) or _NOTHING.fullmatch(answer) or re.search(r"\bno[nt]\b", answer):
        return []
    pieces = _KIND.split(answer)
    groups, words = [re.sub(r"^\s*and\b|\band\s*$", "", x.strip(" ,.;\n")) for x in pieces[::2]], pieces[1::2]
    if not words or not all(isinstance(states.find(word), Other) for word in words):
        return []
    words = [word.lower() for word in words]
    return list(zip(groups, [*words, ""] if _ANNOTATION.sub("", groups[0]).strip() else ["", *words]))


def misnamed(answer: Any, members: Mapping[str, Collection[Hashable]], states: States) -> Verdict | None:
    """The verdict on a word that holds for none of the states beside it, given the states for which each holds."""
    for group, word in kinds_said(answer, states):
        named = _members(re.sub(_BETWEEN_CLASSES, ",", _without_words(group, states)), states) if group else []
        if word in members and named and not any(state in members[word] for state in named):
            return wrong("kind", f"The state {label_text(named[0])} is not {word}.", "Check the kind of each class.")
    return None


def of_kind(answer: Any, kind: str, states: States) -> Any:
    """The groups that are said to be of this kind. Any other kind takes them all."""
    if not (said := kinds_said(answer, states)):
        return answer
    words = [word for _, word in said]
    passing, lasting = {"open", "transient"}, {"closed", "recurrent"}
    others = {
        "transient": {*lasting, "absorbing"},
        "recurrent": passing,
        "absorbing": passing | lasting if "absorbing" in words else passing,
    }
    return "; ".join(group for group, word in said if group and word not in others.get(kind, ())) or "none"


def _shown(members: Collection[Hashable]) -> str:
    return label_text(frozenset(members))


def judge_state(answer: Any, key: Hashable, states: States) -> Verdict:
    """One state, action or word."""
    if isinstance(found := states.find(answer), Other) and isinstance(answer, str):
        found = states.find(_without_words(answer, states))
    if isinstance(found, Other) and states.complete:
        raise ParseError(f"Cannot read {found[:40]!r}. Give one of {listing(states.labels)}.")
    if isinstance(found, Other) and not re.fullmatch(r"[\w+-]+", found):  # a sentence may well have the right word
        raise ParseError(f"Cannot read {found[:40]!r}. Give the name alone.")
    verdict = EQUAL if found == key else wrong("different", f"The answer is {label_text(key)}.", "That is not right.")
    return replace(verdict, reading=label_text(found)[:200])


def judge_path(answer: Any, key: list[Hashable], states: States) -> Verdict:
    if isinstance(answer, str):
        answer = re.sub(r"->| > |→|\\to\b|\\rightarrow|\bthen\b", ",", _without_words(answer, states))
        if not any(isinstance(states.find(step), Other) for step in re.split("[-–]", answer)):
            answer = re.sub("[-–]", ",", answer)
        if answer.isalnum() and all(len(label_text(label)) == 1 for label in states.labels):
            answer = list(answer)
    path = _members(answer, states)
    verdict = EQUAL
    if len(path) != len(key):
        verdict = wrong("length", f"Yours has {len(path)} entries, and the answer has {len(key)}.")
    elif path != key:
        place = next(place for place, (a, b) in enumerate(zip(path, key)) if a != b)
        yours = f"Entry {place + 1} of yours is {label_text(path[place])}"
        verdict = wrong(
            "different", f"{yours}, and should be {label_text(key[place])}.", f"{yours}, which is not right."
        )
    return replace(verdict, reading=listing(path))


def judge_set(answer: Any, key: frozenset[Hashable], states: States) -> Verdict:
    members = frozenset() if answer == "∅" and not key else frozenset(_members(_without_words(answer, states), states))
    verdict = EQUAL
    if extra := members - key:
        verdict = replace(
            wrong("extra", f"{listing(extra)} should not be in it.", "Yours has a state too many."),
            entry=min(extra, key=str),
        )
    elif missing := key - members:
        verdict = replace(wrong("missing", f"Yours lacks {listing(missing)}.", "Yours lacks a state."))
    return replace(verdict, reading=_shown(members))


def _classes(answer: Any, key: Collection[frozenset[Hashable]], states: States) -> list[frozenset[Hashable]]:
    if not isinstance(answer, str):
        return [frozenset(_members(group, states)) for group in (answer if isinstance(answer, Iterable) else [answer])]
    text = answer.strip()
    parts = [part for item in split_outside(text, _BETWEEN_CLASSES) for part in outlines.items(item)]
    grouped = [
        part
        for part in parts
        if outlines.opened(part) != part and (part[0] != "(" or isinstance(states.find(part), Other))
    ]
    if not grouped:
        groups = [frozenset(_members(part, states)) for part in split_outside(text, _BETWEEN_CLASSES) if part.strip()]
        if len(groups) == 1 and len(key) > 1 and groups[0] == frozenset().union(*key):
            raise ParseError("It is not clear where each class ends. Put each in braces, as in {1, 2}, {3}.")
        return groups
    if len(parts) == 1 and re.search(r"^\s*(?:frozenset\()?\\?[\[{]|^\s*\(", inside := outlines.opened(text)):
        inner = outlines.items(inside)
        if any(part[0] != "(" or isinstance(states.find(part), Other) for part in inner):
            return _classes(inside, key, states)
    return [frozenset(_members(part, states)) for part in parts]


def judge_classes(answer: Any, key: Collection[frozenset[Hashable]], states: States) -> Verdict:
    classes = [group for group in _classes(_without_words(answer, states), key, states) if group]
    verdict = EQUAL
    if extra := [group for group in classes if group not in key]:
        told = f"{_shown(extra[0])} is not one of the classes asked for."
        near = [
            f" The class of {label_text(x)} is {_shown(group)}."
            for group in key
            for x in sorted(group & extra[0], key=str)
        ]
        verdict = wrong("different", told + "".join(near[:1]), told)
    elif missing := [group for group in key if group not in classes]:
        verdict = wrong("missing", f"Yours lacks the class {_shown(missing[0])}.", "Yours lacks a class.")
    return replace(verdict, reading=", ".join(map(_shown, classes)) or "none")
