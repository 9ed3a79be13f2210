"""An analysis of a project as a shell command or as Python, to repeat it outside the window."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from episode_studio.analyses import ANALYSES, MINED
from episode_studio.errors import InputError
from episode_studio.events.preparing import PREPARING
from episode_studio.options import Option
from episode_studio.reading.flags import READING
from episode_studio.run.project import Project
from episode_studio.run.settings import keywords_of
from episode_studio.saving.atomic import AnyPath

Values = dict[Option, Any]

_PLAIN = re.compile(r"-{0,2}[A-Za-z][A-Za-z0-9_-]*")


@dataclass(frozen=True)
class _Input:
    paths: list[str]
    options: Values  # reading options that all files share, then the preparation
    own_options: dict[str, Values]  # by path
    is_project: bool = False


def as_command(project: Project, name: str, saved_at: AnyPath | None = None) -> str:
    """A line for the shell (PowerShell on Windows) that lists an analysis's rows again.

    It reads the project file `saved_at` if the source files have changed or gone since they were
    read, or if the stars are needed.
    """
    source = _input(project, name, saved_at)
    over_cases = project.search.kind == "sequences"
    command = name if name not in MINED else "sequences" if over_cases else "mine"
    words = [command, *source.paths, *(["--reset"] if source.is_project else [])]
    words += _flags(source.options | keywords_of(project, name))
    for path, options in source.own_options.items():
        words += ["--for", path, *_flags(options)]
    return f"episode-studio {powershell_line(words) if os.name == 'nt' else shlex.join(words)}"


def as_python(project: Project, name: str, saved_at: AnyPath | None = None) -> str:
    """Statements that leave an analysis's rows in `result`; see `as_command`."""
    source = _input(project, name, saved_at)
    loading = [repr(source.paths[0] if len(source.paths) == 1 else source.paths)]
    loading += _keywords(source.options)
    if source.own_options:
        own = {
            path: {option.keyword: _natural(value) for option, value in options.items()}
            for path, options in source.own_options.items()
        }
        loading.append(f"for_file={own!r}")
    arguments = ["log", *_keywords(keywords_of(project, name))]
    function = ANALYSES[name].function
    if name in MINED:
        function = "mine_sequences" if project.search.kind == "sequences" else "mine"
    elif function is None:
        function, arguments = "analyse", [repr(name), *arguments]
    return (
        "import episode_studio as es\n\n"
        f"log = es.load({', '.join(loading)})\n"
        f"result = es.{function}({', '.join(arguments)})\n"
    )


def _input(project: Project, name: str, saved_at: AnyPath | None) -> _Input:
    preparing, paths = PREPARING.changed(project.preparation), list(project.paths)
    if project.listing(name).starred:
        obstacle = "Stars are kept in a project"
    elif not paths:
        obstacle = "These events are in no file that can be named"
    elif not project.sources_are_unchanged:
        obstacle = "The source files have changed or gone since they were read"
    else:
        obstacle = ""
    if obstacle:
        if saved_at is None:
            raise InputError(f"{obstacle}. Save a project first.")
        return _Input([str(Path(saved_at).absolute())], preparing, {}, is_project=True)
    each = [READING.changed(options) for options in project.read_options] or [{}]
    shared = {o: v for o, v in each[0].items() if all(other.get(o) == v for other in each)}
    own = {
        path: {option: value for option, value in options.items() if option not in shared}
        for path, options in zip(paths, each, strict=False)
        if options != shared
    }
    return _Input(paths, shared | preparing, own)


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


def powershell_line(words: list[str]) -> str:
    """The words as Windows PowerShell 5.1, and every later one, passes them to a program.

    5.1 drops double quotes and empty words, and lets a last backslash swallow its own closing
    quote. Such words go after `--%`, from where the line is passed on as it stands.
    """
    if not any('"' in word or not word or word.endswith("\\") for word in words):
        return " ".join(word if _PLAIN.fullmatch(word) else _single_quoted(word) for word in words)
    if any(re.search(r"[\r\n]|%.+%", word) for word in words):
        raise InputError("PowerShell cannot pass these labels to a program. Use Copy as Python.")
    return "--% " + " ".join(map(_double_quoted, words))


def _single_quoted(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"  # it takes curly quotes as straight


def _double_quoted(word: str) -> str:
    """As a Windows program splits its line: backslashes are doubled only before a quote."""
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", word) + '"'
