"""Values that carry their own headings, as in `user=ann action=pay` or `User: Ann, Action: Pay`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from episode_studio.reading.roles.clues import EVENT_WORDS, LEVELS, weight_of

# These patterns must mean the same to Python and to polars. Keys have no digits, which the shape
# of a line loses.
_WORD = "[A-Za-z_@][A-Za-z_.@-]*"
QUOTED = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'\B"""
_PARTING = r"[ \t]*[,;|\t][ \t]*| +- +"
# A record may stand in brackets, perhaps after its class or its tag.
OPENING = r"(?:<[0-9]+>|<\w+ |\w*[{(\[])? *"
_CLOSING = {"{": r"\}+", "(": r"\)", "[": r"\]", "<": "/?>"}
_START = r"""(?:^|[\s,;|{(\[>])"""
_NO_LEVEL = rf"(?!(?:{'|'.join(LEVELS).upper()})\b)"
_KEY_BEFORE = {  # of several words, if it is plain where they start; or of one
    "=": rf"""(?m){_START}['"]?()({_WORD})['"]? *=(?!=)(?: ?(?:{QUOTED}))?""",
    ":": rf"""(?m)(?:(?:^|{_PARTING}|[{{(\]] ?)['"]?{_NO_LEVEL}({_WORD}(?: {_WORD}){{1,2}})"""
    rf"""|{_START}['"]?{_NO_LEVEL}({_WORD}))['"]? *:(?!:|//)(?: *(?:{QUOTED}))?""",
}
_MOST_KEYS = 40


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
        return rf"""['"]?(?:{keys})['"]? *{self.mark} *"""

    def values(self, name: str, texts: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Where in each text the key's value starts, and the value: null if it lacks the key."""
        # Without groups, polars matches several times faster.
        rests = texts.str.replace(f"(?s)^.*?{_START}{self.before_value(name)}", "")
        start = texts.str.len_chars() - rests.str.len_chars()
        other = rf"\s+[\w.@-]+=|(?:{_PARTING})" if self.mark == "=" else f"(?:{_PARTING})"
        ends = (
            rf"""{other}['"]?{_WORD}(?: {_WORD})?['"]? ?{self.mark}""",
            rf"(?:^|\s+){self.before_value()}",
            rf"[ \t]*{self.closing}[,;]?[ \t]*(?:\n|$)",
        )
        bare = rests.str.replace(f"(?s)(?:{'|'.join(ends)}).*", "")
        quoted = rests.str.extract(f"^(?:{QUOTED})", 0)
        value = quoted.str.slice(1).str.head(-1).fill_null(bare)
        return (start + quoted.is_not_null()).cast(pl.Int64), value.set(start == 0, None)


def keys_in(records: Sequence[str], mark: str) -> Keys | None:
    """Those that are not rare. Colons stand in plain sentences too, so two must nearly always."""
    uses = Counter(key for record in records for key in dict.fromkeys(keys_of(record, mark)))
    names = [key for key, count in uses.items() if 4 * count > len(records)][:_MOST_KEYS]
    if not names or (mark == ":" and sum(uses[key] >= 0.85 * len(records) for key in names) < 2):
        return None
    opening = re.match(r"\w*([{(\[])|(<)[a-zA-Z]|", records[len(records) // 2].lstrip())
    bracket = opening and (opening[1] or opening[2])
    return Keys(tuple(names), mark, f"(?:{_CLOSING[bracket]})?" if bracket else "")


def keys_of(record: str, mark: str) -> list[str]:
    return [long or short for long, short in re.findall(_KEY_BEFORE[mark], record)]
