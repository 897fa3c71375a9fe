"""The package works away from the checkout, from a wheel and from a git URL."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TYPED_USE = """\
import aplysia
run: aplysia.Run = aplysia.Temperon(seed=1).run(10)
share: float = aplysia.load_network("n.npz").accuracy(aplysia.load_data("digits"))
aplysia.Temperon(seed="one")
aplysia.Temperor
"""


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    """The work tree as a git repository of its own, so that building leaves nothing in ours."""
    copy = tmp_path / "repository"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "runs", "tests")
    )
    for words in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "t"],
    ):
        call("git", *words, cwd=copy)
    return copy


@pytest.mark.parametrize(("source", "engine"), [("wheel", "icarus"), ("git", "golden")])
def test_turtle_runs_when_installed(source, engine, repository, tmp_path):
    target = f"git+{repository.as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        (target,) = tmp_path.glob("*.whl")
    # The new environment borrows our dependencies, but not the hook that finds the checkout.
    environment = tmp_path / "environment"
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    (site,) = environment.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = environment / "bin" / "python"
    call(python, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed", target)

    shipped = {path.relative_to(site / "aplysia") for path in (site / "aplysia").rglob("*") if path.is_file()}
    for folder in tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"][
        "package-dir"
    ].values():
        wanted = {
            path.relative_to(repository / "app" if folder == "app" else repository)
            for path in (repository / folder).rglob("*")
            if path.is_file()
        }
        assert wanted - shipped == set()

    shutil.rmtree(repository)
    tools = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    assert call(python, "-c", "import aplysia.golden as g; print(g.__file__)", cwd=tmp_path).startswith(
        str(site)
    )
    words = ("turtle", "--engine", engine, "--cells", 4, "--steps", 20, "--json")
    assert json.loads(call(environment / "bin" / "aplysia", *words, cwd=tmp_path, env=tools))["steps"] == 20
    assert (tmp_path / "runs" / "turtle-1" / "trail.png").exists()
    if source == "wheel":
        (tmp_path / "use.py").write_text(TYPED_USE)
        command = [
            sys.executable,
            "-m",
            "mypy",
            "--python-executable",
            python,
            "--cache-dir",
            os.devnull,
            "use.py",
        ]
        said = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout
        assert re.findall(r"use.py:(\d+): error", said) == ["4", "5"], said


@pytest.mark.signoff
def test_a_wheel_in_a_plain_venv_runs_the_readmes_examples(repository, tmp_path):
    """The venv has only what the README says to install, and the simulators are on the PATH."""
    readme, programs, empty = (ROOT / "README.md").read_text(), tmp_path / "venv/bin", tmp_path / "empty"
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, repository)
    (wheel,), (extras,) = tmp_path.glob("*.whl"), re.findall(r'pip install "\.(\[.*?])"', readme)
    plain = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    plain["PATH"] = os.pathsep.join([str(programs), str(Path(sys.executable).parent), plain["PATH"]])
    call(sys.executable, "-m", "venv", programs.parent)
    call(programs / "pip", "install", "--no-compile", f"{wheel}{extras}", env=plain)
    empty.mkdir()

    commands = [shlex.split(line, comments=True) for line in re.findall(r"(?m)^aplysia .*", readme)]
    commands += [["python", "-c", code] for code in re.findall(r"(?s)```python\n(.*?)```", readme)]
    assert {"train", "workbench", "-c"} <= {words[1] for words in commands}
    for words in commands:
        if words[1] != "workbench":
            call(*words, cwd=empty, env=plain)
            continue
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen([*words, "--no-browser"], cwd=empty, env=plain, **piped) as server:
            try:
                address = next(found[0] for line in server.stdout if (found := re.search(r"http:\S+", line)))
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                    assert b"<canvas" in page.read()
            finally:
                server.terminate()
                server.communicate()
        assert server.returncode == 0
