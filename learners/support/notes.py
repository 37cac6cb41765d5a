"""Messages that are data. Each front end names the options in them in its own way."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self


class Option(NamedTuple):
    """A setting that a message recommends: a field of a settings class, such as `date_order`."""

    name: str
    value: Any = None  # text, a number or a bool; None if the user must supply it
    column: str | None = None  # for a setting that is made column by column, such as `kinds`


Part = str | Option
Spelling = Callable[[Option], str]


def in_python(option: Option) -> str:
    """An option as a keyword argument."""
    value = "…" if option.value is None else repr(option.value)
    return (
        f"{option.name}={value}" if option.column is None else f"{option.name}={{{option.column!r}: {value}}}"
    )


def joined_by(joint: str, options: Iterable[Option]) -> list[Part]:
    """The options as parts of a message, with a word such as " or " between them."""
    return [part for option in options for part in (joint, option)][1:]


def worded(parts: tuple[Part, ...], spell: Spelling) -> str:
    return "".join(spell(part) if isinstance(part, Option) else part for part in parts)


class Note(str):
    """Something that the user should know. As text, it is worded for Python.

    Parameters
    ----------
    code : str
        The kind of note, such as "labels-merged". Code tells notes apart by this, never by their words.
    *parts : str or Option
        The words, and the options among them.
    column : str, optional
        The column that it is about.
    role : str, optional
        "validation" or "test", if it is about a separate file.
    """

    code: str
    parts: tuple[Part, ...]
    column: str | None
    role: str | None

    def __new__(cls, code: str, *parts: Part, column: str | None = None, role: str | None = None) -> Self:
        note = super().__new__(cls, worded(parts, in_python))
        note.code = code
        note.parts = parts
        note.column = column
        note.role = role
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[Part, ...], dict[str, str | None]]:
        return (self.code, *self.parts), {"column": self.column, "role": self.role}

    def in_file(self, role: str) -> "Note":
        """The same note, said of the separate "validation" or "test" file."""
        return Note(self.code, f"In the {role} file: ", *self.parts, column=self.column, role=role)

    def to_json(self) -> dict[str, Any]:
        parts = [part._asdict() if isinstance(part, Option) else part for part in self.parts]
        return {"code": self.code, "parts": parts, "column": self.column, "role": self.role}

    @classmethod
    def from_json(cls, saved: object) -> Self:
        """Read what `to_json` wrote. Raise ValueError if malformed."""
        match saved:
            case {
                "code": str(code),
                "parts": list(parts),
                "column": str() | None as column,
                "role": str() | None as role,
            }:
                return cls(code, *map(_part_from_json, parts), column=column, role=role)
        raise ValueError("a note is malformed")


def _part_from_json(saved: object) -> Part:
    match saved:
        case str():
            return saved
        case {
            "name": str(name),
            "value": str() | int() | float() | None as value,
            "column": str() | None as column,
        }:
            return Option(name, value, column)
    raise ValueError("an option in a note is malformed")


def in_words(message: object, spell: Spelling) -> str:
    """A note, a refusal or any other message, with its options spelled for one front end."""
    parts = getattr(message, "parts", None)
    return worded(parts, spell) if isinstance(parts, tuple) else str(message)
