"""hstar works when installed away from the checkout. Dependencies are borrowed, to save time."""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from pipeline import __version__

ROOT = Path(__file__).parents[1]


# With no `__main__` guard, and importing the user's own modules before and after hstar's.
PROGRAM = """
import db
import hstar

store = hstar.open("here.db", tables="tables")
print(store.label("d", "2x3", sample=50, workers=1).statuses)
import pipeline, workers

print(store.check("d", {"live": lambda boards: pipeline.h(boards) + 1}, paths=0).has_violations)
print(db.WHOSE, pipeline.WHOSE, workers.WHOSE)
"""
OWN_MODULE = "WHOSE = 'mine'\ndef h(boards):\n    return boards[:, 0] * 0\n"


def run(*command, cwd=None):
    """Without the path by which the other tests' processes find the checkout."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH" and "HSTAR_" not in k}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(origin, folder):
    """Into an environment of its own. Returns its Python, and the folder of what was installed."""
    source, site = folder / "source", folder / "site"
    for part in ("hstar", "db", "pipeline", "workers", "scripts/packaging"):
        shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    pip, alone = (sys.executable, "-m", "pip"), ("--no-deps", "--no-build-isolation")
    if origin == "wheel":
        run(*pip, "wheel", *alone, "-w", folder, source)
        [requirement] = folder.glob("*.whl")
    else:
        git = "git", "-c", "user.name=test", "-c", "user.email=test@example.org"
        for step in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
            run(*git, *step, cwd=source)
        requirement = f"git+{source.as_uri()}"
    run(*pip, "install", *alone, "--no-compile", "--target", site, requirement)
    shutil.rmtree(source)

    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    [packages] = (folder / "venv").glob("lib/*/site-packages")
    (packages / "paths.pth").write_text(f"{site}\n{sysconfig.get_path('purelib')}\n")
    return folder / "venv" / "bin" / "python", site


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "home").mkdir()
    for name in ("db", "pipeline", "workers"):
        (folder / f"{name}.py").write_text(OWN_MODULE)
    (folder / "program.py").write_text(PROGRAM)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_brings_one_name_and_works_beside_a_users_own(origin, tmp_path, home):
    python, site = install(origin, tmp_path)
    brought = {path.name for path in site.iterdir() if path.suffix != ".dist-info"}
    assert brought == {"bin", "hstar"}
    assert (site / "hstar" / "py.typed").exists()
    assert run(python, "program.py", cwd=home) == "{'optimal': 50}\nTrue\nmine mine mine\n"
    assert "50" in run(python, site / "bin" / "hstar", "list", "--db", "here.db", cwd=home)

    nodes = (node for file in site.rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes())))
    imports = (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
    named = {getattr(node, "module", alias.name) for node in imports for alias in node.names}
    assert {name.partition(".")[0] for name in named}.isdisjoint({"db", "pipeline", "workers"})


def test_the_checkouts_own_environment_does_too(home):
    (home / "net.py").write_text("import db, pipeline\nassert db.WHOSE\nh = pipeline.h\n")
    line = "check --puzzle 2x2 --all --heuristic net.py:h --tables tables --workers 1"
    assert "proved admissible" in run(sys.executable, "-m", "hstar", *line.split(), cwd=home)


def test_tasks_that_start_at_once_set_up_one_environment(tmp_path):
    program = (
        "import pathlib, sys, time; from scripts import install\n"
        "def slowly(folder, _):\n"
        "    print('installed'); time.sleep(0.5)\n"
        "    (folder / 'bin').mkdir(); (folder / 'bin' / 'python').touch()\n"
        "install._install, folder = slowly, pathlib.Path(sys.argv[1])\n"
        "install.main(folder, '', stamp := folder / 'stamp', 'wanted'); print(stamp.read_text())"
    )
    command = [sys.executable, "-c", program, tmp_path / "venv"]
    tasks = [subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) for _ in range(4)]
    said = sorted(word for task in tasks for word in task.communicate()[0].split())
    assert said == [b"installed", *[b"wanted"] * 4]


def test_importing_the_library_loads_nothing_heavy():
    script = "import sys, hstar; print(hstar.__version__, 'numpy' in sys.modules)"
    assert run(sys.executable, "-P", "-c", script) == f"{__version__} False\n"


def test_an_install_without_the_constraints_keeps_to_the_tested_private_names():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    allowed = {each.name: each.specifier for each in map(Requirement, declared)}
    pins = (ROOT / "constraints.txt").read_text().lower().splitlines()
    tested = dict(line.split("==") for line in pins if "==" in line)
    assert all(tested[name] in versions for name, versions in allowed.items())
    for name in ("numba", "celery"):
        version = Version(tested[name])
        assert f"{version.major}.{version.minor + 1}" not in allowed[name]
