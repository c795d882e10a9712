"""Asynchronous calls, which only NEAR has (`crosscall.promise`).

```python
@entry
def refresh(self, oracle: Address, asset: u8) -> None:
    near.then(near.call(Oracle(oracle).price, asset), self.on_price, asset)

@near.callback
def on_price(self, asset: u8) -> None:
    if near.succeeded():
        self.prices[asset] = near.result(Oracle.price)
```

Like the rest of the vocabulary, these names are for the compiler and for type checkers, and do not run.
"""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, final, overload

__all__ = ["Promise", "call", "callback", "result", "succeeded", "then"]

_Params = ParamSpec("_Params")
_Result = TypeVar("_Result")
_Method = TypeVar("_Method", bound=Callable[..., None])


@final
class Promise:
    """A call that is yet to run. It can only go straight into `then`."""


def call(method: Callable[_Params, object], /, *args: _Params.args, **kwargs: _Params.kwargs) -> Promise:
    """Calls `Peer(address).method` once this call has succeeded. Its failure undoes nothing here."""
    raise NotImplementedError


def then(
    promise: Promise, method: Callable[_Params, None], /, *args: _Params.args, **kwargs: _Params.kwargs
) -> None:
    """Runs a `@callback` of this contract once the promise has succeeded or failed."""
    raise NotImplementedError


@overload
def callback(method: _Method, /) -> _Method: ...
@overload
def callback(*, tgas: int) -> Callable[[_Method], _Method]: ...
def callback(method: object = None, /, *, tgas: int = 20) -> object:
    """An entry that only `then` can reach, with `tgas` set aside for it. Others fail with `NotCallback`."""
    return method or (lambda decorated: decorated)


def succeeded() -> bool:
    """Whether this is a callback whose promise succeeded."""
    raise NotImplementedError


def result(method: Callable[..., _Result], /) -> _Result:
    """The promise's answer, as the result type of `Peer.method`. Without one it fails with `PeerFailed`."""
    raise NotImplementedError
