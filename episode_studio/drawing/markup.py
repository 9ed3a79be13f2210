"""HTML and SVG in which any text is escaped unless it was itself built here."""

from collections.abc import Iterable
from html import escape


class Markup(str):
    """Text that is markup already."""

    __slots__ = ()

    def __html__(self) -> str:
        """How a template knows not to escape it again."""
        return self


def tag(name: str, *children: str | Iterable[str], **attributes: str | float) -> Markup:
    """An element. An underscore in an attribute's name is a dash, and `class_` is `class`."""
    opening = name + "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
    )
    parts = (part for each in children for part in ([each] if isinstance(each, str) else each))
    content = "".join(part if isinstance(part, Markup) else escape(part) for part in parts)
    return Markup(f"<{opening}>{content}</{name}>")


def _value(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"
