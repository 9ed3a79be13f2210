"""Labels a program's messages by their templates: the text without what varies from line to line.

`Served block blk_38 to /10.0.0.7` becomes `Served block <*> to <*>`. First whatever looks like a
value is masked. Then a word is masked if many messages differ in that word alone.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from episode_studio.events.source import coded_text
from episode_studio.reading.times.date_spellings import MONTHS, WEEKDAYS

MASK = "<*>"
_LONGEST = 400  # characters of a message that count
# Fewer words in one place are more likely states, such as open and shut, than names.
_MANY_WORDS = 6
_MANY_BESIDE_A_MASK = 4
_VERY_MANY = 30
_FEW_TEXTS, _MANY_TEXTS = 30, 200  # of one template

# Chinese and Japanese put no spaces around values, so their characters are left out too.
_IN_A_WORD = r"""[^ =,;:()\[\]{}<>"'|\u2E80-\uFFEF]"""
_MASKED = r"<\*>"
_HOST = r"(?:[a-z-]+\.)+(?:com|net|org|[a-z-]+\.[a-z]{2,3})"
_UNIT = "[KMGTk]i?B|ms|secs?|s"
_MASKS = (
    (r"[ \t]{2,}|\t", " "),
    # Numbers, ids, paths and addresses
    (rf"(?:\w+://[^ \])>\"']+|{_IN_A_WORD}*[0-9@]|{_IN_A_WORD}*[/\\]{_IN_A_WORD}*[/\\.])"
     rf"{_IN_A_WORD}*", MASK),
    (rf"(^|[ =(\[])/{_IN_A_WORD}+", "${1}" + MASK),
    (rf"(^|[ =(\[])(?:[a-z-]+\.)+[a-z]+(:{_MASKED})", "${1}" + MASK),
    (rf"(^|[ =(\[]){_HOST}($|[ ,;)\]])", "${1}" + MASK + "${2}"),
    (r"((?:for|by|as) user )[^ ]+", "${1}" + MASK),
    (f"<{_MASKED}>", MASK),
    (rf"(?:(?:{WEEKDAYS}),? )?(?:(?:{MONTHS}) )?<?{_MASKED}(?: (?:{_UNIT})\b)?", MASK),
    (rf" \((?:{_MASKED})?\)", ""),  # an aside, such as (1.5 KB), that only some lines have
    # Several values in a row are one, so that a list's length does not matter.
    (rf"{_MASKED}(?:[ :,]+(?:[a-f]{{2}} |[a-f]{{2,4}}:+)*{_MASKED})+|::ffff:{_MASKED}", MASK),
    ("^ | $", ""),
)  # fmt: skip


def templates_of(messages: pl.Series) -> pl.Series:
    """The template of each message, as coded text."""
    texts = messages.cast(pl.String).str.head(_LONGEST).alias(messages.name)
    distinct = texts.drop_nulls().unique()
    if distinct.is_empty():
        return texts.cast(coded_text())
    shapes = distinct.str.replace_all("[0-9]+", "0")  # far fewer, and masked alike
    templates = _masked(_masked(shapes, _MASKS[:2]), _MASKS[2:])
    for _ in range(2):
        few = templates.unique()
        templates = templates.replace_strict(few, _with_varying_words_masked(few))
    templates = _masked(templates, _MASKS[-2:])
    coded = templates.replace("", None).cast(coded_text())
    return texts.replace_strict(distinct, coded, default=None, return_dtype=coded.dtype)


def labels_of(messages: pl.Series) -> pl.Series:
    """Texts that recur, as `Pump 3 trip` does, stay as they are. The others become templates."""
    counts = messages.cast(pl.String).alias("text").value_counts()
    counts = counts.with_columns(template=templates_of(counts["text"]).cast(pl.String))
    texts, lines = pl.len().over("template"), pl.col("count").sum().over("template")
    are_many = (texts > _FEW_TEXTS) | (counts.height > max(len(messages) / 3, _FEW_TEXTS))
    varies = (texts > _MANY_TEXTS) | ((texts > 1) & (3 * texts > lines) & are_many)
    labels = counts.select(pl.when(varies).then("template").otherwise("text")).to_series()
    return messages.cast(pl.String).replace_strict(counts["text"], labels.cast(coded_text()))


def _masked(texts: pl.Series, masks: Sequence[tuple[str, str]]) -> pl.Series:
    """Each distinct text is masked once, and hardly any are left when the numbers are gone."""
    few = masked = texts.unique()
    for pattern, replacement in masks:
        masked = masked.str.replace_all(pattern, replacement)
    return texts.replace_strict(few, masked)


def _with_varying_words_masked(templates: pl.Series) -> pl.Series:
    """The templates must be distinct."""
    split = templates.str.replace_all("=", "= ", literal=True).str.split(" ")
    words, lengths = split.explode(), split.list.len().to_numpy().astype(np.int64)
    starts = np.cumsum(lengths) - lengths
    places = np.arange(len(words)) - np.repeat(starts, lengths)
    hashes = pl.DataFrame({"word": words, "place": places}).hash_rows().to_numpy()
    # Templates that differ in one place alone agree in the hash of all their other words.
    others = np.repeat(np.bitwise_xor.reduceat(hashes, starts), lengths) ^ hashes
    is_mask = (words == MASK).to_numpy()
    _, groups, sizes = np.unique(others, return_inverse=True, return_counts=True)
    is_beside_mask = np.isin(groups, groups[is_mask])
    varies = sizes[groups] >= np.where(is_beside_mask, _MANY_BESIDE_A_MASK, _MANY_WORDS)
    # The first word mostly says what happened, and two words can seldom spare one.
    texts = np.add.reduceat(words.str.contains(r"^\w").to_numpy().astype(np.int64), starts)
    varies &= (places > 0) & (
        is_beside_mask | np.repeat(texts > 2, lengths) | (sizes[groups] >= _VERY_MANY)
    )
    if not varies.any():
        return templates
    masked = pl.DataFrame(
        {"word": words.set(pl.Series(varies), MASK), "of": np.repeat(starts, lengths)}
    )
    joined = masked.group_by("of", maintain_order=True).agg(pl.col("word").str.join(" "))["word"]
    return joined.str.replace_all("= ", "=", literal=True)
