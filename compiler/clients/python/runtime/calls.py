"""The one API: a contract, a call of it, and what every chain does with a call."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypeVar, cast

from .errors import BadArgument, ChainError, Failure
from .values import Json, Plain, Type, lift, lower, lower_fields, read_struct, read_type

Mode: TypeAlias = Literal["init", "entry", "view"]
Result = TypeVar("Result")
Event = TypeVar("Event")
Request = TypeVar("Request")
Reply = TypeVar("Reply")
Log = TypeVar("Log")


@dataclass(frozen=True)
class Method:
    name: str
    mode: Mode
    params: Type
    result: Type | None
    paid: Mapping[str, str]
    """The asset of each `Paid` parameter."""


@dataclass(frozen=True)
class Payment:
    asset: str
    amount: int
    is_issued: bool
    """Whether it is in the contract's own token."""


@dataclass(frozen=True)
class Outcome(Generic[Result, Event]):
    result: Result
    events: tuple[Event, ...]
    """This contract's, in order."""


class Contract(Generic[Event]):
    """The interface document, joined to the classes that were generated from it."""

    def __init__(
        self,
        document: Json,
        types: Mapping[str, type],
        events: Mapping[str, type],
        failures: Mapping[str, type[Failure]],
    ) -> None:
        self.document = document
        self.failures = failures
        self._types: dict[str, Type] = {}
        for each in document["types"]:
            name = each["name"]
            self._types[name] = (
                Type("enum", name=name, names=each["members"], cls=types[name])
                if each["kind"] == "enum"
                else read_struct(name, each["fields"], self._types, types[name])
            )
        self.events = {
            each["name"]: read_struct(each["name"], each["fields"], self._types, events[each["name"]])
            for each in document["events"]
        }
        self._methods: dict[str | None, Method] = {
            each["name"]: self._method(each, "view" if each["view"] else "entry")
            for each in document["methods"]
        }
        self._methods[None] = self._method(document["init"] or {"name": "__init__", "params": []}, "init")

    def _method(self, written: Json, mode: Mode) -> Method:
        result = read_type(written["result"], self._types) if written.get("result") else None
        params = read_struct("", written["params"], self._types)
        return Method(written["name"], mode, params, result, written.get("paid", {}))

    def call(self, chain: "AnyChain", name: str | None, args: Sequence[object]) -> "Call[Any, Event]":
        """The initialiser has no name."""
        method = self._methods[name]
        return Call(self, chain, method, lower_fields(method.params, args, method.name))

    def failure(self, name: str) -> Failure:
        return self.failures.get(name, Failure)(name)


@dataclass(frozen=True)
class Call(Generic[Result, Event]):
    contract: Contract[Event]
    chain: "AnyChain"
    method: Method
    args: Sequence[Plain]

    @property
    def paid(self) -> list[Payment]:
        """What the caller hands over with it. An amount of zero moves nothing, and is left out."""
        issued = {asset["name"] for asset in self.contract.document["assets"] if asset["issued"]}
        amounts = dict(zip(self.method.params.names, self.args, strict=True))
        paid = self.method.paid.items()
        return [Payment(asset, amounts[param], asset in issued) for param, asset in paid if amounts[param]]

    def send(self, value: int = 0) -> Outcome[Result, Event]:
        """Raises `Failure` or `ChainError`. `value` is attached, in the chain's smallest unit."""
        return self.chain.send(self, value)


AnyCall: TypeAlias = Call[Any, Any]


class Chain(ABC, Generic[Request, Reply, Log]):
    """One deployed contract. The transport signs and delivers a request, and reports what came of it."""

    name: ClassVar[str]
    value_bits: ClassVar[int] = 0
    """The width of an attached value, where there is one."""

    def __init__(self, address: str, transport: Callable[[Request], Reply] | None = None) -> None:
        self.address = address
        """The contract, as other contracts see it."""
        self._transport = transport
        self._peers: dict[str, Json] = {}
        self._tokens: dict[str, str] = {}

    def add_asset(self, name: str, token: str) -> None:
        """Says which token the contract was deployed with for an asset, so that calls can pay in it."""
        self._tokens[name] = token

    def _token_of(self, asset: str) -> str:
        if not self._tokens.get(asset):
            raise BadArgument(f"the call pays in `{asset}`; name that asset's token with `add_asset`")
        return self._tokens[asset]

    def add_peer(self, address: str, interface: Json) -> None:
        """Names the failures of a contract that this one calls, by the `INTERFACE` of its own client.

        On Solana `address` is the peer's program.
        """
        self._peers[address] = self._section_of(interface)

    def encode(self, call: AnyCall, value: int = 0) -> Request:
        if value and (not self.value_bits or call.method.mode == "view"):
            raise BadArgument(f"no value can be attached to `{call.method.name}` on {self.name}")
        if self._is_needless(call):
            raise BadArgument(f"this contract has no initialiser on {self.name}")
        lower(Type("uint", self.value_bits), value, "the attached value")
        return self._request(call, self._section(call.contract), value)

    def decode(self, call: Call[Result, Event], reply: Reply) -> Outcome[Result, Event]:
        """Raises `Failure` or `ChainError`."""
        section, expected = self._section(call.contract), call.method.result
        with self._reading():
            if (name := self._failure(call.contract, section, reply)) is not None:
                raise call.contract.failure(name)
            result = lift(expected, self._result(expected, call, section, reply)) if expected else None
        return Outcome(cast(Result, result), self.events(call.contract, self._logs(reply)))

    def events(self, contract: Contract[Event], logs: Iterable[Log]) -> tuple[Event, ...]:
        """Passes over the logs of other contracts."""
        section = self._section(contract)
        with self._reading():
            return tuple(lift(*found) for found in self._events(contract, section, logs))

    def send(self, call: Call[Result, Event], value: int = 0) -> Outcome[Result, Event]:
        if self._is_needless(call) and not value:
            return Outcome(cast(Result, None), ())
        request = self.encode(call, value)
        if self._transport is None:
            raise ChainError("a chain without a transport can only encode and decode")
        return self.decode(call, self._deliver(self._transport, call, request))

    def _deliver(self, transport: Callable[[Request], Reply], call: AnyCall, request: Request) -> Reply:
        return transport(request)

    def _is_needless(self, call: AnyCall) -> bool:
        return call.method.mode == "init" and self._section(call.contract).get("initializer", True) is None

    def _section(self, contract: Contract[Any]) -> Json:
        return self._section_of(contract.document)

    def _section_of(self, document: Json) -> Json:
        chains = document["chains"]
        if self.name not in chains:
            raise BadArgument(f"this client was generated for {', '.join(chains)}, and not for {self.name}")
        return chains[self.name]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ChainError(f"the reply from {self.name} does not fit this contract: {error}") from error

    @abstractmethod
    def _request(self, call: AnyCall, section: Json, value: int) -> Request: ...

    @abstractmethod
    def _failure(self, contract: Contract[Any], section: Json, reply: Reply) -> str | None:
        """None if the call succeeded. Raises `ChainError` if it failed without a name."""

    @abstractmethod
    def _result(self, type_: Type, call: AnyCall, section: Json, reply: Reply) -> Plain: ...

    @abstractmethod
    def _logs(self, reply: Reply) -> Iterable[Log]: ...

    @abstractmethod
    def _events(
        self, contract: Contract[Any], section: Json, logs: Iterable[Log]
    ) -> Iterator[tuple[Type, Plain]]: ...


AnyChain: TypeAlias = Chain[Any, Any, Any]


def tagged_event(contract: Contract[Any], tags: Mapping[str, str], tag: str) -> Type:
    """`tags` gives each event's mark on the chain."""
    for name, known in tags.items():
        if known == tag:
            return contract.events[name]
    raise ValueError(f"no event is marked {tag}")
