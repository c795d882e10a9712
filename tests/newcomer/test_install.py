"""A newcomer's path, outside the checkout, from a built wheel and from a git URL."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from proofforge.cli import dispatch

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "PYTHONPATH", "GIT_"))}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(folder):
    """By way of the sdist, as a release is built."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def from_git(folder):
    if shutil.which("git") is None or not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def install(package, folder):
    """Installs ProofForge afresh. Its dependencies are this environment's, so nothing is fetched."""
    venv.create(folder / "env", symlinks=True)
    python = folder / "env" / "bin" / "python"
    site = Path(
        run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=folder).strip()
    )
    (shared := folder / "dependencies").mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "proofforge" not in entry.name:
            (shared / entry.name).symlink_to(entry)
    (site / "dependencies.pth").write_text(str(shared))
    run(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", package, cwd=folder)
    assert run(python, "-c", "import proofforge; print(proofforge.__file__)", cwd=folder).startswith(
        str(site)
    )
    return python


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_from_init_to_a_report(package, tmp_path):
    python = install(package(tmp_path), tmp_path)
    proofforge, project = python.with_name("proofforge"), tmp_path / "my first project"
    run(proofforge, "init", project, cwd=tmp_path)

    assert "18 passed" in run(python, "-m", "pytest", "--conformance-strict", cwd=project)
    assert "0 findings" in run(proofforge, "fuzz", "my_token.py", "--examples", 1, "--seed", 1, cwd=project)
    assert json.loads(run(proofforge, "verify", "my_token.py", "--json", cwd=project))["score"] == 1
    run(proofforge, "build", "my_token.py", cwd=project)
    assert len(list(project.glob("build/MyToken/*/proof-forge-artifact.json"))) == 6
    assert run(proofforge, "build", "my_token.py", cwd=project).count("up to date") == 6
    run(proofforge, "generate", "my_token.py", "--lang", "typescript", "-o", "client", cwd=project)
    assert list(project.glob("client/**/*.ts"))
    run(proofforge, "report", "-o", "report", "--strict", cwd=project)
    [scenario] = json.loads((project / "report" / "report.json").read_text())["scenarios"]
    assert [each["status"] for each in scenario["runs"]] == ["passed"] * 6


def test_init_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    assert dispatch(["init", str(tmp_path)]) == 0
    assert (tmp_path / "README.md").read_text() == "mine"
    (tmp_path / "my_token.py").write_text("edited")
    assert dispatch(["init", str(tmp_path)]) == 2
    assert "already has my_token.py" in capsys.readouterr().err
    assert (tmp_path / "my_token.py").read_text() == "edited"
