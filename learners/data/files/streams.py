"""From a path to bytes, unpacked if need be, and from bytes to blocks of whole lines."""

import gzip
import io
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import webencodings

from learners.data.cells import count_lines
from learners.data.files.blank_lines import BlankLineGuard
from learners.data.files.signatures import HEAD_BYTES, form_of, not_a_table
from learners.data.limits import MAX_LINE_CHARACTERS, MAX_UNPACKED_BYTES
from learners.data.options import Pasted, Source
from learners.data.quoting import quoted_list
from learners.data.refusals import NeedsOption, WrongEncoding
from learners.support.errors import Refusal
from learners.support.notes import Option
from learners.support.paths import STUDY_DOCUMENT, resolved

FIRST_BLOCK_BYTES = 1 << 17  # small, so that a preview is quick
BLOCK_BYTES = 1 << 22
# Each column costs time in each block, so a wide table gets larger ones.
_LINES_A_BLOCK = 500
_LARGEST_BLOCKS = 4

_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".arff", ".xlsx", ".xls", ".ods", ".parquet"}
_TABLE_SUFFIXES |= {".xlsb", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"}
_DOCUMENTS = {"word/document.xml": "a Word document", "ppt/presentation.xml": "a PowerPoint presentation"}


@dataclass(frozen=True)
class Stream:
    file: IO[bytes]
    form: str  # as `form_of` names it, going by the content and not by the file's name
    share: Callable[[], float]  # of the source that has been read
    members: tuple[str, ...] = ()  # the tables in the zip that this one came from


def table_name(source: Source) -> str:
    if isinstance(source, Pasted):
        return source.name
    path = Path(source)
    return Path(path.stem).stem if path.suffix.lower() in (".gz", ".zip") else path.stem


def open_stream(source: Source, member: str | None, stack: ExitStack, encoding: str | None = None) -> Stream:
    file: Any
    if isinstance(source, Pasted):
        file = io.BytesIO(source.text.encode("utf-8-sig", errors="replace"))  # the mark outranks any option
    elif not isinstance(source, str | os.PathLike):
        raise Refusal(f"A file's path is needed here, not a {type(source).__name__}.")
    else:
        file = stack.enter_context(resolved(source).open("rb"))
        if not file.seekable():
            file = io.BytesIO(file.read())
    packed = file
    size = max(1, file.seek(0, io.SEEK_END))
    members: list[str] = []
    form = "text" if isinstance(source, Pasted) else _form(file, encoding)
    file.seek(0)
    if form == "gzip":
        file = stack.enter_context(gzip.GzipFile(fileobj=file))
    elif form == "zip":
        archive = stack.enter_context(zipfile.ZipFile(file))
        if STUDY_DOCUMENT in archive.namelist():
            raise Refusal("This is a saved study, and a table is needed here.")
        members = _tables_in(archive)
        entry = archive.getinfo(_choose(members, member))
        check_unpacked(entry.file_size, MAX_UNPACKED_BYTES)
        if entry.flag_bits & 1:
            raise Refusal("The zip is protected by a password. Unpack it first.")
        packed = file = stack.enter_context(archive.open(entry))
        size = max(1, entry.file_size)
    if form in ("gzip", "zip") and (form := _form(file, encoding)) in ("gzip", "zip"):
        raise Refusal("The file is an archive inside an archive. Unpack it first.")
    return Stream(file, form, lambda: min(1.0, packed.tell() / size), tuple(members))


def _form(file: IO[bytes], encoding: str | None) -> str:
    file.seek(0)
    form = form_of(file.read(HEAD_BYTES), encoding)
    if form == "zip":
        with zipfile.ZipFile(file) as archive:
            members = set(archive.namelist())
        for member in _DOCUMENTS.keys() & members:
            raise not_a_table(_DOCUMENTS[member])
        form = "workbook" if _WORKBOOK_MEMBERS & members else "zip"
    file.seek(0)
    return form


def _tables_in(archive: zipfile.ZipFile) -> list[str]:
    paths = [PurePosixPath(entry.filename) for entry in archive.infolist() if not entry.is_dir()]
    visible = [path for path in paths if not path.name.startswith(".") and "__MACOSX" not in path.parts]
    return [
        str(path) for path in [path for path in visible if path.suffix.lower() in _TABLE_SUFFIXES] or visible
    ]


def _choose(members: list[str], wanted: str | None) -> str:
    if not members:
        raise Refusal("The zip holds no files.")
    if len(members) == 1:
        return members[0]
    if wanted not in members:
        raise ChooseMember(members)
    return wanted


class ChooseMember(NeedsOption):
    def __init__(self, members: list[str]) -> None:
        cause = f"The zip holds several files: {quoted_list(members)}."
        super().__init__(cause, "Choose one with ", Option("sheet"), ".")
        self.members = members


def check_unpacked(size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(f"The file unpacks to more than the limit of {limit / 1e9:g} GB.")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    total, size = 0, FIRST_BLOCK_BYTES
    # Ending at a line feed, where there is one near, saves cutting and rejoining the text.
    while chunk := file.read(size) + file.readline(FIRST_BLOCK_BYTES):
        if not total:
            line_bytes = len(chunk) // max(chunk.count(b"\n"), 1)
            size = max(BLOCK_BYTES, min(_LINES_A_BLOCK * line_bytes, _LARGEST_BLOCKS * BLOCK_BYTES))
        total += len(chunk)
        if isinstance(file, gzip.GzipFile):  # which does not state its size reliably
            check_unpacked(total, MAX_UNPACKED_BYTES)
        yield chunk


def encoding_name(label: str) -> str:
    if (found := webencodings.lookup(label)) is None:
        raise Refusal(f"“{label}” is not a known encoding. Try utf-8, windows-1252, gb18030 or shift_jis.")
    return str(found.name)


def text_blocks(file: IO[bytes], encoding: str | None) -> Iterator[bytes]:
    """Blocks of whole lines in UTF-8, each line ending in a line feed whatever it ended in before."""
    label = encoding or "utf-8"
    encoding_name(label)
    decoder = webencodings.IncrementalDecoder(label, errors="strict")
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    blank_lines = BlankLineGuard()
    line = 1
    unfinished = ""
    try:
        for chunk in _chunks(file):
            text = unfinished + line_ends.decode(decoder.decode(chunk))
            # UTF-16 without its mark passes as UTF-8 that is full of NULs.
            if line == 1 and text.count("\0", 0, 200) > len(text[:200]) / 4:
                raise WrongEncoding(label, line)
            cut = text.rfind("\n") + 1
            unfinished = text[cut:]
            if cut:
                block = text[:cut].encode()
                lines = count_lines(block)
                blank_lines.check(block, lines)
                yield block
                line += lines
            if len(unfinished) > MAX_LINE_CHARACTERS:
                raise Refusal(f"Line {line} is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
        unfinished += line_ends.decode(decoder.decode(b"", final=True), final=True)
    except UnicodeDecodeError as error:
        name = decoder.encoding.name if decoder.encoding else label
        raise WrongEncoding(name, line + error.object.count(b"\n", 0, error.start)) from None
    if unfinished:
        yield unfinished.removesuffix("\n").encode() + b"\n"
