"""Which column of a class's file holds the names, and which the answers to each question."""

import re
import string
from collections.abc import Sequence

from symchain.errors import ParseError
from symchain.formats.looks import letters_of
from symchain.render.formulas import written
from symchain.render.labels import quoted
from symchain.sheets.paper import Question

_WHOLE_NAMES = ("name", "student", "studentname", "fullname", "yourname", "yourfullname", "nameofstudent", "learner")
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname", "forename"), ("lastname", "surname", "familyname")
_IDENTIFIERS = (
    "studentid",
    "studentnumber",
    "idnumber",
    "sisid",
    "sid",
    "userid",
    "username",
    "email",
    "emailaddress",
    "id",
)
# What a forms tool or a course site puts beside an answer.
_BESIDE = re.compile(
    r"^(?:points|feedback|score|grade|marks?|comments?|right answer|correct answer|key)\b"
    r"|[\[(](?:score|feedback|comments?)[\])]$|\s(?:score|points|marks?|grade|feedback|comments?)$|/\s*\d+[.,]\d+$",
    re.IGNORECASE,
)
_PREFIX = re.compile(
    r"^\W*(?:(response|answer|ans)|question(?: id)?|problem|exercise|ex|part|q)(?:[\s_.#:-]+|(?=\d))", re.I
)
_SUFFIX = re.compile(r"(?<=[\w)])[\s:-]+(?:response|answer)$", re.IGNORECASE)
_SITE_NUMBER = re.compile(r"^\d{4,}: ")  # Canvas puts its own number for a question in front
_ASKS_FOR_NAME = re.compile(r"^(?:name ?\d|.*\b(?:your|student|full) (?:full )?name\b.*|name \(.*)$", re.IGNORECASE)
_NUMBERED = re.compile(r"\d+\s*[.(_-]?\s*(?:[a-z]\b\)?|\d+\b)?", re.IGNORECASE)
_SHORTEST_WORDING = 12


def _label(heading: str) -> tuple[str, bool]:
    """The heading without a word such as Question, and whether such a word says that it holds an answer."""
    label, suffixes = _SUFFIX.subn("", _SITE_NUMBER.sub("", heading))
    prefix = _PREFIX.match(label)
    return (label[prefix.end() :], bool(prefix[1] or suffixes)) if prefix else (label, bool(suffixes))


def _fit(heading: str, question: Question) -> int:
    """How surely the column is the question's: 0 if not at all."""
    (label, is_answer), name = _label(heading), _plain(_label(question.name)[0])
    if heading.casefold() == question.name.casefold():
        return 5
    if _BESIDE.search(heading):
        return 0
    if _plain(label) == name or (label != heading and _lettered(label) == name):
        return 3 + is_answer
    if name.isdigit() and _plain(label) == f"{name}a":  # the only question of its problem has no letter
        return 2
    numbered, opening = _NUMBERED.match(label), re.split(r"\s*[:(]|[.)]\s|\s-\s", label, maxsplit=1)[0]
    if name in ([_plain(numbered[0]), _plain(numbered[0].split()[0])] if numbered else [_plain(opening)]):
        return 2
    parts = (part if isinstance(part, str) else written(part, False) for line in question.wording for part in line)
    wording = letters_of("".join(parts))
    return int(len(wording) >= _SHORTEST_WORDING and letters_of(heading).endswith(wording))


def _plain(name: str) -> str:
    """1(a) is 1a, but 1.2 is not 12."""
    return letters_of(re.sub(r"(?<=\d)\W+(?=\d)", "dot", name))


def _lettered(label: str) -> str:
    """Question 1.2 is question 1b."""
    return re.sub(r"^(\d+)\.([1-9])$", lambda part: part[1] + string.ascii_lowercase[int(part[2]) - 1], label)


def question_columns(head: Sequence[str], questions: Sequence[Question]) -> dict[str, int]:
    """By the question's name or wording; or by its place, where the columns count 1, 2, ... through all questions."""
    found = {}
    best = [max((_fit(heading, question) for question in questions), default=0) for heading in head]
    for question in questions:
        fits = [fit if (fit := _fit(heading, question)) == most else 0 for heading, most in zip(head, best)]
        if places := [j for j, fit in enumerate(fits) if fit == max(fits) > 0]:
            found[question.name] = places
    listed = [j for j, heading in enumerate(head) if _SITE_NUMBER.match(heading) and not found]
    counted = listed if len(listed) == len(questions) else _counted(head, len(questions))
    if len(found) < len(questions) and counted:
        return dict(zip((question.name for question in questions), counted))
    owners: dict[int, str] = {}
    for name, places in found.items():
        if len(places) > 1:
            both = " and ".join(quoted(head[j]) for j in places[:2])
            raise ParseError(f"The columns {both} could both answer question {name}. Rename or remove one.")
        if owners.setdefault(places[0], name) != name:
            raise ParseError(
                f"The column {quoted(head[places[0]])} could answer question {owners[places[0]]} or {name}. "
                "Put the question's name first in it."
            )
    return {name: places[0] for name, places in found.items()}


def _counted(head: Sequence[str], count: int) -> list[int]:
    labels = [(j, *_label(heading)) for j, heading in enumerate(head) if not _BESIDE.search(heading)]
    if count == 1 and (lone := [j for j, label, _ in labels if letters_of(label) in ("answer", "response")]):
        return lone[:1]
    for answers_only in (True, False):
        numbered = [
            (int(x), j) for j, x, is_answer in labels if re.fullmatch("[0-9]{1,4}", x) and is_answer >= answers_only
        ]
        if sorted(number for number, _ in numbered) == list(range(1, count + 1)):
            return [j for _, j in sorted(numbered)]
    return []


def name_columns(head: Sequence[str], chosen: str | None) -> tuple[list[int], list[int]]:
    """Those that make up a student's name, and one that tells namesakes apart. Either list may be empty."""
    keys = list(map(letters_of, head))

    def first(names: Sequence[str]) -> list[int]:
        return [keys.index(name) for name in names if name in keys][:1]

    if chosen is not None and letters_of(chosen) not in keys:
        raise ParseError(f"There is no column {quoted(chosen)}. The columns are {', '.join(map(quoted, head[:20]))}.")
    parts = first(_FIRST_NAMES) + first(_LAST_NAMES)
    names = first([letters_of(chosen)]) if chosen is not None else parts if len(parts) == 2 else first(_WHOLE_NAMES)
    asking = [j for j, heading in enumerate(head) if _ASKS_FOR_NAME.match(heading) and not _BESIDE.search(heading)]
    names = names or asking[:1] or parts or first(_IDENTIFIERS)
    return names, [j for j in first(_IDENTIFIERS) if j not in names]
