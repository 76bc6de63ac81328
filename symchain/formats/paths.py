"""Tables to and from files, in the format that the file's ending names."""

import io
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from symchain import limits
from symchain.errors import ModelError, ParseError, SymchainError
from symchain.formats import delimited, drn, structured, workbooks
from symchain.formats.cells import Cells, split_text
from symchain.formats.objects import from_text
from symchain.formats.table import Table

_WORKBOOKS = (".xlsx", ".xlsm")
_WRITERS: dict[str, Callable[[Table], str]] = {
    ".csv": delimited.write,
    ".tsv": partial(delimited.write, delimiter="\t"),
    ".json": structured.write_json,
    ".drn": drn.write,
}


def parse_table(text: str, ending: str = "") -> Table:
    """The table in a file's text. With an ending that names no format, the text itself decides."""
    start = text.lstrip()[:1]
    if not start:
        raise ParseError("The file is empty. It should hold a matrix.")
    if ending == ".drn" or "\n@model" in text:
        return drn.read(text)
    if ending == ".json" or (start == "{" and ending not in _WRITERS):
        return structured.read_json(text)
    if ending not in _WRITERS and (start == "[" or "\\begin{" in text):
        return from_text(text)
    return delimited.read(text)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    file = Path(path)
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


def read_cells(path: str | os.PathLike[str], spaces: bool = True) -> Cells:
    """The cells of a delimited file or a workbook, as text. `spaces` lets blanks separate them if nothing else does."""
    if Path(path).suffix.lower() in _WORKBOOKS:
        return workbooks.read(read_bytes(path))
    return split_text(read_text(path), spaces)


def read_table(path: str | os.PathLike[str]) -> Table:
    return parse_table(read_text(path), Path(path).suffix.lower())


def write_table(table: Table, path: str | os.PathLike[str]) -> None:
    ending = Path(path).suffix.lower()
    if ending not in _WRITERS:
        raise ModelError(f"Cannot tell a format from the name {Path(path).name}. End it in {', '.join(_WRITERS)}.")
    write_file(path, _WRITERS[ending](table).encode())


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves an existing one whole."""
    file = Path(path).resolve()
    draft = file.with_name(f".{file.name}.{os.getpid()}.part")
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
