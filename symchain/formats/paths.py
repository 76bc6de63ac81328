"""Tables to and from files, in the format that the file's ending names."""

import io
import os
import re
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from symchain import limits
from symchain.errors import ModelError, ParseError, SymchainError
from symchain.formats import delimited, drn, structured, typed, workbooks
from symchain.formats.cells import Cells, split_text
from symchain.formats.table import Table

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_PROGRAMS = (".xls", ".xlsb", ".ods", ".numbers", ".mat", ".npy", ".npz", ".rds", ".rdata", ".pdf", ".docx")
_FENCE = re.compile(r"^```\w*[ \t\r]*$", re.MULTILINE)
_TOML_KEY = re.compile(r'^(?:format|version|states) = ["\[\d]', re.MULTILINE)
_WRITERS: dict[str, Callable[[Table], str | bytes]] = {
    ".csv": delimited.write,
    ".tsv": partial(delimited.write, delimiter="\t"),
    ".xlsx": delimited.write_workbook,
    ".json": structured.write_json,
    ".toml": structured.write_toml,
    ".tex": typed.write_latex,
    ".drn": drn.write,
}


def parse_table(text: str, ending: str = "") -> Table:
    """The table in a file's text. With an ending that names no format, the text itself decides."""
    text = _FENCE.sub("", text) if "```" in text else text
    start = text.lstrip()[:1]
    if not start:
        raise ParseError("The file is empty. It should hold a matrix.")
    if ending == ".drn" or "\n@model" in text:
        return drn.read(text)
    if ending in (".csv", ".tsv"):
        return delimited.read(text)
    if ending == ".json" or (start == "{" and ending != ".tex" and not re.match(r"\s*\{\s*\{", text)):
        return structured.read_json(text)
    if ending == ".toml" or _TOML_KEY.search(text):
        return structured.read_toml(text)
    return typed.read(text) if ending == ".tex" or typed.is_typed(text) else delimited.read(text)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    file = Path(path)
    if file.suffix.lower() in _OTHER_PROGRAMS:
        raise ParseError(f"{file.name} is in a format that symchain does not read. Save it as .xlsx or CSV.")
    try:
        limits.check("file_bytes", file.stat().st_size, f"The size of {file}")
        return file.read_bytes()
    except OSError as error:
        raise ParseError(f"Cannot open {file}: {error.strerror}. Check the path.") from None


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise ParseError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8', or as .xlsx.") from None


def read_cells(path: str | os.PathLike[str], spaces: bool = True, alike: bool = False) -> Cells:
    """The cells of a delimited file or a workbook, as text. `spaces` lets blanks separate them if nothing else does.

    With `alike`, a workbook's other sheets with the same header follow.
    """
    if Path(path).suffix.lower() in _WORKBOOKS:
        return workbooks.read(read_bytes(path), alike)
    return split_text(read_text(path), spaces)


def read_table(path: str | os.PathLike[str]) -> Table:
    ending = Path(path).suffix.lower()
    return delimited.read_workbook(read_bytes(path)) if ending in _WORKBOOKS else parse_table(read_text(path), ending)


def write_table(table: Table, path: str | os.PathLike[str]) -> None:
    ending = Path(path).suffix.lower()
    if ending not in _WRITERS:
        raise ModelError(f"Cannot tell a format from the name {Path(path).name}. End it in {', '.join(_WRITERS)}.")
    content = _WRITERS[ending](table)
    write_file(path, content.encode() if isinstance(content, str) else content)


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves an existing one whole."""
    file = Path(path).resolve()
    draft = file.with_name(f".{file.name}.{os.getpid()}.{threading.get_ident()}.part")
    try:
        if file.exists() and not file.is_file() and not file.is_dir():  # a pipe or a device
            file.write_bytes(content)
            return
        try:
            draft.write_bytes(content)
            if file.is_file():
                draft.chmod(file.stat().st_mode)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SymchainError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
