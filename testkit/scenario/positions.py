"""Finds where each key and list item of a valid TOML document stands, which `tomllib` does not tell."""

import re
import tomllib
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""(?:\s+|\#[^\n]*)*+(
        \"\"\"(?:\\.|[^\\])*?\"{3,5} | '''.*?'{3,5} | "(?:\\.|[^"\\])*+" | '[^']*'
      | [0-9]{4}-[0-9]{2}-[0-9]{2}\ [0-9:]+ | [\[\]{}=,.] | [^\s\[\]{}=,.\#]+ | \Z)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Position:
    """A line and a column, both counted from 1, and the width of the token there."""

    line: int
    column: int
    width: int


class Positions:
    """The places of a document's keys. The text must already have passed `tomllib`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
        self._found: dict[KeyPath, tuple[int, int]] = {}
        self._table_counts: Counter[KeyPath] = Counter()
        self._token, self._start, self._end = "", 0, 0
        self._advance()
        table: KeyPath = ()
        while self._token:
            if self._token == "[":
                table = self._header()
            else:
                self._pair(table)

    def of(self, path: KeyPath) -> Position:
        """The place of `path`, or of the nearest table or list around it that the document spells out."""
        while path and path not in self._found:
            path = path[:-1]
        start, end = self._found.get(path, (0, 0))
        line = bisect_right(self._line_starts, start)
        width = len(self._text[start:end].partition("\n")[0])
        return Position(line, start - self._line_starts[line - 1] + 1, max(width, 1))

    def _advance(self) -> None:
        match = _TOKEN.match(self._text, self._end)
        assert match is not None
        self._token, (self._start, self._end) = match[1], match.span(1)

    def _dotted_key(self) -> list[tuple[str, int, int]]:
        parts = []
        while True:
            name = self._token
            if name[0] in "\"'":
                name = tomllib.loads(f"key = {name}")["key"]
            parts.append((name, self._start, self._end))
            self._advance()
            if self._token != ".":
                return parts
            self._advance()

    def _header(self) -> KeyPath:
        start = self._start
        self._advance()
        is_list = self._token == "["
        if is_list:
            self._advance()
        path: KeyPath = ()
        for name, name_start, name_end in self._dotted_key():
            if self._table_counts[path]:
                path += (self._table_counts[path] - 1,)
            path += (name,)
            self._found.setdefault(path, (name_start, name_end))
        if is_list:
            self._advance()
            self._table_counts[path] += 1
            path += (self._table_counts[path] - 1,)
            self._found[path] = (start, self._end)
        self._advance()
        return path

    def _pair(self, path: KeyPath) -> None:
        for name, start, end in self._dotted_key():
            path += (name,)
            self._found.setdefault(path, (start, end))
        self._advance()
        self._value(path)

    def _value(self, path: KeyPath) -> None:
        opener = self._token
        self._advance()
        if opener not in ("[", "{"):
            while self._token == ".":  # the fraction of a float or of a time
                self._advance()
                self._advance()
            return
        index = 0
        while self._token not in ("]", "}"):
            if opener == "{":
                self._pair(path)
            else:
                self._found[(*path, index)] = (self._start, self._end)
                self._value((*path, index))
                index += 1
            if self._token == ",":
                self._advance()
        self._advance()
