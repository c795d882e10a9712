"""The manual's examples run, and its links lead somewhere."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from proofforge.cli import COMMANDS
from proofforge.compiler.build.pipeline import build, check_module
from proofforge.compiler.frontend.python import load_source
from proofforge.compiler.ir.text import print_module
from proofforge.testkit.scenario.schema import ScenarioTable

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem.replace("scenarios", "format"))


def blocks(page):
    pattern = r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```'
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def follow_console(text, folder):
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        arguments = [sys.executable, "-m", *shlex.split(command)]
        done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == any(word in shown for word in ("refuted", "is broken", "breaks a claim")), (
            done.stdout + done.stderr
        )
        for line in shown.splitlines():
            assert re.search("^" + re.escape(line).replace(r"\.\.\.", ".*") + "$", done.stdout, re.M), (
                done.stdout
            )


def test_the_tutorial_can_be_followed(tmp_path):
    for language, title, text in blocks(ROOT / "docs" / "tutorial.md"):
        if language == "console":
            follow_console(text, tmp_path)
        elif language == "diff":
            old, new = (line[1:] for line in text.splitlines())
            (tmp_path / title).write_text((tmp_path / title).read_text().replace(old, new))
        else:
            (tmp_path / title).write_text(text)
    assert json.loads((tmp_path / "build/BoxOffice/evm/assurance.json").read_text())["score"] == 1


def test_the_bridge_tutorial_can_be_followed(tmp_path):
    folder = shutil.copytree(ROOT / "scenarios" / "token_bridge", tmp_path / "bridge")
    for language, title, text in blocks(ROOT / "docs" / "tutorial-bridge.md"):
        if language == "console":
            follow_console(text, folder)
        elif (folder / title).exists():
            assert " ".join(text.split()) in " ".join((folder / title).read_text().split())
        else:
            (folder / title).write_text(text)


def test_the_architecture_page_shows_what_each_stage_gives():
    shown = {title: text for _, title, text in blocks(ROOT / "docs" / "architecture.md")}
    module = check_module(load_source(shown["jar.py"]))
    core, optimised = (build(module, "evm", optimize=level) for level in (False, True))
    stages = {"surface": module, "core": core.module, "optimised": optimised.module}
    for title, stage in stages.items():
        assert shown[title] in print_module(stage)
    assert " ".join(shown["evm"].split()) in " ".join(optimised.output.assembly().split())


@each_page
def test_contracts_compile_and_files_have_their_format(page):
    for language, _, text in blocks(page):
        if language == "python" and "from proofforge" in text and "(Contract" in text:
            assert check_module(load_source(text)).entrypoints
        elif language == "python":
            compile(text, page.name, "exec")
        elif language == "toml" and "step" in (document := tomllib.loads(text)):
            ScenarioTable.model_validate(document)
        elif language in ("sh", "console"):
            assert set(re.findall(r"\bproofforge ([a-z]+)", text)) <= COMMANDS.keys()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        assert not anchor or anchor in anchors(linked), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_the_manual_every_command():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []
    listed = re.findall(
        r"^\| `([a-z]+)", (ROOT / "docs" / "cli.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert COMMANDS.keys() <= set(listed)
