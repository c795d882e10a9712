"""Opens the NEAR and CosmWasm executors for tests."""

import pytest

from proofforge.harnesses.protocol import Unavailable
from proofforge.harnesses.registry import find_executor, open_executor


def opened(target, name):
    try:
        return open_executor(find_executor(target, name))
    except Unavailable as missing:
        pytest.skip(str(missing))
