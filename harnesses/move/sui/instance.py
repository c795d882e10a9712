"""One instance of the Wasm module that holds Sui's compiler and test VM."""

import ctypes
import time
from collections.abc import Callable
from typing import Any, Final, cast

import wasmtime

TEST: Final = ("test_with_options", "wasmtestresult")
COMPILE: Final = ("compile", "wasmcompileresult")
"""Each is a function of the module's and the class of its result."""


def new_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.epoch_interruption = True
    return wasmtime.Engine(config)


class Instance:
    """Speaks wasm-bindgen's conventions, as the package's JavaScript would."""

    def __init__(self, engine: wasmtime.Engine, module: wasmtime.Module) -> None:
        self.store = wasmtime.Store(engine)
        self.store.set_epoch_deadline(1)
        # The imports must not hold the instance: wasmtime keeps them until its store is gone.
        self._panic: list[tuple[int, int]] = []
        imports = [
            wasmtime.Func(self.store, wanted.type, _host_function(wanted.name or "", self._panic))
            for wanted in module.imports
            if isinstance(wanted.type, wasmtime.FuncType)
        ]
        self._exports: Any = wasmtime.Instance(self.store, module, imports).exports(self.store)
        self._memory = cast(wasmtime.Memory, self._exports["memory"])

    @property
    def panic(self) -> str:
        return self._read(*self._panic[0]).partition("\n\nStack:")[0] if self._panic else ""

    def memory_bytes(self) -> int:
        return self._memory.data_len(self.store)

    def memory_start(self) -> int:
        return ctypes.addressof(self._memory.data_ptr(self.store).contents)

    def call(self, function: str, result_class: str, *texts: str) -> str:
        result = self._exports[function](self.store, *(word for text in texts for word in self._write(text)))
        start, length = self._exports[f"{result_class}_output"](self.store, result)
        printed = self._read(start, length)
        self._exports["__wbindgen_free"](self.store, start, length, 1)
        self._exports[f"__wbg_{result_class}_free"](self.store, result, 0)
        return printed

    def _write(self, text: str) -> tuple[int, int]:
        data = text.encode()
        start = self._exports["__wbindgen_malloc"](self.store, len(data), 1)
        self._memory.write(self.store, data, start & 0xFFFFFFFF)
        return start, len(data)

    def _read(self, start: int, length: int) -> str:
        start &= 0xFFFFFFFF
        return self._memory.read(self.store, start, start + length).decode(errors="replace")


def _host_function(name: str, panic: list[tuple[int, int]]) -> Callable[..., object]:
    """The module asks for the time, and for JavaScript's help in reporting a panic before it traps."""
    if name == "now":
        return time.time
    if name.startswith(("__wbg_error", "__wbindgen_throw")):
        return lambda start, length: panic.append((start, length))
    return lambda *_: None


def crash_text(instance: Instance, error: Exception) -> str:
    return f"Sui's compiler or test VM crashed: {instance.panic or error}"[:2000]
