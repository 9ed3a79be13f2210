"""Parts a heading into words, and puts those of other languages into English."""

import re
import tomllib
import unicodedata
from functools import lru_cache

from episode_studio.reading.options import ROLES
from episode_studio.resource_files import RESOURCES

_LISTS, _GLOSSARY = (
    tomllib.loads((RESOURCES / f"{name}.toml").read_text(encoding="utf-8"))
    for name in ("heading_words", "glossary")
)


def kind(name: str) -> frozenset[str]:
    return frozenset((_LISTS["kinds"] | _LISTS["cells"])[name].split())


def weights_for(role: str) -> dict[str, int]:
    return {word: int(weight) for weight, words in _LISTS[role].items() for word in words.split()}


_ENDING, _LEADING = (
    {word: english for english, words in _GLOSSARY[part].items() for word in words.split()}
    for part in ("ending", "leading")
)
_ENGLISH = _ENDING | _LEADING
_KNOWN = {*_ENGLISH}.union(*map(weights_for, ROLES), *map(kind, _LISTS["kinds"]))
_ENDINGS = kind("ending")
_SHORT_PARTS, _AFTER_T = kind("part"), {"start", "stop", "end"}
_LONGEST_WORD = 40
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+")
# A word that ends in id, but not as `liquid` and `android` do.
_ID = re.compile("(.|[a-z]{5,}[^oui])id")


@lru_cache(4096)
def words_of(heading: str) -> tuple[str, ...]:
    """`machineID`, `Machine_id` and `machineid` give machine, id; `Maschine` gives machine."""
    return tuple(_ENGLISH.get(word, word) for word in _as_written(heading))


def by_importance(heading: str) -> tuple[str, ...]:
    """Its words, from the one that it is about: the last in English, but the first in French."""
    is_led = any(word in _LEADING for word in _as_written(heading))
    return words_of(heading)[:: 1 if is_led else -1]


def _as_written(heading: str) -> list[str]:
    if not heading.isascii():  # drop the accents of Latin letters
        parted = unicodedata.normalize("NFKD", heading)
        heading = unicodedata.normalize("NFC", re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", parted))
    return [part for word in _WORD.findall(heading) for part in _parts_of(word.lower())]


@lru_cache(4096)
def _parts_of(word: str) -> tuple[str, ...]:
    """As databases, and some languages, join words: `eventmsgtype`, `Auftragsnummer`."""
    if word in _KNOWN or len(word) > _LONGEST_WORD:
        return (word,)
    if len(word) > 2 and word.removesuffix("s") in _KNOWN:
        return (word[:-1],)
    if word[0] == "t" and word[1:] in _AFTER_T:
        return "t", word[1:]
    cuts = [(word[:cut], word[cut:]) for cut in range(1, len(word)) if _is_part(word[cut:])]
    for stem, last in cuts:
        for first in (stem, re.sub("(?<=...)e?[ns]$", "", stem)):
            if all(map(_is_part, parts := _parts_of(first))):
                return (*parts, last)
    for stem, last in cuts:
        is_ending = _ENGLISH.get(last, last) in _ENDINGS and len(stem) > 2
        if is_ending or _is_unspaced(last) or (last == "id" and _ID.fullmatch(word)):
            return (*_parts_of(stem), last)
    return (*_parts_of(word[:-1]), word[-1]) if _is_unspaced(word) and word[1:] else (word,)


def _is_part(word: str) -> bool:
    """Short words turn up inside longer ones by chance, as `age` does in `storage`."""
    is_long = len(word) > 3 or word in _SHORT_PARTS or _is_unspaced(word)
    return is_long and word in _KNOWN


def _is_unspaced(word: str) -> bool:
    """Chinese, Japanese and Korean."""
    return word[-1:] > "\u3000"
