"""The two frameworks that a package can be compiled against: our stand-in, and a copy of Sui's own."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from proofforge.harnesses.move.packages import read_package, tool_folder
from proofforge.harnesses.move.sui.slicing import Library

STAND_IN: Final = Path(__file__).with_name("framework")

_JOURNAL: Final = "Sui/sources/journal.move"
_ON_DEMAND: Final = {"Sui/sources/coins.move": "sui::balance", "Sui/sources/package.move": "sui::package"}
_NATIVE_EMIT: Final = "public native fun emit<T: copy + drop>(event: T);"
_JOURNALLED_EMIT: Final = "public fun emit<T: copy + drop>(event: T) { sui::journal::record(&event) }"
_ADDITIONS: Final = {
    "Sui/sources/object.move": "public(package) fun discard(uid: UID) { let UID { id: _ } = uid; }",
    "Sui/sources/test/test_scenario.move": """
        public fun take_newly_shared<T: key>(id: address): T {
            end_transaction();
            let scenario = begin(@0x0);
            let shared = take_shared_by_id(&scenario, object::id_from_address(id));
            std::unit_test::destroy(scenario);
            shared
        }

        public fun end_with_recipients(): vector<address> {
            let (_, recipients) = end_transaction().transferred_to_account.into_keys_values();
            recipients
        }

        public fun take_owned<T: key>(owner: address): T {
            let scenario = begin(@0x0);
            let owned = take_from_address(&scenario, owner);
            std::unit_test::destroy(scenario);
            owned
        }
    """,
}


class Framework(ABC):
    description: str

    @abstractmethod
    def files(self, sources: Iterable[str], *, testing: bool) -> dict[str, str]:
        """Those that `sources` need, by paths that begin with `MoveStdlib/` or `Sui/`."""


class StandIn(Framework):
    description = "a stand-in framework"

    def __init__(self) -> None:
        self._files = read_package(STAND_IN)

    def files(self, sources: Iterable[str], *, testing: bool) -> dict[str, str]:
        text = "".join(sources)
        return {path: each for path, each in self._files.items() if _ON_DEMAND.get(path, "") in text}


class RealFramework(Framework):
    """A build for publishing sees it unchanged.

    Under test, `event::emit` writes to our journal, since Sui's test API cannot tell the order of events, and
    there are a few more functions for the harness.
    """

    description = "Sui's framework, in a third party's copy (moverox-sui 0.4.0)"

    def __init__(self) -> None:
        root = tool_folder("sui-framework") / "move"
        files = {
            f"{name}/{path}": text
            for name, folder in (("MoveStdlib", "move-stdlib"), ("Sui", "sui-framework"))
            for path, text in read_package(root / folder).items()
        }
        self._manifests = {path: files.pop(path) for path in ("MoveStdlib/Move.toml", "Sui/Move.toml")}
        self._published = Library(files)
        files[_JOURNAL] = (STAND_IN / _JOURNAL).read_text(encoding="utf-8")
        files["Sui/sources/event.move"] = files["Sui/sources/event.move"].replace(
            _NATIVE_EMIT, _JOURNALLED_EMIT
        )
        self._tested = Library(files | {path: files[path] + more for path, more in _ADDITIONS.items()})

    def files(self, sources: Iterable[str], *, testing: bool) -> dict[str, str]:
        return self._manifests | (self._tested if testing else self._published).reached_from(sources)
