"""hstar works when installed away from the checkout. Dependencies are borrowed, to save time."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(("origin", "shape"), [("wheel", "3x4"), ("git", "2x3")])
def test_an_installed_copy_runs_the_job(tmp_path, origin, shape):
    source, home = tmp_path / "source", tmp_path / "home"
    for package in ("db", "pipeline", "workers"):
        shutil.copytree(
            ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    pip = sys.executable, "-m", "pip"
    if origin == "wheel":
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source)
        [requirement] = tmp_path.glob("*.whl")
    else:
        git = "git", "-c", "user.name=test", "-c", "user.email=test@example.org"
        for step in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
            run(*git, *step, cwd=source)
        requirement = f"git+{source.as_uri()}"
    run(
        *pip,
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        requirement,
    )
    shutil.rmtree(source)

    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "paths.pth").write_text(f"{tmp_path / 'site'}\n{sysconfig.get_path('purelib')}\n")
    # A user's own folder with a common name must not be mistaken for ours.
    (home / "db").mkdir(parents=True)
    (home / "db" / "__init__.py").write_text("raise SystemExit('the wrong db')")
    hstar = tmp_path / "venv" / "bin" / "python", tmp_path / "site" / "bin" / "hstar"
    line = f"label d --puzzle {shape} --sample 50 --tables tables --db here.db"
    assert "50 optimal" in run(*hstar, *line.split(), cwd=home)


def test_an_install_without_the_constraints_keeps_to_the_tested_private_names():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    allowed = {each.name: each.specifier for each in map(Requirement, declared)}
    pins = (ROOT / "constraints.txt").read_text().lower().splitlines()
    tested = dict(line.split("==") for line in pins if "==" in line)
    assert all(tested[name] in versions for name, versions in allowed.items())
    for name in ("numba", "celery"):
        version = Version(tested[name])
        assert f"{version.major}.{version.minor + 1}" not in allowed[name]
