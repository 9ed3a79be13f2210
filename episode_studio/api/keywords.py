"""What the public functions share: the types of their keywords, and how these are passed on."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from functools import wraps
from os import PathLike
from typing import Any, ParamSpec, TypeVar

from episode_studio.options import Group, refuse_unknown

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

Gap = str | float | timedelta  # a number in the log's own unit, or a text such as "30s"
Time = str | float | date
Names = str | int | Iterable[str | int]  # one or several
Pairs = Mapping[str, Any] | Iterable[tuple[str, str]]
Source = str | PathLike[str] | Any  # or a pandas or polars frame, or a list of these


def public(
    *groups: Group[Any],
) -> Callable[[Callable[Arguments, Value]], Callable[Arguments, Value]]:
    """For a function whose keywords are options of these groups.

    Its docstring, which ends with its other arguments, gets each option's help. A misspelt keyword
    raises `InputError`, as any bad input does.
    """
    helps = {option.keyword: option.help for group in groups for option in group.options}

    def decorate(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
        known = list(inspect.signature(function).parameters)

        @wraps(function)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
            refuse_unknown(keywords, known)
            return function(*arguments, **keywords)

        lines = (f"    {name}: {_for_python(helps[name])}" for name in known if name in helps)
        checked.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), *lines])
        return checked

    return decorate


def _for_python(help_text: str) -> str:
    text = re.sub(r"repeat (for more|to combine)", "several as a list", help_text)
    text = re.sub(r"--([a-z][-a-z]*)", lambda flag: flag[1].replace("-", "_"), text)
    return f"{text[0].upper()}{text[1:]}."


def given(arguments: Mapping[str, Any], *others: str) -> dict[str, Any]:
    """Of a function's `locals()`, the keywords that were set, apart from `others`."""
    return {
        name: value
        for name, value in arguments.items()
        if name not in others and value is not None and value is not False
    }
