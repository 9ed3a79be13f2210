"""Q_f typed as a condition, such as `conf >= 0.8 and (coh > 0.5 or fr >= 100)`."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools
from episode_studio.model.columns import COLUMNS

NAMES = tuple(name for name, column in COLUMNS.items() if column.methods)
MAX_LENGTH = 1000
MAX_NESTING = 20

Columns = Mapping[str, NDArray[Any]]
# Where a part is true, and where it is false. A missing value makes it neither, so that `not`
# cannot let the value through.
_Verdict = tuple[Bools, Bools]
_Test = Callable[[Columns], _Verdict]

_COMPARISONS: dict[str, Callable[[Any, Any], Bools]] = {
    "<": operator.lt,
    "<=": operator.le,
    "≤": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "≥": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "≠": operator.ne,
}
_NUMBER = re.compile(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|\w+|[<>=!]+|\S")


@dataclass(frozen=True)
class Condition:
    names: frozenset[str]  # the columns that it reads
    _test: _Test

    def holds(self, columns: Columns) -> Bools:
        """Where the condition is true. A missing value fails a comparison, negated or not."""
        if absent := sorted(self.names - columns.keys()):
            raise InputError(
                f"The condition uses {' and '.join(absent)}, which this run does not have. "
                f"It has {', '.join(columns)}."
            )
        return self._test(columns)[0]

    def may_hold(self, columns: Columns, unknown: Iterable[str]) -> Bools:
        """Where the other columns leave it open, whatever the values of the unknown ones."""
        blank = np.full(len(columns["size"]), np.nan)
        return ~self._test({**columns, **dict.fromkeys(unknown, blank)})[1]


def parse_condition(text: str) -> Condition:
    """Read comparisons of names and numbers, joined by and, or, not and brackets."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The condition is longer than {MAX_LENGTH:,} characters.")
    parser = _Parser(_TOKEN.findall(text.lower()))
    test = parser.whole()
    return Condition(frozenset(parser.names), test)


class _Parser:
    """Recursive descent; `or` binds loosest, then `and`, then `not`."""

    def __init__(self, tokens: list[str]) -> None:
        self.names: set[str] = set()
        self._tokens = tokens
        self._position = 0

    def whole(self) -> _Test:
        if not self._tokens:
            raise InputError("The condition is empty. Write one such as conf >= 0.8 and fr > 50.")
        test = self._alternatives(0)
        if self._next:
            self._refuse("“and” or “or”")
        return test

    @property
    def _next(self) -> str:
        return self._tokens[self._position] if self._position < len(self._tokens) else ""

    def _take(self) -> str:
        token = self._next
        self._position += 1
        return token

    def _accept(self, token: str) -> bool:
        return self._next == token and bool(self._take())

    def _refuse(self, wanted: str) -> NoReturn:
        where = f"after “{self._tokens[self._position - 1]}”" if self._position else "at its start"
        found = f", not “{self._next}”" if self._next else ""
        hint = " Write a share with a point, as in 0.8." if self._next in (",", "%") else ""
        raise InputError(f"The condition needs {wanted} {where}{found}.{hint}")

    def _alternatives(self, depth: int) -> _Test:
        parts = [self._requirements(depth)]
        while self._accept("or"):
            parts.append(self._requirements(depth))
        return _negation(_conjunction([_negation(part) for part in parts]))

    def _requirements(self, depth: int) -> _Test:
        parts = [self._part(depth)]
        while self._accept("and"):
            parts.append(self._part(depth))
        return _conjunction(parts)

    def _part(self, depth: int) -> _Test:
        if depth > MAX_NESTING:
            raise InputError(f"The condition is nested more than {MAX_NESTING} deep.")
        if self._accept("not"):
            return _negation(self._part(depth + 1))
        if not self._accept("("):
            return self._comparisons()
        test = self._alternatives(depth + 1)
        if not self._accept(")"):
            self._refuse("“and”, “or” or a closing bracket")
        return test

    def _comparisons(self) -> _Test:
        """One comparison, or a chain such as `2 <= size < 5`."""
        left = self._operand()
        if self._next not in _COMPARISONS:
            self._refuse("one of <, <=, =, !=, >= and >")
        parts = []
        while self._next in _COMPARISONS:
            sign, right = self._take(), self._operand()
            if isinstance(left, float) and isinstance(right, float):
                raise InputError(f"The condition compares two numbers: {left:g} {sign} {right:g}.")
            parts.append(_comparison(left, sign, right))
            left = right
        return _conjunction(parts)

    def _operand(self) -> str | float:
        if _NUMBER.fullmatch(self._next):
            return float(self._take())
        if self._next not in NAMES:
            self._refuse(f"a number or a name ({', '.join(NAMES)})")
        self.names.add(self._next)
        return self._take()


def _comparison(left: str | float, sign: str, right: str | float) -> _Test:
    def test(columns: Columns) -> _Verdict:
        a, b = (columns[side] if isinstance(side, str) else side for side in (left, right))
        known = ~(np.isnan(a) | np.isnan(b))
        true = _COMPARISONS[sign](a, b)
        return true & known, ~true & known

    return test


def _negation(part: _Test) -> _Test:
    def test(columns: Columns) -> _Verdict:
        true, false = part(columns)
        return false, true

    return test


def _conjunction(parts: list[_Test]) -> _Test:
    def test(columns: Columns) -> _Verdict:
        all_true, any_false = parts[0](columns)
        for part in parts[1:]:
            true, false = part(columns)
            all_true, any_false = all_true & true, any_false | false
        return all_true, any_false

    return test
