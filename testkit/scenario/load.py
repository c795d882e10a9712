"""Finds scenario files and reads them, with file, line and cause for whatever is wrong."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Final, TypeAlias, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from proofforge.compiler.build.output_folders import is_replaceable
from proofforge.compiler.contract.diagnostics import Diagnostic, Span
from proofforge.compiler.contract.suggestions import nearest
from proofforge.testkit.messages.errors import ScenarioError, UsageError
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.scenario import SUFFIX, is_scenario, name_of
from proofforge.testkit.scenario.layers import Layer, laid_over
from proofforge.testkit.scenario.positions import KeyPath, Positions
from proofforge.testkit.scenario.schema import MAX_FILE_BYTES, MAX_NESTING, ScenarioTable

NOT_TOML: Final = "PF0601"
BAD_SHAPE: Final = "PF0602"
UNKNOWN_NAME: Final = "PF0603"
BAD_VALUE: Final = "PF0604"
CONTRADICTION: Final = "PF0605"
OVER_LIMIT: Final = "PF0606"
BAD_ARTIFACT: Final = "PF0607"
MISFIT: Final = "PF0608"

MAX_INCLUDES: Final = 100
PATH_HINT: Final = "the path is relative to the scenario file, with / between folders"

Model = TypeVar("Model", bound=BaseModel)

_JOINED_LISTS = ("asset", "peer", "step", "setup", "waive")
_NOT_SEARCHED = re.compile(r"\..*|node_modules|__pycache__|site-packages")
_TOML_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)
_LONG_DOTTED_KEY = r"""(?m)(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){500}"""
_EXPECTED = {
    "bool_type": "true or false",
    "int_type": "an integer",
    "string_type": "a string",
    "list_type": "a list",
    "is_instance_of": "a list",
    "sequence_str": "a list",
    "dict_type": "a table",
    "model_type": "a table",
}


@dataclass(frozen=True)
class Document:
    """A scenario file's text, which can point at any of its keys."""

    path: Path
    text: str

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.text)


@dataclass(frozen=True)
class Place:
    """A key in the file that holds it."""

    document: Document
    key: KeyPath

    @property
    def line(self) -> int:
        return self.document.positions.of(self.key).line

    def complaint(self, code: str, message: str, hint: str | None = None) -> Diagnostic:
        at = self.document.positions.of(self.key)
        span = Span(shown(self.document.path), at.line, at.column, at.line, at.column + at.width)
        return Diagnostic(code, message, span, hint)


Origin: TypeAlias = Callable[[KeyPath], Place]


@dataclass(frozen=True)
class Scenario(Document):
    table: ScenarioTable
    """With all that it includes."""
    origin: Origin

    def file(self, key: KeyPath, written: str) -> Path:
        """A path is relative to the file that holds it."""
        return self.origin(key).document.path.parent / written

    @property
    def name(self) -> str:
        return name_of(self.path)


def find_scenarios(paths: Iterable[Path]) -> list[Path]:
    """The files named, and every scenario file under the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise UsageError(f"cannot read {path}: No such file or directory")
        files = sorted(_files_under(path)) if path.is_dir() else [path]
        if not files:
            raise UsageError(f"{path} holds no *{SUFFIX} file")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def without_output(scenarios: Iterable[Path], output: Path, named: Iterable[Path]) -> list[Path]:
    """What an earlier run left in `output` counts only once the user has moved, edited or named it."""
    output = output.resolve()
    if any(each.resolve().is_relative_to(output) for each in named):
        return list(scenarios)
    return [each for each in scenarios if each.resolve().parent != output or not is_replaceable(each)]


def _files_under(folder: Path) -> Iterator[Path]:
    """Linked folders are searched too, as pytest searches them."""
    seen = set()
    for parent, folders, files in os.walk(folder, onerror=_refuse_unreadable, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _NOT_SEARCHED.fullmatch(name))
        yield from filter(is_scenario, (Path(parent, name) for name in files))


def _refuse_unreadable(error: OSError) -> None:
    raise UsageError(f"cannot look for scenarios in {error.filename}: {error.strerror}")


def load_scenario(path: Path) -> Scenario:
    """Raises `UsageError` if the file cannot be read, and its subclass `ScenarioError` if it is malformed."""
    document = Document(path, _read(path))
    whole = _with_includes(document, (), set())
    return Scenario(path, document.text, validated(ScenarioTable, whole), whole.origin)


def validated(model: type[Model], written: Layer[Place]) -> Model:
    """Raises `ScenarioError`."""
    try:
        return model.model_validate(written.data)
    except ValidationError as error:
        details = error.errors()
        misspelt = {detail["loc"][:-1] for detail in details if detail["type"] == "extra_forbidden"}
        raise ScenarioError(
            _shape_complaint(model, written.origin, detail)
            for detail in details[:100]
            if detail["type"] != "missing" or detail["loc"][:-1] not in misspelt
        ) from None


def _with_includes(document: Document, above: tuple[str, ...], seen: set[str]) -> Layer[Place]:
    """`above` holds the files that lead to this one. A file that is reached twice counts once."""
    own = Layer(_parse(document), lambda key: Place(document, key))
    listed = Layer({"include": own.data.get("include", [])}, own.origin)
    above, whole = (*above, os.path.realpath(document.path)), Layer({}, own.origin)
    for at, written in enumerate(validated(ScenarioTable, listed).include):
        place, path = own.origin(("include", at)), document.path.parent / written
        if not os.path.isfile(path):
            raise ScenarioError([place.complaint(UNKNOWN_NAME, f"there is no file `{written}`", PATH_HINT)])
        if (real := os.path.realpath(path)) in above:
            message = f"`{written}` leads back to this file, so the includes form a circle"
            raise ScenarioError([place.complaint(CONTRADICTION, message)])
        if real in seen:
            continue
        seen.add(real)
        if len(seen) > MAX_INCLUDES:
            message = f"the scenario includes more than the limit of {MAX_INCLUDES} files"
            raise ScenarioError([place.complaint(OVER_LIMIT, message)])
        whole = laid_over(whole, _with_includes(Document(path, _read(path)), above, seen), _JOINED_LISTS)
    return laid_over(whole, own, _JOINED_LISTS)


def _read(path: Path) -> str:
    if path.suffix.lower() in (".py", ".lean"):
        raise UsageError(f"{path} is a contract, not a scenario; name a *{SUFFIX} file or a folder")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path} is longer than the limit of {MAX_FILE_BYTES:,} bytes for a scenario")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _error_at(path, NOT_TOML, line, 1, "this is not UTF-8 text", "save the file as UTF-8") from None


def _parse(document: Document) -> dict[str, Any]:
    too_deep = f"tables and lists are nested deeper than the limit of {MAX_NESTING}"
    if line := _line_of(document.text, _LONG_DOTTED_KEY):  # tomllib takes quadratic time over one
        raise _error_at(document.path, OVER_LIMIT, line, 1, too_deep)
    try:
        data = tomllib.loads(document.text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(document, str(error)) from None
    except RecursionError:
        line = _line_of(document.text, r"(?:[\[{][^\[\]{}]*+){50}")
        raise _error_at(document.path, OVER_LIMIT, line, 1, too_deep) from None
    except ValueError:
        line = _line_of(document.text, r"(?<![0-9_])[0-9_]{4000}")
        raise _error_at(document.path, OVER_LIMIT, line, 1, "this integer has too many digits") from None
    level: list[Any] = [data]
    for _ in range(MAX_NESTING):
        inside = (item for node in level for item in (node.values() if isinstance(node, dict) else node))
        level = [item for item in inside if isinstance(item, dict | list)]
    if level:
        line = _line_of(document.text, r"(?:[\[{][^\[\]{}]*+){30}|(?:\.[^.\n=]*+){30}")
        raise _error_at(document.path, OVER_LIMIT, line, 1, too_deep)
    return data


def _line_of(text: str, pattern: str) -> int:
    match = re.search(pattern, text)
    return text.count("\n", 0, match.start()) + 1 if match else 0


def _syntax_error(document: Document, message: str) -> ScenarioError:
    lines = document.text.split("\n")
    match = _TOML_PLACE.fullmatch(message)
    cause = match[1] if match else message
    line, column = (int(match[2]), int(match[3])) if match and match[2] else (len(lines), len(lines[-1]) + 1)
    found = lines[line - 1][column - 1 : column]
    hint = None
    if found and not (found.isascii() and found.isprintable()):
        hint = f"the character here is U+{ord(found):04X}; TOML needs plain quotes, spaces and line ends"
    return _error_at(document.path, NOT_TOML, line, column, f"this is not valid TOML: {cause}", hint)


def _error_at(
    path: Path, code: str, line: int, column: int, message: str, hint: str | None = None
) -> ScenarioError:
    line = line or 1
    return ScenarioError([Diagnostic(code, message, Span(shown(path), line, column, line, column + 1), hint)])


def _shape_complaint(model: type[BaseModel], origin: Origin, detail: ErrorDetails) -> Diagnostic:
    key, kind = detail["loc"], detail["type"]
    place = origin(key)
    name = next((part for part in reversed((*place.key, *key)) if isinstance(part, str)), "scenario")
    code, hint = BAD_SHAPE, None
    if kind == "extra_forbidden":
        message, hint = f"unknown key `{name}`", nearest(name, _keys_of(model, key[:-1]))
        if len(place.key) > 1 and name in ScenarioTable.model_fields:
            hint = f"`{name}` belongs at the top of the file, before the first table"
    elif kind == "missing":
        message = f"the key `{name}` is missing"
    elif kind in _EXPECTED:
        message = f"`{name}` must be {_EXPECTED[kind]}"
        if len(key) == 1 and name in _JOINED_LISTS:
            header = ".".join(part for part in place.key if isinstance(part, str))
            hint = f"start each one with `[[{header}]]`, in double brackets"
    elif kind == "less_than_equal":
        code, message = OVER_LIMIT, f"`{name}` is over the limit of {detail['ctx']['le']:,}"
    else:
        message = f"`{name}`: {detail['msg'].removeprefix('Value error, ').replace('Input', 'it', 1)}"
    return place.complaint(code, message, hint)


def _keys_of(model: type[BaseModel], key: KeyPath) -> Iterable[str]:
    parts = (part for part in key if isinstance(part, str))
    for part in parts:
        inner: Any = model.model_fields[part].annotation
        if get_origin(inner) in (dict, Mapping):
            next(parts)  # the user's own key
            inner = get_args(inner)[1]
        while get_args(inner):
            inner = get_args(inner)[0]
        model = inner
    return model.model_fields
