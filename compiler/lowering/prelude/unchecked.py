"""Operations that are compiled without their checks. Whoever calls one has made sure that it cannot fail."""

import proofforge
from proofforge import Address

from .width import Word


def add(a: Word, b: Word) -> Word:
    return a + b


def sub(a: Word, b: Word) -> Word:
    return a - b


def send(to: Address, amount: Word) -> None:
    proofforge.send(to, amount)
