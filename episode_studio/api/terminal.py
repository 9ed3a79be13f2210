"""Text that is safe to show on a terminal, whatever a file put into it."""

import re

# Control codes, line separators and the marks that turn the direction of text around.
_UNSAFE = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
ESCAPES = {chr(code): f"\\u{code:04x}" for code in _UNSAFE} | {"\n": "\\n", "\t": "\\t"}
_ANY_UNSAFE = re.compile(f"[{''.join(ESCAPES)}]")


def printable(text: str, keep: str = "") -> str:
    """The text with each unsafe character spelled out, apart from those in `keep`."""
    return _ANY_UNSAFE.sub(lambda found: found[0] if found[0] in keep else ESCAPES[found[0]], text)


def printable_lines(*texts: str) -> str:
    return printable("\n".join(texts), keep="\n")
