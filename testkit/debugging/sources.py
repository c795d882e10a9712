"""Finds the text behind a module's spans."""

import ast
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.frontend.python.errors import Refused
from proofforge.compiler.frontend.python.source import Source
from proofforge.compiler.ir.module import Module
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.running.results import SourceLine

_LONGEST_LINE = 300


@dataclass
class SourceFile:
    path: Path
    shown: str
    data: bytes
    """Empty if it is not at hand, as a contract given as IR may name any file."""

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.data.splitlines()

    def line(self, number: int) -> SourceLine:
        text = b"".join(self._lines[number - 1 : number]).decode("utf-8-sig", errors="replace")
        return SourceLine(path=self.shown, line=number, text=text[:_LONGEST_LINE])

    @cached_property
    def syntax(self) -> Source | None:
        """None unless it is Python."""
        try:
            return Source(self.path.name, self.data) if self.path.suffix == ".py" and self.data else None
        except Refused:
            return None

    @cached_property
    def generators(self) -> list[Span]:
        source = self.syntax
        if source is None:
            return []
        return [source.span(node) for node in ast.walk(source.tree) if isinstance(node, ast.GeneratorExp)]


class Sources:
    """Paths are shown relative to `root`."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root
        self._modules: dict[int, tuple[Module, Path]] = {}
        self._files: dict[Path, SourceFile] = {}

    def add(self, module: Module, path: Path) -> None:
        self._modules[id(module)] = module, path.absolute()

    @property
    def modules(self) -> list[Module]:
        return [module for module, _ in self._modules.values()]

    def file(self, module: Module, name: str) -> SourceFile:
        if id(module) not in self._modules:
            return SourceFile(Path(name), name, b"")
        path = self._modules[id(module)][1].parent / name
        if path not in self._files:
            try:
                data = path.read_bytes() if path.is_file() else b""
            except (OSError, ValueError):
                data = b""
            self._files[path] = SourceFile(path, shown(path, self._root), data)
        return self._files[path]

    def line(self, module: Module, span: Span) -> SourceLine:
        return self.file(module, span.file).line(span.line)
