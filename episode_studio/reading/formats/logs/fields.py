"""What follows the time: fields such as a level and a source, and then the message."""

import re
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from episode_studio.reading.formats.logs.line_format import count_of, half_match, most_match
from episode_studio.reading.formats.logs.line_times import GAP
from episode_studio.reading.formats.logs.templates import templates_of

_WORD = r"(?:\[(?:[^\[\]]|\[[^\]]*\])*\][^ \t|\[]*|[^ \t|]+)"  # brackets may hold spaces
_LEVELS = (
    "trace|debug|dbg|info|inf|information|notice|note|warn|warning|wrn|error|err|severe|fatal|crit"
    "|critical|alert|emerg|fine|verbose|log"
)
LEVEL = rf"(\W*(\w+[=:.])?(?i:{_LEVELS})(\[\S*\])?\W*|[VDIWEF](/.*|{GAP}*))"
# In brackets, a number, a mark or a dotted name, or anything up to a bar or a tab.
_FIELD = r"\[|([^A-Za-z]+|.*\]|\w+(\.\w+){2,}|.*[\t|]) *$"
_MARK_OF_A_LOG = rf"(?i)\[\d+\]|(\S+ )?\[({_LEVELS})\]"  # a process, or a level in no fixed place
_SYSLOG = (
    r"(?P<host>[^ ]+)( *)(?:(?P<source>[^ :\[][^:\[]{0,60}?)"
    r"(?:(\[)(?P<process>[0-9]+)(\][^:]{0,80}))?(:(?: |$)))?"
)
_BEFORE_COLON = r"(?P<source>[^ :]+(?:::[^ :]+)*)( *:(?: +|$))"
_BEFORE_DASH = r"(?P<source>[^ ]+(?: [^ ]+)?)( - )"
_SENDER = r"(?P<source>[^:]{1,40})(: )"
ADDRESS = r".*(\d+\.\d+\.\d+\.\d|0x\w|\w/\w+/\w)"
_SENTENCE = r".*([^\W\dA-Z_]{2}.* .*[^\W\d_]{2}|[^\W\dA-Z_]{4}.*<\*>|[\u2e80-\uffef]{2})"


def after_the_time(rests: Sequence[str], has_level: bool) -> tuple[str, Sequence[str], bool]:
    """The pattern of the fields, the messages after them, and whether these are plainly a log's."""
    rows = [re.findall(f"{_WORD}{GAP}*", rest[:300]) for rest in rests]
    places = [["".join(row[index : index + 1]) for row in rows] for index in range(10)]
    level = next((index for index in range(6) if most_match(places[index], f"{LEVEL}$")), -1)
    has_processes = count_of(rests, r"[^ ]+ ([^ ]+\[[0-9]+\]|kernel): ")
    if has_processes and half_match(rests, "[^ ]+ +[^ ]+: ") and level < 0:
        return _SYSLOG, rests, True
    fields = ""
    for index, (words, following) in enumerate(pairwise(places[:9])):
        if index > level and not (most_match(words, _FIELD) and most_match(following, ".")):
            break
        if index > level and most_match(words, r"[A-Za-z].*\|") and half_match(following, r"\w+="):
            break  # only details follow, so this is what happened
        name = "level" if index == level else f"field_{index + 1}" * bool(count_of(words, r".*\w"))
        fields += f"({f'?P<{name}>' if name else ''}{_WORD})({GAP}*)"
        if index >= level and most_match(words, r".*\w: *$"):  # a colon ends the fields
            break
    fields = f"(?:{fields})?"
    messages = [re.sub(f"^{fields}", "", rest) for rest in rests]
    has_level |= level >= 0
    # Without a level, `Door: open` is better kept whole, unless the texts differ as in a chat.
    is_chat = not has_level and len({re.sub("[0-9]", "", each) for each in messages}) > 30
    sources = [_BEFORE_COLON] * has_level + [_BEFORE_DASH] + [_SENDER] * is_chat
    fields += next((f"(?:{each})?" for each in sources if most_match(messages, each)), "")
    has_level |= half_match(rests, _MARK_OF_A_LOG)
    return fields, messages, has_level and most_match(messages, ".") and not _have_cells(rests)


def _have_cells(rests: Sequence[str]) -> bool:
    """Between tabs or bars, or between equally many commas."""
    commas = max(rests[0].count(", "), 1)
    patterns = r".*[^\t|][\t|].*[^\t|][\t|]", f"([^,]*, ){{{commas}}}[^,]*$"
    return any(most_match(rests, each) for each in patterns)


def are_messages(texts: Sequence[str], rests: Sequence[str]) -> bool:
    """As opposed to a table's cells, or labels whose numbers count, such as `Pump 3 trip`."""
    templates = templates_of(pl.Series(texts, dtype=pl.String)).drop_nulls().to_list()
    are_long = half_match(texts, r"(\S+ +){7}")
    distinct, many = len(set(texts)), max(0.7 * len(texts), 5 if are_long else 30)
    differ = distinct > many or distinct > max(2 * len(set(templates)), len(texts) / 5)
    words = rests[len(rests) // 2].split()
    is_steady = most_match(rests, rf"([\w.:/-]*\w(\s+|$)){{{len(words)}}}$")
    if is_steady and len(words) > 4 and half_match(words, r"\S*[0-9]"):  # mostly values
        return False
    if (is_steady and len(words) <= 5) or _have_cells(rests):
        return differ and half_match(templates, _SENTENCE)
    return (differ or half_match(rests, ADDRESS)) and half_match(
        templates, ".*([A-Za-z]{3}|[^ -~])"
    )
