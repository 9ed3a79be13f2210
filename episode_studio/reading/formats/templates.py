"""Labels a program's messages by their templates: the text without what varies from line to line.

`Served block blk_38 to /10.0.0.7` becomes `Served block <*> to <*>`. First whatever looks like a
value is masked. Then a word is masked if many messages differ in that word alone.
"""

import polars as pl

from episode_studio.events.source import coded_text

MASK = "<*>"
_LONGEST = 400  # characters of a message that count
# Fewer words in one place are more likely states, such as open and shut, than names.
_MANY_WORDS = 6
_MANY_BESIDE_A_MASK = 4

# Chinese and Japanese put no spaces around values, so their characters are left out too.
_IN_A_WORD = r"""[^ =,;:()\[\]{}<>"'|\u2E80-\uFFEF]"""
_MASKED = r"<\*>"
_DAY = "Mon|Tue|Wed|Thu|Fri|Sat|Sun"
_MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_HOST = r"(?:[a-z-]+\.)+(?:com|net|org|[a-z-]+\.[a-z]{2,3})"
_UNIT = "[KMGTk]i?B|ms|secs?|s"
_MASKS = (
    (r"[ \t]{2,}|\t", " "),
    # Numbers, ids, paths and addresses
    (rf"(?:\w+://[^ ]+|{_IN_A_WORD}*[0-9@]|{_IN_A_WORD}*[/\\]{_IN_A_WORD}*[/\\.])"
     rf"{_IN_A_WORD}*", MASK),
    (rf"(^|[ =(\[])/{_IN_A_WORD}+", "${1}" + MASK),
    (rf"(^|[ =(\[])(?:[a-z-]+\.)+[a-z]+(:{_MASKED})", "${1}" + MASK),
    (rf"(^|[ =(\[]){_HOST}($|[ ,;)\]])", "${1}" + MASK + "${2}"),
    (r"((?:for|by|as) user )[^ ]+", "${1}" + MASK),
    (rf"(?:(?:{_DAY}),? )?(?:(?:{_MONTH}) )?<?{_MASKED}(?: (?:{_UNIT})\b)?", MASK),
    (rf" \((?:{_MASKED})?\)", ""),  # an aside, such as (1.5 KB), that only some lines have
    # Several values in a row are one, so that a list's length does not matter.
    (rf"{_MASKED}(?:[ :,]+(?:[a-f]{{2}}[ :])*{_MASKED})+", MASK),
    ("^ | $", ""),
)  # fmt: skip


def templates_of(messages: pl.Series) -> pl.Series:
    """The template of each message, as coded text."""
    texts = messages.cast(pl.String).str.head(_LONGEST).alias(messages.name)
    distinct = masked = texts.drop_nulls().unique()
    if distinct.is_empty():
        return texts.cast(coded_text())
    for pattern, replacement in _MASKS:
        few = masked.unique()  # hardly any are left once the numbers are gone
        masked = masked.replace_strict(few, few.str.replace_all(pattern, replacement))
    few = masked.unique()
    merged = _with_varying_words_masked(_with_varying_words_masked(few))
    templates = masked.replace_strict(few, merged).replace("", None).cast(coded_text())
    return texts.replace_strict(distinct, templates, default=None, return_dtype=templates.dtype)


def _with_varying_words_masked(templates: pl.Series) -> pl.Series:
    word = pl.col("word")
    words = (
        pl.DataFrame({"word": templates.str.extract_all("[^ =]+=?| |=")})
        .with_row_index("template")
        .explode("word", empty_as_null=True)
        .with_columns(place=pl.int_range(pl.len()).over("template"))
        .with_columns(hash=pl.struct("word", "place").hash())
    )
    # Templates that differ only at one place agree in the hash of all their other words.
    others = pl.col("hash").bitwise_xor().over("template") ^ pl.col("hash")
    is_text = word.str.contains(r"^\w")
    words = words.with_columns(others=others, texts=is_text.sum().over("template"))
    place = ("others", "place")
    is_beside_mask = (word == MASK).any().over(place)
    many = pl.when(is_beside_mask).then(_MANY_BESIDE_A_MASK).otherwise(_MANY_WORDS)
    varies = word.n_unique().over(place) >= many
    # The first word mostly says what happened, and two words say too little to spare one.
    varies &= (pl.col("place") > 0) & ((pl.col("texts") > 2) | is_beside_mask)
    masked = words.select(
        "template", pl.when(varies).then(pl.lit(MASK)).otherwise(word).alias("word")
    )
    return masked.group_by("template", maintain_order=True).agg(word.str.join())["word"]
