"""The `episode-studio` program: a command, or the window."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from episode_studio import __version__
from episode_studio.analyses import ANALYSES, MINED
from episode_studio.cli.streams import discard, replace_missing_streams, say
from episode_studio.cli.wildcards import expanded
from episode_studio.errors import InputError
from episode_studio.wording import spoken_by

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
COMMANDS = {
    **{name: entry.purpose for name, entry in ANALYSES.items() if name not in MINED},
    "mine": "find the episodes that recur in a log, or repeat a project's run",
    "sequences": "find the sequences that many cases have in common",
    "count": "count one episode and list its occurrences",
    "info": "show how a log is read and what it holds",
    "generate": "make a synthetic log with chains planted in noise",
}
_HELP = """\
Episode Studio finds the recurring patterns in a log of events.

usage: episode-studio [FILE... | PROJECT]      open the window
       episode-studio COMMAND [options]        work without a display
       episode-studio --version

commands:
{commands}

to try it:
  episode-studio generate -o example.csv
  episode-studio summary example.csv
  episode-studio mine example.csv -k 20ms --min-fr 20 --maximal --min-conf 0.8

`episode-studio COMMAND --help` lists a command's options.
Exit status: 0, or 2 for bad input, or 3 for a result cut short by a limit."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run the program and give its exit status."""
    replace_missing_streams()
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()  # a closed pipe must be met here, not on exit
        return status
    except InputError as error:
        say(f"Error: {error}")
    except MemoryError:
        say("Error: There is not enough memory. Use a smaller log, or a lower --limit.")
    except BrokenPipeError:
        discard(sys.stdout)
        discard(sys.stderr)
        return PIPE_CLOSED
    except KeyboardInterrupt:
        with suppress(OSError):
            say("Stopped.")
        from episode_studio.saving.atomic import remove_unfinished

        remove_unfinished()
        os._exit(INTERRUPTED)  # an ordinary exit would wait for a thread that is compiling
    return BAD_INPUT


def _dispatch(words: list[str]) -> int:
    if words and words[0] in COMMANDS:
        # Else walking the libraries' objects, as they load and on exit, takes a fifth of a run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)

        from episode_studio.cli.parsing import parse

        try:
            request = parse(words[0], COMMANDS[words[0]], words[1:])
        except SystemExit:  # how argparse ends --help
            return 0

        from episode_studio.cli.commands import run

        with spoken_by("command"):
            return run(words[0], request)
    if words[:1] in (["-h"], ["--help"], ["help"]):
        print(_HELP.format(commands="\n".join(f"  {a:<11} {b}" for a, b in COMMANDS.items())))
        return 0
    if words == ["--version"]:
        print(f"episode-studio {__version__}")
        return 0
    return _open_window(expanded(words))


def _open_window(paths: list[str]) -> int:
    for path in paths:
        if not os.path.lexists(path):
            if path.startswith("-"):
                raise InputError(f"{path} needs a command before it. See episode-studio --help.")
            from difflib import get_close_matches

            close = get_close_matches(path, COMMANDS, 1)
            hint = f" Did you mean episode-studio {close[0]}?" if close else ""
            raise InputError(f"There is no file {path}.{hint}")

    from episode_studio.gui.app import run

    with spoken_by("window"):
        return run(paths)
