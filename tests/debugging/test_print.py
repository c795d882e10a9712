"""`print` shows what CPython would, and changes nothing that is compiled."""

import json
import re
from pathlib import Path

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.build import pipeline
from proofforge.compiler.build.build_key import build_key
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.frontend.python import load_source
from proofforge.compiler.ir import json_form
from proofforge.compiler.targets.registry import default_targets

CHATTY = Path(__file__).with_name("contracts").joinpath("chatty.py").read_text(encoding="utf-8")
HEAD = """from typing import Literal
from proofforge import *
class Token(Interface):
    @entry
    def transfer(self, to: Address, amount: u256) -> bool: ...
class C(Contract):
    items: List[u64, Literal[4]]
    held: Map[u64, u64]
    @view
    def one(self) -> u64:
        return 1
    @entry
    def go(self, x: u64, maybe: u64 | None, who: Address) -> None:
"""


def load(source):
    return pipeline.check_module(load_source(source))


def with_body(*lines):
    return HEAD + "".join(f"        {line}\n" for line in lines)


def silenced(source):
    return re.sub(r"(?m)^( +)print\(.*$", r"\1pass", source)


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("target", default_targets(), ids=lambda target: target.short_name)
def test_no_compiled_byte_changes(target, optimize):
    loud, quiet = load(CHATTY), load(silenced(CHATTY))
    assert (len(loud.prints), len(quiet.prints)) == (CHATTY.count(" print("), 0)
    built, plain = (pipeline.build(each, target, optimize=optimize).artifact for each in (loud, quiet))
    assert (built.files, built.metadata) == (plain.files, plain.metadata)
    assert build_key(loud, target, {}, optimize) == build_key(quiet, target, {}, optimize)


def test_the_ir_hash_ignores_the_lines_that_prints_take():
    assert json_form.fingerprint(load(with_body("print(x)", "print(who)", "self.held[x] = 1"))) == (
        json_form.fingerprint(load(with_body("self.held[x] = 1")))
    )


def test_printing_a_tokens_answer_does_not_count_as_checking_it():
    source = with_body("ok = Token(who).transfer(who, 1)", "print(ok)")
    assert load(source).functions == load(silenced(source)).functions


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("print(x + 1)", "PF0220", "may fail with `Overflow`"),
        ("print(f'{1 // x}')", "PF0220", "may fail with `DivisionByZero`"),
        ("print(self.items[0])", "PF0220", "may fail with `OutOfBounds`"),
        ("print(self.items.pop())", "PF0220", "has an effect"),
        ("print(self.one())", "PF0220", "calls a function"),
        ("print(Token(who).transfer(who, 1))", "PF0220", "calls a function"),
        ("print(f'{x:{x}}')", "PF0220", "computed"),
        ("print(f'{x:c}')", "PF0220", "large number"),
        ("print(f'{x:99999999}')", "PF0220", "at most 9999"),
        ("print(f'{who:d}')", "PF0220", "not a format for `Address`"),
        ("print(f'{maybe:5}')", "PF0220", "not a format for `u64 | None`"),
        ("print(self.held)", "PF0211", "whole map"),
        ("print(x, file=None)", "PF0207", "does not take"),
        ("y = print(x)", "PF0206", "on a line of its own"),
        ("y = self.items.copy(); release(y); print(y)", "PF0401", "after its release"),
    ],
)
def test_what_could_fail_or_act_is_refused(line, code, cause):
    with pytest.raises(Refusal, match=re.escape(cause)) as refused:
        load(with_body(line))
    assert [(each.code, bool(each.hint)) for each in refused.value.diagnostics] == [(code, True)]


def test_ir_json_keeps_prints_and_is_not_trusted():
    module = load(with_body("print(x)"))
    text = json_form.dump_module(module)
    assert pipeline.check_module(json_form.parse_module(text, "c.json")).prints == module.prints
    for change in ({"block": 7}, {"function": "gone"}, {"code": [{"kind": "Fail", "failure": "No"}]}):
        document = json.loads(text)
        document["module"]["prints"][0] |= change
        with pytest.raises(Refusal, match="PF0501"):
            pipeline.check_module(json_form.parse_module(json.dumps(document), "c.json"))


def test_a_contract_that_prints_is_proved(tmp_path, capsys):
    source = with_body("print(f'{x=}')", "self.held[1] = x")
    claim = "    @ensures(lambda self, x: self.held[1] == x)\n    @entry\n    def go"
    (tmp_path / "c.py").write_text(source.replace("    @entry\n    def go", claim))
    assert dispatch(["verify", str(tmp_path / "c.py")]) == 0
    assert "1 proved" in capsys.readouterr().out


def test_a_print_may_follow_the_binding_of_an_asset():
    source = (
        "from proofforge import *\nclass C(Contract):\n    usd: Asset\n"
        "    def __init__(self, usd: Asset) -> None:\n        self.usd = usd\n"
        "        print(self.usd.held())\n"
    )
    assert load(source).functions == load(silenced(source)).functions and len(load(source).prints) == 1
    with pytest.raises(Refusal, match="is not a value"):
        load(source.replace("self.usd.held()", "usd"))
