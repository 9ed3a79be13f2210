"""A project's run as a shell command or as Python, to repeat it outside the window."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from episode_studio.errors import InputError
from episode_studio.events.preparing import PREPARING
from episode_studio.model.catalogue import SWITCHES, run_options
from episode_studio.options import Option
from episode_studio.reading.flags import READING
from episode_studio.saving.atomic import AnyPath
from episode_studio.saving.project import Project

Values = dict[Option, Any]


@dataclass(frozen=True)
class _Input:
    paths: list[str]
    options: Values  # reading options that all files share, then the preparation
    own_options: dict[str, Values]  # by path
    is_project: bool = False


def as_command(project: Project, saved_at: AnyPath | None = None) -> str:
    """A line for the shell (PowerShell on Windows) that lists the project's patterns or rules.

    It reads the source files, or the project file `saved_at` if they are not all there.
    """
    source = _input(project, saved_at)
    words = ["sequences" if project.search.kind == "sequences" else "mine", *source.paths]
    words += ["--reset"] if source.is_project else []
    words += _flags(source.options)
    words += _flags(_run(project))
    for path, options in source.own_options.items():
        words += ["--for", path, *_flags(options)]
    quoted = _powershell_quoted if os.name == "nt" else shlex.quote
    return " ".join(["episode-studio", *map(quoted, words)])


def as_python(project: Project, saved_at: AnyPath | None = None) -> str:
    """Statements that leave the project's patterns or rules in `result`; see `as_command`."""
    source = _input(project, saved_at)
    loading = [repr(source.paths[0] if len(source.paths) == 1 else source.paths)]
    loading += _keywords(source.options)
    if source.own_options:
        own = {
            path: {option.keyword: _natural(value) for option, value in options.items()}
            for path, options in source.own_options.items()
        }
        loading.append(f"for_file={own!r}")
    mining = ["log", *_keywords(_run(project))]
    function = "mine_sequences" if project.search.kind == "sequences" else "mine"
    return (
        "import episode_studio as es\n\n"
        f"log = es.load({', '.join(loading)})\n"
        f"result = es.{function}({', '.join(mining)})\n"
    )


def _input(project: Project, saved_at: AnyPath | None) -> _Input:
    preparing = PREPARING.changed(project.preparation)
    paths = [str(Path(path).absolute()) for path in project.paths]
    if not paths or not all(map(os.path.isfile, paths)):
        if saved_at is None:
            raise InputError("These events are in no file that can be named. Save a project first.")
        return _Input([str(Path(saved_at).absolute())], preparing, {}, is_project=True)
    each = [READING.changed(options) for options in project.read_options] or [{}]
    shared = {o: v for o, v in each[0].items() if all(other.get(o) == v for other in each)}
    own = {
        path: {option: value for option, value in options.items() if option not in shared}
        for path, options in zip(paths, each, strict=False)
        if options != shared
    }
    return _Input(paths, shared | preparing, own)


def _run(project: Project) -> Values:
    switches = SWITCHES.changed(project.switches)
    return switches | run_options(project.search, project.quality, project.shape, project.rules)


def _flags(values: Values) -> list[str]:
    words = []
    for option, value in values.items():
        if option.kind is bool:
            words.append(option.flag)
            continue
        for text in option.typed(value):
            # On its own, a value that starts with a dash would be taken for a flag.
            words += [f"{option.flag}={text}"] if text.startswith("-") else [option.flag, text]
    return words


def _keywords(values: Values) -> list[str]:
    return [f"{option.keyword}={_natural(value)!r}" for option, value in values.items()]


def _natural(value: object) -> object:
    if not isinstance(value, tuple):
        return value
    return value[0] if len(value) == 1 and isinstance(value[0], str) else list(value)


def _powershell_quoted(word: str) -> str:
    if re.fullmatch(r"-{0,2}[A-Za-z][A-Za-z0-9_-]*", word):
        return word
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"  # it takes curly quotes as straight
