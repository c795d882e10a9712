"""Contracts are Python that CPython can import but not run."""

import pytest

import proofforge


def test_running_a_contract_in_cpython_says_what_to_do_instead():
    class Counter(proofforge.Contract, release="reuse"):
        name: proofforge.String[int]

        @proofforge.entry(name="who")
        @proofforge.requires(lambda: True)
        def owner(self):
            return proofforge.caller()

    with pytest.raises(RuntimeError, match="`chain` fixture"):
        Counter().owner()
