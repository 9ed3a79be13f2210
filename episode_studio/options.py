"""An option, and a group of them that fills one parameter object.

An option's name, type and default come from its field in the frozen parameter object.
"""

import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin, get_type_hints

from episode_studio.errors import InputError
from episode_studio.wording import flag_of, setting

Settings = TypeVar("Settings")

_PAIR = re.compile(r"((?:\\[\\=]|[^=])*+)=(.*)", re.DOTALL)
_PAIRS = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Option:
    owner: type
    field: str
    keyword: str
    placeholder: str
    help: str

    @property
    def flag(self) -> str:
        return flag_of(self.keyword)

    @property
    def kind(self) -> Any:
        """The field's type, without `| None`."""
        hint = _hints(self.owner)[self.field]
        return get_args(hint)[0] if type(None) in get_args(hint) else hint

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    @property
    def is_repeatable(self) -> bool:
        return get_origin(self.kind) is tuple

    @property
    def is_file(self) -> bool:
        return self.placeholder == "FILE"

    @property
    def takes_a_list(self) -> bool:
        """Whether its flag takes every word after it, as `-k GAP...` does."""
        return self.placeholder.endswith("...")

    def converted(self, value: object) -> object:
        """The field's value, from the text of a flag or from a natural Python value."""
        if self.kind is bool:
            if value not in (True, False):
                raise self._refusal("True or False", value)
            return bool(value)
        if self.kind == _PAIRS:
            return self._pairs(value)
        if self.is_repeatable:
            return tuple(self._text(each) for each in listed(value))
        text = self._text(value)
        if self.kind in (int, float):
            return self._number(text)
        if self.choices and text not in self.choices:
            raise self._refusal(" or ".join(self.choices), value)
        return text

    def typed(self, value: Any) -> list[str]:
        """The texts that `converted` reads back as this value, one for each use of the flag."""
        if self.kind == _PAIRS:
            return [re.sub(r"[\\=]", r"\\\g<0>", left) + "=" + right for left, right in value]
        return [str(each) for each in listed(value)]

    def _text(self, value: object) -> str:
        if isinstance(value, timedelta):
            finer = getattr(value, "nanoseconds", 0)  # in pandas
            nanoseconds = value // timedelta(microseconds=1) * 1000 + finer
            return f"{Decimal(nanoseconds).scaleb(-9).normalize():f}s"
        if isinstance(value, bool) or not isinstance(value, str | numbers.Number | date | PathLike):
            raise self._refusal("text or a number", value)
        # A saved project must find the file from any folder.
        return str(Path(str(value)).absolute()) if self.is_file else str(value)

    def _number(self, text: str) -> int | float:
        try:
            number = Decimal(text)
            if number.is_finite() and abs(number) < 2**63:
                if self.kind is float:
                    return float(number)
                if number == int(number):
                    return int(number)
        except ArithmeticError:
            pass
        raise self._refusal(
            "a number, such as 0.8" if self.kind is float else "a whole number", text
        )

    def _pairs(self, value: object) -> tuple[tuple[str, str], ...]:
        if isinstance(value, Mapping):
            value = [(left, right) for left, rights in value.items() for right in listed(rights)]
        return tuple(self._pair(each) for each in listed(value))

    def _pair(self, value: object) -> tuple[str, str]:
        if isinstance(value, str) and (match := _PAIR.fullmatch(value)):
            return re.sub(r"\\([\\=])", r"\1", match[1]), match[2]
        if isinstance(value, tuple | list) and len(value) == 2:
            return self._text(value[0]), self._text(value[1])
        raise self._refusal(self.placeholder, value)

    def _refusal(self, wanted: str, value: object) -> InputError:
        return InputError(f"{setting(self.keyword)} must be {wanted}; got {repr(value)[:60]}.")


@dataclass(frozen=True)
class Group(Generic[Settings]):
    """The options that set the fields of one parameter object."""

    title: str
    owner: type[Settings]
    options: tuple[Option, ...]
    alternatives: tuple[str, ...] = ()  # keywords of which a new one replaces any that was set

    @staticmethod
    def of(
        title: str, owner: type[Settings], prefix: str = "", /, **fields: tuple[str, str]
    ) -> "Group[Settings]":
        """Each keyword names a field and gives its placeholder and its help."""
        options = (Option(owner, name, prefix + name, *texts) for name, texts in fields.items())
        return Group(title, owner, tuple(options))

    @property
    def keywords(self) -> list[str]:
        return [option.keyword for option in self.options]

    def one_of(self, *keywords: str) -> "Group[Settings]":
        return replace(self, alternatives=keywords)

    def only(self, *fields: str) -> "Group[Settings]":
        return replace(self, options=tuple(o for o in self.options if o.field in fields))

    def without(self, *fields: str) -> "Group[Settings]":
        return replace(self, options=tuple(o for o in self.options if o.field not in fields))

    def take(self, keywords: Mapping[str, Any], base: Settings | None = None) -> Settings:
        """`base` with those of the keywords that belong to this group. None means the default."""
        default = self.owner()
        changes = {}
        if any(keywords.get(keyword) is not None for keyword in self.alternatives):
            changes = {keyword: getattr(default, keyword) for keyword in self.alternatives}
        for option in self.options:
            if option.keyword in keywords:
                value = keywords[option.keyword]
                changes[option.field] = (
                    getattr(default, option.field) if value is None else option.converted(value)
                )
        return self.owner(**(vars(base or default) | changes))

    def changed(self, settings: Settings) -> dict[Option, Any]:
        """The options that are not at their defaults, with their values."""
        values, defaults = vars(settings), vars(self.owner())
        return {o: values[o.field] for o in self.options if values[o.field] != defaults[o.field]}


def refuse_unknown(keywords: Iterable[str], known: list[str]) -> None:
    for keyword in keywords:
        if keyword not in known:
            close = get_close_matches(keyword, known, 1)
            hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
            raise InputError(f"There is no option {keyword} here. {hint}")


def listed(value: object) -> list[Any]:
    """The items of a collection, or a single value as a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


@cache
def _hints(owner: type) -> dict[str, Any]:
    return get_type_hints(owner)
