"""Remembers how a file was read, for the next one with the same header."""

import hashlib
import json
from dataclasses import asdict, replace

from PySide6.QtCore import QSettings

from episode_studio.reading.flags import READING
from episode_studio.reading.formats.table import Table
from episode_studio.reading.options import ReadOptions


def key_of(table: Table | None) -> str | None:
    if table is None or not table.has_header:
        return None
    header = json.dumps(table.frame.columns).encode()
    return f"imports/{hashlib.sha256(header).hexdigest()[:32]}"


def remember(key: str, options: ReadOptions) -> None:
    # Skipping rows needs the user's word each time.
    options = replace(options, skip_bad_rows=False)
    if options == ReadOptions():
        QSettings().remove(key)
    else:
        QSettings().setValue(key, json.dumps(asdict(options)))


def recall(key: str) -> ReadOptions | None:
    try:
        fields = json.loads(str(QSettings().value(key)))
        return READING.take(fields)
    except (ValueError, TypeError):  # nothing is stored, or by another version
        return None
