"""Puts off loading py-evm's precompiles for pairing curves until a contract calls one.

Their library builds its tables when it is imported, which is nearly half of py-evm's import. Each function
here only imports py-evm's own and calls it, so no result can change.
"""

import functools
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Final

_PACKAGE: Final = "eth.precompiles"
_FUNCTIONS: Final = {
    **{name: [name] for name in ("ecadd", "ecmul", "ecpairing")},
    "bls12_381": [
        f"bls12_{name}"
        for name in ("g1_add", "g1_msm", "map_fp_to_g1", "g2_add", "g2_msm", "map_fp2_to_g2", "pairing_check")
    ],
}
"""By module, in the one version of py-evm that we depend on."""


def import_py_evm() -> None:
    """Afterwards `sys.modules` holds no placeholder, so any later import finds the real module."""
    if "eth" in sys.modules:
        return
    placeholders = {f"{_PACKAGE}.{module}": names for module, names in _FUNCTIONS.items()}
    for module, names in placeholders.items():
        sys.modules[module] = ModuleType(module)
        vars(sys.modules[module]).update({name: _deferred(module, name) for name in names})
    try:
        importlib.import_module("eth")
    finally:
        for module in placeholders:
            del sys.modules[module]


def _deferred(module: str, name: str) -> Callable[..., object]:
    @functools.cache
    def load() -> Callable[..., object]:
        real: Callable[..., object] = getattr(importlib.import_module(module), name)
        # An import binds the module's name in its package, where py-evm keeps the function of that name.
        setattr(sys.modules[_PACKAGE], name, real)
        return real

    def call(*args: object, **prices: object) -> object:
        """They are curried: a fork gives its prices first, and the computation comes later."""
        return load()(*args, **prices) if args else functools.partial(call, **prices)

    return call
