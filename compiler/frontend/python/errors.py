"""The front end's diagnostic codes, and the way that one run gathers all its refusals."""

from collections.abc import Iterable
from enum import StrEnum
from types import TracebackType

from proofforge.compiler.contract.diagnostics import Diagnostic, Refusal, Span

MAX_DIAGNOSTICS = 500


class Code(StrEnum):
    SYNTAX = "PF0101"
    LIMIT = "PF0102"
    IMPORT = "PF0103"
    UNKNOWN_NAME = "PF0104"
    DUPLICATE = "PF0105"
    STATEMENT = "PF0106"
    CONTRACT = "PF0107"
    DECLARATION = "PF0108"
    SIGNATURE = "PF0109"
    NOT_CONSTANT = "PF0110"
    UNASSIGNED = "PF0111"
    MISSING_RETURN = "PF0112"
    FAILURE_NAME = "PF0113"
    CLAIM = "PF0114"
    ASSET = "PF0115"

    ANNOTATION = "PF0201"
    MISPLACED_TYPE = "PF0202"
    MISMATCH = "PF0203"
    CONSTANT = "PF0204"
    OPERATOR = "PF0205"
    EXPRESSION = "PF0206"
    ARGUMENTS = "PF0207"
    NO_MEMBER = "PF0208"
    LOOP = "PF0209"
    HASH_INPUT = "PF0210"
    MAP = "PF0211"
    PRINT = "PF0220"

    ALIAS = "PF0421"
    READ_ONLY = "PF0422"
    IN_USE = "PF0423"
    RELEASE = "PF0424"
    LATE_BINDING = "PF0425"


class Abandoned(Exception):
    """Gives up on a statement or a declaration, because of something that is already reported."""


class Refused(Abandoned):
    """Gives up on a statement or a declaration, and says why."""

    def __init__(self, code: Code, message: str, span: Span, hint: str) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(code.value, message, span, hint)


class Report:
    """The refusals of one run. `with report:` records one, and goes on after the block."""

    def __init__(self) -> None:
        self._diagnostics: list[Diagnostic] = []
        self.abandoned = 0

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        if isinstance(error, Abandoned):
            self.add(error)
        return isinstance(error, Abandoned)

    def add(self, error: Abandoned) -> None:
        if isinstance(error, Refused):
            self.extend([error.diagnostic])
        else:
            self.abandoned += 1

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.abandoned += 1
            self._diagnostics.append(diagnostic)
            if len(self._diagnostics) == MAX_DIAGNOSTICS:
                message = f"the check stopped at the limit of {MAX_DIAGNOSTICS} errors"
                hint = "mend these, and check again"
                self._diagnostics.append(Diagnostic(Code.LIMIT.value, message, diagnostic.span, hint))
                raise self.refusal()

    def refusal(self) -> Refusal:
        def place(diagnostic: Diagnostic) -> tuple[str, int, int]:
            span = diagnostic.span
            return (span.file, span.line, span.column) if span else ("", 0, 0)

        return Refusal(sorted(self._diagnostics, key=place))
