"""What runs a package's unit tests, and how to read what it prints."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from proofforge.harnesses.move.packages import PackageRefused
from proofforge.harnesses.protocol import ExecutorCrash

TIME_LIMIT: Final = 120.0
"""Seconds for one round of tests. The test VM has no limit of its own."""

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_VERDICT = re.compile(r"^\[ (PASS|FAIL|TIMEOUT) *\] \S+::(\w+)$", re.MULTILINE)
_FAILURE = re.compile(r"^┌── (\w+) ─+$((?s:.*?))^└─", re.MULTILINE)
# A line of quoted source has its number in the margin, so no text of the contract's can match.
_CAUSE = re.compile(r"^│ +│[ │^╰─-]*Test was not expected to error, but it (.*)$", re.MULTILINE)
_ABORT = re.compile(
    r"(?:aborted with code (\d+)|gave an arithmetic error) originating in the module \w+::(\w+)"
)


@dataclass(frozen=True, slots=True)
class Stop:
    """Why a test did not reach its end."""

    cause: str
    module: str | None = None
    """Where it aborted or met an arithmetic error, if it did either."""
    code: int | None = None


class Toolchain(ABC):
    version: str
    time_limit: float = TIME_LIMIT

    @abstractmethod
    def report(self, sources: Mapping[str, str], address_name: str) -> str:
        """Compiles the package and runs the tests. May raise `ExecutorCrash`."""

    @abstractmethod
    def bytecode(self, sources: Mapping[str, str], address_name: str) -> list[bytes]:
        """The modules as they would be published. Raises `PackageRefused`."""

    def close(self) -> None:  # noqa: B027 (a command holds nothing)
        """Frees what the toolchain holds."""

    def test(self, sources: Mapping[str, str], address_name: str) -> dict[str, Stop | None]:
        """For each test, None if it passed. Raises `PackageRefused` if none ran."""
        told = failures_in(self.report(sources, address_name))
        return {name: None if text is None else stop_in(text) for name, text in told.items()}


def failures_in(report: str) -> dict[str, str | None]:
    """For each test, what the runner says of its failure. Raises `PackageRefused` if none ran."""
    report = _COLOUR.sub("", report)
    causes = {found[1]: found[2] for found in _FAILURE.finditer(report)}
    verdicts = {found[2]: found[1] for found in _VERDICT.finditer(report)}
    if not verdicts:
        raise compiler_refusal(report)
    return {name: None if said == "PASS" else causes.get(name, said) for name, said in verdicts.items()}


def manifest(address_name: str) -> str:
    return f'[package]\nname = "{address_name}"\nedition = "2024"\n\n[addresses]\n{address_name} = "0x0"\n'


def compiler_refusal(printed: str) -> PackageRefused:
    return PackageRefused(f"the Move compiler refused it: {printed[max(0, printed.find('error[')) :][:2000]}")


def too_slow(time_limit: float) -> ExecutorCrash:
    return ExecutorCrash(f"Sui's test VM did not finish within {time_limit:g} s")


def stop_in(text: str) -> Stop:
    if not (cause := _CAUSE.search(text)):
        return Stop(text.strip()[:2000])
    abort = _ABORT.match(cause[1])
    said = f"the test VM {cause[1].removesuffix(' rooted here')}"
    return Stop(said, abort[2], int(abort[1]) if abort[1] else None) if abort else Stop(said)
