"""`proofforge generate`: the document, its choice of chains, and generators that are programs on PATH."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.build.output_folders import write_output
from proofforge.compiler.clients.names import class_name, identifier, identifiers
from tests.clients.cases import CHAINS, CONTRACTS, SCENARIOS

MARKET = CONTRACTS / "market.py"
ECHO = "print(json.dumps({'files': [{'path': 'a/b.json', 'content': sys.stdin.buffer.read().decode()}]}))"


@pytest.fixture
def generate(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, with `script` as the program `proofforge-gen-mine`."""
    programs = tmp_path / "my programs"
    programs.mkdir()
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")

    def run(script, *options, file=MARKET, language="mine"):
        (programs / "proofforge-gen-mine").write_text(f"#!{sys.executable} -S\nimport json, sys\n{script}\n")
        (programs / "proofforge-gen-mine").chmod(0o755)
        status = dispatch(["generate", str(file), "--lang", language, "-o", "out", *options])
        return status, capsys.readouterr().err

    run.programs = programs
    return run


def answering(*paths, content="new"):
    return f"print({json.dumps({'files': [{'path': path, 'content': content} for path in paths]})!r})"


def echoed():
    return json.loads(Path("out/a/b.json").read_text(encoding="utf-8"))


def test_a_program_gets_the_document(generate):
    assert generate(ECHO) == (0, "")
    document = echoed()
    assert (document["schemaVersion"], document["contract"]) == (1, "Market")
    assert tuple(document["chains"]) == CHAINS
    assert [each["name"] for each in document["types"]] == ["Grade", "Offer"]
    assert document["methods"][0] == {
        "name": "list_offer",
        "params": [{"name": "offer", "type": {"kind": "struct", "name": "Offer"}}],
        "result": {"kind": "uint", "bits": 64},
        "view": False,
        "payable": False,
        "paid": {},
    }
    assert document["failures"][0] == {"name": "Free", "builtIn": False}
    # The selector of `close()`, as Solidity's contracts have it.
    assert document["chains"]["evm"]["methods"]["close"] == "43d726d6"


def test_the_assurance_is_the_build_s_and_verify_grades_it(generate):
    awkward = CONTRACTS / "awkward.py"
    assert generate(ECHO, "-tnear", file=awkward)[0] == dispatch(["build", str(awkward), "-tnear"]) == 0
    built = json.loads(Path("build/AnyEvent/wasm-near/assurance.json").read_text(encoding="utf-8"))
    assert echoed()["assurance"] == built
    assert [claim["grade"] for claim in built["claims"]] == ["unchecked"]
    assert generate(ECHO, "-tnear", "--verify", file=awkward)[0] == 0
    assert [claim["grade"] for claim in echoed()["assurance"]["claims"]] == ["proved"]


def test_a_chain_that_refuses_the_contract_is_left_out_unless_it_was_asked_for(generate):
    relay = SCENARIOS / "relay" / "relay.py"
    status, complaint = generate(ECHO, "-tevm", "-tnear", file=relay)
    assert status == 1 and "crosscall" in complaint and not Path("out").exists()
    status, complaint = generate(ECHO, file=relay)
    assert status == 0 and "left out near: " in complaint
    assert list(echoed()["chains"]) == ["evm", "solana"]


@pytest.mark.parametrize(
    "path",
    ["../x", "a/../../x", "a/../b", "ABSOLUTE", "..\\x", "C:x", "", ".", "a/", "a\0b", "door/x", "alias"],
)
def test_a_path_outside_the_folder_is_refused_and_nothing_is_written(generate, path):
    Path("out").mkdir()
    Path("x").write_text("old")
    Path("out/door").symlink_to("..")
    Path("out/alias").symlink_to("../x")
    status, complaint = generate(answering("fine", path.replace("ABSOLUTE", os.path.abspath("x"))), "-tnear")
    assert status == 1 and "the generator's path" in complaint
    assert Path("x").read_text() == "old"
    assert sorted(os.listdir("out")) == ["alias", "door"]


def test_a_file_is_replaced_and_its_neighbours_and_hard_links_are_left_alone(generate):
    Path("out").mkdir()
    Path("out/notes").write_text("mine")
    write_output(Path("out"), {"linked": b"old"})
    os.link("out/linked", "x")
    status, complaint = generate(answering("linked", "notes"), "-tnear")
    assert status == 2 and "notes is not a file that ProofForge wrote" in complaint
    assert Path("out/linked").read_text() == "old"
    assert generate(answering("linked", "./é b/c"), "-tnear") == (0, "")
    texts = [Path(path).read_text() for path in ("x", "out/notes", "out/linked", "out/é b/c")]
    assert texts == ["old", "mine", "new", "new"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("sys.exit('no enums here')", "ended with status 1\nno enums here"),
        ("print('done!')", "an answer that cannot be read"),
        ("sys.stdout.buffer.write(b'\\xff')", "an answer that cannot be read"),
        ("print('[]')", "at least one file"),
        ('print(\'{"files": [{"path": "a"}]}\')', "files[0] needs"),
        ('print(\'{"schemaVersion": 2, "files": [1]}\')', "schemaVersion 1, not 2"),
        (answering("a", "a"), "twice"),
        (answering("a/b", "A"), "cannot both be files"),
        (answering("a", content="\ud800"), "not valid Unicode"),
    ],
)
def test_a_broken_generator_is_reported(generate, script, said):
    status, complaint = generate(script, "-tnear")
    assert status == 1 and said in complaint
    assert not Path("out").exists()


def test_a_generator_that_hangs_is_stopped(generate):
    status, complaint = generate("import time; time.sleep(600)", "-tnear", "--time-limit", "0.1")
    assert status == 1 and "did not finish within 0.1 s" in complaint


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("pyton", "did you mean `python`"),
        ("cobol", "`proofforge-gen-cobol` is not on PATH"),
        ("../x", "not a"),
    ],
)
def test_an_unknown_language_is_bad_usage(generate, language, said):
    status, complaint = generate("", language=language)
    assert status == 2 and said in complaint


def test_an_output_folder_that_is_a_file_is_bad_usage(generate):
    Path("out").write_text("")
    status, complaint = generate("", "-tnear", language="python")
    assert status == 2 and "is a file" in complaint


@pytest.mark.skipif(not shutil.which("go"), reason="Go is not on PATH")
def test_the_output_of_the_go_generator_compiles(generate):
    def go(*arguments, folder):
        done = subprocess.run(["go", *arguments], cwd=folder, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return done.stdout

    source = SCENARIOS.parent / "examples" / "proofforge-gen-go"
    go("build", "-buildvcs=false", "-o", generate.programs, folder=source)
    assert generate("", "-tnear", file=CONTRACTS / "awkward.py", language="go") == (0, "")
    Path("out/go.mod").write_text("module example\n\ngo 1.22\n")
    go("build", "./...", folder="out")

    assert generate("", "-tnear", language="go") == (0, "")
    Path("out/main.go").write_text(
        'package main\nimport ("example/contract"; "fmt")\n'
        "func main() { fmt.Print(contract.Offer{Grade: contract.GradeNEW}, "
        "contract.ErrOnlyTheOwnerMayClose) }\n"
    )
    assert go("run", ".", folder="out") == "{ <nil> 1 [0 0]}only the owner may close"


def test_names_that_are_fine_keep_their_spelling_and_no_two_become_one():
    names = ["class", "class_", "_x", "x", "__x", "1st", "größe", "ﬁt", "fit", "_", "x"]
    expected = ["class_2", "class_", "x_", "x", "x_2", "x_1st", "größe", "fit_", "fit", "x__", "x_3"]
    assert identifiers(names, {"class"}, identifier) == expected
    assert [class_name(text) for text in ("not found!", "TooLate", "404", "?")] == [
        "NotFound",
        "TooLate",
        "x_404",
        "x_",
    ]
