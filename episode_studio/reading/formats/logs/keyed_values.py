"""Values that carry their own headings, as in `user=ann action=pay` or `User: Ann, Action: Pay`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from episode_studio.reading.roles.clues import EVENT_WORDS, LEVELS, TIME_WORDS, weight_of

MESSAGE_KEYS = ("message", "msg")

# These patterns must mean the same to Python and to polars.
_IN_DOUBLE_QUOTES = r'"(?:[^"\\\n]|\\.)*"'
QUOTED = rf"""{_IN_DOUBLE_QUOTES}|'(?:[^'\\\n]|\\.)*'\B"""
# A record may stand in brackets, perhaps after its class or its tag.
OPENING = r"(?:<[0-9]+>|<\w+ |\w*[{(\[])? *"
_CLOSING = {"{": r"\}+", "(": r"\)", "[": r"\]", "<": "/?>"}
_START, _PARTING = r"(?:^|[\s,;|{(\[>])", r"(?:[,;|\t]| - |\] ?\[) *"
_AFTER_KEY = {"=": r"""['"]?(?:=| += *)""", ":": r"""['"]? *: *"""}
_ANY_KEY = r"""['"]?(?:[^\W\d]|@)[\w.@/\[\]-]*"""
# Neither a text in quotes nor an inner object is looked into, if the key stands outside them.
_PASSED = rf"""(?:{_IN_DOUBLE_QUOTES}|: *\{{[^{{}}]*\}}|\w"|[^"])*?"""

# A key that gives a column has no digits, which the shape of a line loses.
_WORD = r"(?:[^\W\d]|@)(?:[^\W\d]|[.@-])*+"
_KEY = rf"""['"]?(?!(?:\w+\.)?(?:{"|".join(LEVELS).upper()})\b)"""
_KEY_BEFORE = {  # of several words, if it is plain where they start; or of one
    "=": rf"""(?m){_START}['"]?()({_WORD}){_AFTER_KEY["="]}(?!=)(?:{QUOTED})?""",
    ":": rf"(?m)(?:(?:^|{_PARTING}+|[{{(\]] ?){_KEY}({_WORD}(?: {_WORD}){{1,2}})"
    rf"|{_START}{_KEY}({_WORD})){_AFTER_KEY[':']}+(?![:{{]|//)(?:{QUOTED})?",
}
_MOST_KEYS, _LONGEST = 40, 2000


@dataclass(frozen=True)
class Keys:
    names: tuple[str, ...]
    mark: str  # between a key and its value
    closing: str = ""  # the pattern of the bracket that ends a record

    @property
    def for_event(self) -> str | None:
        """The key that is most plainly named like an event or a message, if any is."""
        best = max(self.names, key=lambda name: weight_of(name, EVENT_WORDS))
        return best if weight_of(best, EVENT_WORDS) > 2 else None

    def before_value(self, *names: str) -> str:
        keys = "|".join(name.replace(".", r"\.") for name in names or self.names)
        return rf"""['"]?(?:{keys}){_AFTER_KEY[self.mark]}"""

    def line_of(self, name: str) -> str:
        """How the key's line starts, where each key has one."""
        return f"[- ]*{self.before_value(name)}"

    def values(self, name: str, texts: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Where in each text the key's value starts, and the value: null if it lacks the key."""
        # Without groups, polars matches several times faster.
        rests = texts.str.replace(f"^{_PASSED}{_START}{self.before_value(name)}", "")
        start = texts.str.len_chars() - rests.str.len_chars()
        is_sentence = self.mark == ":" and name.lower() in MESSAGE_KEYS  # which may have colons
        following = self.before_value() if is_sentence else _before_any_value(self.mark)
        ends = (
            rf"\s*{_PARTING}{following}",
            rf"\s+{following}" if self.mark == "=" else rf"(?:^|\s+){self.before_value()}",
            rf"[ \t]*{self.closing}[,;]?[ \t]*(?:\n|$)",
        )
        bare = rests.str.replace(f"(?s)(?:{'|'.join(ends)}).*", "")
        quoted = rests.str.extract(f"^(?:{QUOTED})", 0)
        value = quoted.str.slice(1).str.head(-1).fill_null(bare)
        return (start + quoted.is_not_null()).cast(pl.Int64), value.set(start == 0, None)


def start_of_record(mark: str) -> str:
    """Whatever its first key is."""
    return OPENING + _before_any_value(mark)


def _before_any_value(mark: str) -> str:
    return _ANY_KEY + f"(?: {_ANY_KEY})?" * (mark == ":") + _AFTER_KEY[mark]


def keys_in(records: Sequence[str], mark: str) -> Keys | None:
    """Those that are not rare. Colons stand in plain sentences too, so these must be in most."""
    uses = Counter(key for record in records for key in dict.fromkeys(keys_of(record, mark)))
    share, fewest = (0.7, 2) if mark == ":" else (0.25, 1)
    names = [key for key, count in uses.items() if count > share * len(records)][:_MOST_KEYS]
    if len(names) < fewest or 2 * sum(map(_ends_in_a_message, records)) > len(records):
        return None
    opening = re.match(r"\w*([{(\[])|(<)[a-zA-Z]|", records[len(records) // 2].lstrip())
    bracket = opening and (opening[1] or opening[2])
    return Keys(tuple(names), mark, f"(?:{_CLOSING[bracket]})?" if bracket else "")


def keys_of(record: str, mark: str) -> list[str]:
    found = re.findall(_KEY_BEFORE[mark], record[:_LONGEST]) if mark in record else ()
    return [long or short for long, short in found]


def _ends_in_a_message(record: str) -> bool:
    """As `[id=7] Saved` and `id=7 It was saved` do, but not `action=Add to cart`."""
    before, mark, value = record.rpartition("=")
    text = re.fullmatch(r"""[^ "']*?(?:([\])}]) \S.*|(?: [^ "']+){2,})""", value) if mark else None
    key = before.rpartition(" ")[2]
    is_named = max(weight_of(key, EVENT_WORDS), weight_of(key, TIME_WORDS)) > 1
    return text is not None and bool(key) and bool(text[1] or not is_named)
