"""The flags of each command, built from the declared options."""

import argparse
import os
import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from episode_studio.analyses import ANALYSES, MINED
from episode_studio.cli.wildcards import expanded
from episode_studio.errors import InputError
from episode_studio.events.preparing import PREPARING
from episode_studio.model.catalogue import (
    COUNTING,
    GENERATING,
    HEADING,
    LISTING,
    MINING,
    PARALLEL,
    options_of_kind,
)
from episode_studio.options import Group, Option
from episode_studio.reading.flags import READING

_USAGE = {
    "mine": "FILE... [-k GAP] [--min-fr N] [options]\n       %(prog)s PROJECT [options]",
    "sequences": "FILE... [--min-sup N|P%%] [options]",
    "count": "FILE... [-k GAP] --episode A B C [options]",
    **{name: "FILE... [options]" for name in ANALYSES if name not in MINED},
    "info": "FILE... [options]",
    "generate": "[-o FILE] [options]",
}
_PLAIN_TABLES = ("count", "info", "generate")  # the commands that run no analysis
_GAP = "GAP is a number in the file's own unit, or has a unit: 250ms, 30s, 5min, 2h, 1d."


@dataclass
class Request:
    """What was typed. The dictionaries hold keywords of the API."""

    files: list[str] = field(init=False)  # argparse wants to be the one that adds it
    reading: dict[str, Any] = field(default_factory=dict)
    for_file: dict[str, dict[str, Any]] = field(default_factory=dict)
    preparing: dict[str, Any] = field(default_factory=dict)
    keywords: dict[str, Any] = field(default_factory=dict)
    format: str | None = None
    output: str | None = None
    table: str | None = None
    on: list[str] = field(default_factory=list)
    reset: bool = False


def parse(command: str, summary: str, words: list[str]) -> Request:
    parser, request = _parser(command), Request()
    parser.description = f"{summary[0].upper()}{summary[1:]}."
    _, unknown = parser.parse_known_intermixed_args(words, request)
    if unknown:
        raise InputError(f"{parser.prog} does not take {unknown[0]}. {_hint(parser, unknown[0])}")
    if command != "generate" and not request.files:
        lists = [request.keywords[key] for key in parser.list_keywords if key in request.keywords]
        request.files = _files_at_end(lists[-1] if lists else [])
    request.files, request.on = expanded(request.files), expanded(request.on)
    for keyword in parser.file_keywords & request.keywords.keys():
        request.keywords[keyword] = expanded(request.keywords[keyword])
    if request.output and request.format not in (None, Path(request.output).suffix.lower()[1:]):
        raise InputError(
            f"--format {request.format} does not fit {request.output}: a file's format follows "
            "from its extension. Change the name, or leave out --format."
        )
    return request


def _parser(command: str) -> "_Parser":
    parser = _Parser(
        prog=f"episode-studio {command}",
        usage=f"%(prog)s {_USAGE[command]}",
        epilog=None if command == "generate" else _GAP,
        formatter_class=partial(argparse.HelpFormatter, max_help_position=28),
        allow_abbrev=False,
    )
    _add_own_flags(parser, command)
    _add_output_flags(parser, command)
    if command != "generate":
        _add_input_flags(parser)
    else:
        parser.set_defaults(files=[])
    return parser


def _hint(parser: "_Parser", word: str) -> str:
    flag = word.split("=")[0]
    if others := [command for command in _USAGE if flag in _parser(command).flags]:
        return f"That is an option of: {', '.join(others)}."
    close = get_close_matches(flag, parser.flags, 1, 0.7)
    return f"Did you mean {close[0]}?" if close else f"See {parser.prog} --help."


def _files_at_end(values: list[str]) -> list[str]:
    """Takes back the files that a list has swallowed, as in `--episode A B log.csv`."""
    files: list[str] = []
    while len(values) > 1 and os.path.isfile(values[-1]):  # noqa: PTH113 (Path fails on long text)
        files.insert(0, values.pop())
    if not files:
        raise InputError("Name the FILE to read, right after the command.")
    return files


class _Parser(argparse.ArgumentParser):
    @property
    def flags(self) -> list[str]:
        return [flag for action in self._actions for flag in action.option_strings]

    @property
    def list_keywords(self) -> list[str]:
        """Of the flags that take every word after them."""
        return [action.dest for action in self._actions if action.nargs == "+"]

    @property
    def file_keywords(self) -> set[str]:
        return {action.dest for action in self._actions if action.metavar == "FILE"}

    def error(self, message: str) -> NoReturn:
        hint = f"See {self.prog} --help."
        if "expected" in message:
            hint = "If its value starts with a dash, write it as --flag=VALUE."
        raise InputError(f"{message[0].upper()}{message[1:]}. {hint}")


class _Keyword(argparse.Action):
    """Files a flag's value as a keyword of the API. `const` is how: see `_add`."""

    def __call__(self, _: Any, request: Any, values: Any, flag: str | None = None) -> None:
        place, gather = self.const
        keywords = getattr(request, place)
        if place == "reading" and request.for_file:
            keywords = list(request.for_file.values())[-1]
        if re.search("[\ud800-\udfff]", "".join(values)):
            raise InputError(f"The value of {flag} is not valid text in this terminal's encoding.")
        if self.nargs == 0:
            values = True
        elif values == []:  # argparse takes the dashes out of --flag=--
            values = "--" if self.nargs is None else ["--"]
        if gather is None:
            keywords[self.dest] = values
        else:
            gather(keywords.setdefault(self.dest, []), values)


class _ForFile(argparse.Action):
    def __call__(self, _: Any, request: Any, path: Any, flag: str | None = None) -> None:
        request.for_file[path] = request.for_file.pop(path, {})


def _add(
    section: Any, flag: str, place: str = "keywords", gather: Any = None, **details: Any
) -> None:
    """A flag for the dictionary `place` of a request; `gather` adds to a list, if it repeats."""
    section.add_argument(
        flag, action=_Keyword, const=(place, gather), default=argparse.SUPPRESS, **details
    )


def _add_group(parser: _Parser, group: Group[Any], place: str = "keywords") -> Any:
    section = parser.add_argument_group(group.title)
    for option in group.options:
        gather = (
            list.extend if option.takes_a_list else list.append if option.is_repeatable else None
        )
        _add(section, option.flag, place, gather, **_details(option))
    return section


def _details(option: Option) -> dict[str, Any]:
    value: dict[str, Any] = {"nargs": 0} if option.kind is bool else {"metavar": option.placeholder}
    if option.takes_a_list:
        value = {"nargs": "+", "metavar": option.placeholder.removesuffix("...")}
    return {"help": option.help.replace("%", "%%"), **value}


def _analysis_groups(command: str) -> list[Group[Any]]:
    if command in ANALYSES:
        from episode_studio.run.settings import groups_of  # which imports the compiler

        return list(groups_of(command))
    every = options_of_kind("serial", "parallel", "sequences")
    own = (
        options_of_kind("serial", "parallel") if command == "mine" else options_of_kind("sequences")
    )
    return [group.without(*every - own) for group in (*MINING, LISTING, HEADING)]


def _add_own_flags(parser: _Parser, command: str) -> None:
    if command not in _PLAIN_TABLES:
        for group in _analysis_groups(command):
            _add_group(parser, group)
    elif command == "count":
        section = _add_group(parser, PARALLEL)
        text = "the labels in order, or one text such as 'A -> B'"
        _add(section, "--episode", gather=list.extend, nargs="+", metavar="LABEL", help=text)
        _add_group(parser, COUNTING)
    elif command == "generate":
        section = _add_group(parser, GENERATING)
        text = "each label with its events per second (default: A to N at 6, E and L at 12)"
        _add(section, "--rates", gather=list.extend, nargs="+", metavar="A=N", help=text)
        text = "labels that trigger one another; repeat for more (default: L M N and E F G H)"
        _add(section, "--chain", gather=list.append, nargs="+", metavar="LABEL", help=text)


def _add_output_flags(parser: _Parser, command: str) -> None:
    section = parser.add_argument_group("output")
    formats = ["csv", "json"] if command == "generate" else ["table", "json", "csv"]
    is_run = command not in _PLAIN_TABLES
    others = ", .txt (SPMF), .xlsx, .html (a report), .svg, .episodes (a project)" if is_run else ""
    section.add_argument(
        "--format",
        choices=formats,
        metavar="|".join(formats),
        help=f"the form of standard output (default: {formats[0]})",
    )
    text = f"write a file: .csv, .json, .parquet{others}"
    section.add_argument("-o", "--output", metavar="FILE", help=text)
    if is_run:
        instead = section.add_mutually_exclusive_group()
        for name, text in (
            ("occurrences", "list every event of every occurrence, with its case, time and row"),
            ("features", "list a row for each case, with a column of counts for each pattern"),
        ):
            instead.add_argument(
                f"--{name}", action="store_const", const=name, dest="table", help=text
            )
        text = "list another table of this analysis, such as the exceptions of rules"
        instead.add_argument("--table", metavar="NAME", help=text)


def _add_input_flags(parser: _Parser) -> None:
    text = "one log in one or more files (CSV, Excel, Parquet, JSON, XES, SPMF), or a project"
    parser.add_argument("files", nargs="*", metavar="FILE", help=text)
    text = "the reading options after this apply to that file alone"
    section = _add_group(parser, READING, "reading")
    section.add_argument("--for", action=_ForFile, metavar="FILE", help=text)
    text = "take only a project's events, stars and notes, none of its settings"
    section.add_argument("--reset", action="store_true", help=text)
    text = "apply a project's reading, preparation, settings and stars to these new files"
    section.add_argument("--on", nargs="+", action="extend", metavar="FILE", help=text)
    _add_group(parser, PREPARING, "preparing")
