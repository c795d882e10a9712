"""What Aptos refuses and the VM that we run would let pass."""

import re
from collections.abc import Sequence
from typing import Final

from proofforge.compiler.values import Json
from proofforge.harnesses.move.packages import PackageRefused

MAX_TRANSACTION_BYTES: Final = 64 * 1024
_ARGUMENT_TYPE = re.compile(r"(vector<)*(bool|u(8|16|32|64|128|256)|address|0x1::string::String)>*")


def check_size(what: str, parts: Sequence[bytes]) -> None:
    if (size := sum(map(len, parts))) > MAX_TRANSACTION_BYTES:
        raise PackageRefused(
            f"{what} takes {size:,} bytes, and a transaction holds {MAX_TRANSACTION_BYTES:,}"
        )


def check_module(abi: Json) -> None:
    for function in abi["exposed_functions"]:
        name, params = function["name"], function["params"]
        if function["is_entry"] and function["return"]:
            raise PackageRefused(f"the entry function `{name}` returns a value")
        if function["is_entry"] or function["is_view"]:
            signers = function["is_entry"] and params[:1] == ["&signer"]
            for param in params[signers:]:
                if not _ARGUMENT_TYPE.fullmatch(param):
                    raise PackageRefused(f"no transaction can pass `{name}` a `{param}`")
