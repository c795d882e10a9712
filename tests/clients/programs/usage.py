"""The Python client as a user writes against it. `mypy --strict` refuses an ignore that is not needed."""

from collections.abc import Callable
from typing import assert_type

from market_client import Closed, Grade, Listed, Market, Offer, failures


def trade(market_of: Callable[[str], Market], alice: str) -> None:
    market_of("deployer").initialize(first_lot=2**53).send()
    market = market_of("alice")
    offer = Offer(title="café", price=2**255 + 1, grade=Grade.NEW, sizes=(7, 65535))
    listed = market.list_offer(offer).send()
    assert assert_type(listed.result, int) == 9007199254740993
    assert listed.events == (Listed(seller=alice, lot=9007199254740993, offer=offer),)
    assert assert_type(market.offer_of(listed.result).send().result, Offer) == offer
    try:
        market.close().send()
    except failures.OnlyTheOwnerMayClose as failure:
        assert failure.name == "only the owner may close"
    else:
        raise AssertionError("a stranger closed the market")
    assert market_of("deployer").close().send().events == (Closed(),)


def mistakes(market: Market) -> None:
    market.offer_of("1")  # type: ignore[arg-type]
    market.list_offer(Offer("", 1, 1, (0, 0)))  # type: ignore[arg-type]
    print(market.offer_of(1).send().result.cost)  # type: ignore[attr-defined]
    print(market.close().send().events[0].lot)  # type: ignore[union-attr]
