"""Telling a file's format from its first bytes."""

import re

from learners.support.errors import Refusal

HEAD_BYTES = 2048

_SAS = rb"\0{12}\xc2\xea\x81"
# The statistics packages' formats are named as pyreadstat's functions are.
_FORMS = {
    "zip": rb"PK\x03\x04",
    "gzip": rb"\x1f\x8b",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[^ -~]",
    "sav": rb"\$FL[23]",
    "por": rb".{40}ASCII SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
    "sas7bdat": _SAS + rb"\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_OTHERS = {
    "a PDF document": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0",
    "a sound or video file": rb"RIFF....(?:WAVE|AVI )|\0...ftyp|ID3[\x02-\x04]|OggS\0|fLaC\0",
    "an SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb".{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (?:Jet|ACE)",
    "an R data file (RDS or RData)": rb"RD[XAB][23]\n|[XB]\n\0\0\0[\x02\x03]",
    "a Python pickle": rb"\x80(?:[\x04\x05]\x95|[\x02-\x05][]}(c)XK\x8c])",
    "a Feather or Arrow file": rb"ARROW1\0|FEA1\0|\xff{4}..\0\0",
    "a NumPy array": rb"\x93NUMPY",
    "an HDF5 file": rb"\x89HDF",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC[\0-\x08\x0b-\x1f]|ORC\n[\0-\x1f]",
    "a SAS catalog, which only labels the .sas7bdat file beside it": _SAS + rb"\x63",
    "a SAS CPORT file": rb"\*\*COMPRESSED\*\*",
    "a program": rb"\x7fELF|MZ\x90\0|\xcf\xfa\xed\xfe",
}
_ARCHIVES = {
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7z": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "tar": rb".{257}ustar[\0 ]",
}
_CONTROLS = {*range(9), *range(14, 26), *range(28, 32)}
_FEWEST_CONTROLS = 4  # different ones. Text may have a stray NUL, and one as its separator


def form_of(head: bytes, encoding: str | None) -> str:
    """A key of `_FORMS`, or "text". Any other binary file is refused."""
    if form := _matching(_FORMS, head):
        return form
    if archive := _matching(_ARCHIVES, head):
        raise Refusal(f"The file is a {archive} archive. Unpack it first.")
    if other := _matching(_OTHERS, head):
        raise not_a_table(other)
    line_ends = head.count(b"\n\0") + head.count(b"\0\n")
    is_utf16 = head[:2] in (b"\xff\xfe", b"\xfe\xff") or "16" in (encoding or "")
    is_utf16 |= line_ends >= max(2, head.count(b"\n") / 2) and b"\0\0\0" not in head
    if not is_utf16 and (len(_CONTROLS & set(head)) >= _FEWEST_CONTROLS or head.count(0) > 0.6 * len(head)):
        raise not_a_table("binary data")
    return "text"


def not_a_table(what: str) -> Refusal:
    return Refusal(
        f"The file is {what}, and not a table that can be read. Save the table as CSV, a workbook or Parquet."
    )


def _matching(signatures: dict[str, bytes], head: bytes) -> str:
    return next((name for name, start in signatures.items() if re.match(start, head, re.DOTALL)), "")
