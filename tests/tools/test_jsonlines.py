"""The JSON-lines client, against a helper that misbehaves on request."""

import os
import sys

import pytest

from proofforge.harnesses.tools.jsonlines import JsonLinesProcess, SidecarError

HELPER = """
import json, os, sys, time
for line in sys.stdin:
    request = json.loads(line)
    match request.get("do"):
        case "hang": time.sleep(60)
        case "crash": sys.exit("out of cheese")
        case "babble": print("hello", flush=True)
        case _: print(json.dumps(request | {"pid": os.getpid()}), flush=True)
"""


@pytest.fixture
def helper():
    process = JsonLinesProcess("the helper", [sys.executable, "-S", "-c", HELPER])
    yield process
    process.close()


def test_messages_larger_than_a_pipe_travel_both_ways(helper):
    text = "é\n" * 200_000
    assert helper.request({"text": text})["text"] == text


@pytest.mark.parametrize(
    ("action", "limit", "message"),
    [
        ("hang", 0.1, "the helper did not answer within 0.1 s"),
        ("crash", None, "the helper exited with status 1; it last wrote:\nout of cheese"),
        ("babble", None, "the helper did not answer with a JSON object: b'hello'"),
    ],
)
def test_a_failure_is_explained_and_the_helper_replaced(helper, action, limit, message):
    first = helper.request({})["pid"]
    with pytest.raises(SidecarError) as failure:
        helper.request({"do": action}, time_limit=limit)
    assert str(failure.value) == message
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)
    assert helper.request({"n": 2})["n"] == 2


def test_a_missing_program_is_explained(tmp_path):
    with pytest.raises(SidecarError, match="the helper could not be started"):
        JsonLinesProcess("the helper", [tmp_path / "absent"]).request({})
