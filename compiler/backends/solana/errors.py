"""The custom error code of every failure name."""

from typing import Final

from proofforge.compiler import failures

MISSING_SIGNATURE: Final = "MissingSignature"
WRONG_ACCOUNT: Final = "WrongAccount"

BUILT_IN_CODES: Final = {name: 6000 + position for position, name in enumerate(failures.BUILT_IN)}
ACCOUNT_CODES: Final = {MISSING_SIGNATURE: 6080, WRONG_ACCOUNT: 6081}
"""For transactions that pass the wrong accounts. A contract may use these names too, under other codes."""
FIRST_OWN_CODE: Final = 6100


def failure_codes(own_names: tuple[str, ...]) -> dict[str, int]:
    return BUILT_IN_CODES | {name: FIRST_OWN_CODE + position for position, name in enumerate(own_names)}
