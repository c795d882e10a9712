"""An artifact's `storageLayout`, and the collecting of what is found by it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import records
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Json, Value
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.storage.contents import Cell, Stored
from proofforge.harnesses.wire.errors import Undecodable


@dataclass(frozen=True)
class Variable:
    name: str
    type: t.Type
    location: Mapping[str, Json]

    @property
    def keys(self) -> tuple[t.Type, ...]:
        return t.map_shape(self.type)[0]

    @property
    def value(self) -> t.Type:
        """Its own type, or that of a map's innermost values."""
        return t.map_shape(self.type)[1]

    def at(self, key: str) -> Json:
        if key not in self.location:  # A plugin's backend may borrow an executor, and have its own layout.
            raise Inapplicable(f"the artifact's `storageLayout` gives no `{key}` for `{self.name}`")
        return self.location[key]


def layout_of(artifact: Artifact) -> list[Variable]:
    """Raises `Inapplicable`."""
    if "storageLayout" not in artifact.metadata:
        raise Inapplicable("its artifact has no `storageLayout`")
    return [
        Variable(entry["name"], records.decode_type(entry["type"]), entry["location"])
        for entry in artifact.metadata["storageLayout"]
    ]


@dataclass
class Findings:
    layout: list[Variable]
    cells: dict[Cell, Value] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def decoding(self, what: str) -> Iterator[None]:
        try:
            yield
        except Undecodable as error:
            self.problems.append(f"{what} cannot be decoded: {error}")

    def stray(self, where: str, data: bytes) -> None:
        self.problems.append(f"{where} holds {spelled(data)}, which no variable accounts for")

    def stored(
        self, *, unlisted: str | None = None, without_presence: frozenset[str] = frozenset()
    ) -> Stored:
        types = {variable.name: variable.type for variable in self.layout}
        return Stored(types, self.cells, (), without_presence, tuple(self.problems), unlisted=unlisted)


def spelled(data: bytes) -> str:
    return f"0x{data[:64].hex()}" + (f"... ({len(data):,} bytes)" if len(data) > 64 else "")
