"""How much input is accepted. Each limit lies well above real use."""

from dataclasses import dataclass

from episode_studio.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    of_what: str

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise self.error()

    def error(self) -> InputError:
        return InputError(f"The limit is {self.most:,} {self.of_what}, and there are more.")


EVENTS = Limit(100_000_000, "events")
LINES = Limit(101_000_000, "lines in a table")  # with room for titles and blank lines
LABELS = Limit(1_000_000, "event types")
COLUMNS = Limit(2_000, "columns")
CELLS = Limit(2_000_000_000, "cells")
NESTING = Limit(64, "levels of nesting")
LINE_BYTES = Limit(64_000_000, "bytes in one line")
TEXT_BYTES = Limit(20_000_000_000, "bytes of unpacked text")
# These two formats cannot be read a piece at a time.
DOCUMENT_BYTES = Limit(1_000_000_000, "unpacked bytes in a workbook or a JSON document")
SHEET_CELLS = Limit(100_000_000, "cells from A1 to the furthest filled row and column of a sheet")
LINES_IN_A_CELL = 1000  # a quote that stays open for longer counts as never closed
