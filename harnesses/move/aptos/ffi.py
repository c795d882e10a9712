"""The C types that the compiler's and the VM's shared libraries have in common."""

import ctypes as c
import platform
import sys
from pathlib import Path


class Slice(c.Structure):
    """Bytes that their owner lends for the length of a call."""

    _fields_ = (("is_nil", c.c_bool), ("start", c.c_char_p), ("length", c.c_size_t))


class ForeignSlice(c.Structure):
    """The same from the library's side, where ctypes must not take the bytes for a C string."""

    _fields_ = (("is_nil", c.c_bool), ("start", c.c_void_p), ("length", c.c_size_t))


class Buffer(c.Structure):
    """Bytes that the library allocated, and that whoever receives them must give back."""

    _fields_ = (
        ("is_none", c.c_bool),
        ("start", c.c_void_p),
        ("length", c.c_size_t),
        ("capacity", c.c_size_t),
    )


class LibraryError(Exception):
    """The library's own message."""


def library_path(package: Path, name: str) -> Path:
    ending = "dylib" if sys.platform == "darwin" else f"{platform.machine()}.so"
    return package / "library" / f"lib{name}.{ending}"


def lend(data: bytes) -> Slice:
    return Slice(False, data, len(data))


def contents(data: Buffer | ForeignSlice) -> bytes:
    return c.string_at(data.start, data.length) if data.length else b""


class Library:
    def __init__(self, path: Path, returning_buffers: tuple[str, ...]) -> None:
        self.functions = c.CDLL(str(path))
        self._free = self.functions.destroy_unmanaged_vector
        self._free.argtypes, self._free.restype = (Buffer,), None
        for name in returning_buffers:
            getattr(self.functions, name).restype = Buffer

    def call(self, name: str, before: tuple[object, ...], after: tuple[object, ...] = ()) -> bytes:
        """Calls a function that takes the place for its error between these arguments."""
        error = Buffer(True, None, 0, 0)
        answer = self._take(getattr(self.functions, name)(*before, c.byref(error), *after))
        if not error.is_none:
            raise LibraryError(self._take(error).decode(errors="replace"))
        return answer

    def _take(self, buffer: Buffer) -> bytes:
        data = contents(buffer)
        self._free(buffer)
        return data
