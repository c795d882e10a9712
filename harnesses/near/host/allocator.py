"""The two imports of the offline allocator binding `alloc.host`. No real NEAR VM has them."""

from collections import defaultdict

from proofforge.harnesses.near import parameters as near
from proofforge.harnesses.wasm.binary import PAGE_BYTES
from proofforge.harnesses.wasm.machine import Trap

_END = near.INITIAL_PAGES * PAGE_BYTES


class HostAllocator:
    """Hands out the memory above `heap_base`, and insists that each release matches an allocation."""

    def __init__(self, heap_base: int) -> None:
        self._top = heap_base + -heap_base % 8
        self._live: dict[int, int] = {}
        self._free: defaultdict[int, list[int]] = defaultdict(list)

    def allocate(self, size: int) -> int:
        if self._free[size]:
            block = self._free[size].pop()
        else:
            block = self._top
            self._top += max(size + -size % 8, 8)
            if self._top > _END:
                raise Trap(f"the host allocator has no room for {size:,} more bytes")
        self._live[block] = size
        return block

    def release(self, block: int, size: int) -> None:
        if self._live.pop(block, None) != size:
            raise Trap(f"the host allocator was given back {size:,} bytes at {block:#x} that it had not lent")
        self._free[size].append(block)
