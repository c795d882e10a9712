"""Room on Python's stack for the deepest contracts that the limits allow."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_FRAMES = 30_000


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
