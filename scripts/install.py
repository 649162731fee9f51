"""Install the checkout into its own environment. Runs before any dependency is there."""

import runpy
import subprocess
import sys
from pathlib import Path

_ROOT = Path(__file__).parents[1]


def main(folder: Path, requirement: str, stamp: Path, wanted: str) -> None:
    def is_installed() -> bool:
        has_python = (folder / "bin" / "python").exists()
        return has_python and stamp.exists() and stamp.read_text() == wanted

    def install() -> None:
        _install(folder, requirement)
        stamp.write_text(wanted)

    folder.mkdir(exist_ok=True)
    locks = runpy.run_path(str(_ROOT / "db" / "locks.py"))  # many hosts may start at once
    locks["done_once"](locks["Lock"](folder / ".lock-to-install"), is_installed, install)


def _install(folder: Path, requirement: str) -> None:
    print(f"Setting up {folder}. This takes a minute, once.", flush=True)
    run(
        [sys.executable, "-m", "venv", folder],
        "Python cannot make an environment; on Debian or Ubuntu, install python3-venv",
    )
    python = folder / "bin" / "python"
    pip: list[str | Path] = [python, "-m", "pip", "install", "-q"]
    run(
        [*pip, "--no-compile", "-c", _ROOT / "constraints.txt", "-e", requirement],
        "pip could not install hstar's dependencies",
    )
    run([python, "-P", "-c", "import hstar"], "hstar could not be laid out in .build")
    # pip would compile on one core, and the libraries' own tests too. Under
    # PYTHONDONTWRITEBYTECODE, every command would compile whatever is left.
    compile_all = "-m", "compileall", "-qq", "-j0", "-x", "site-packages/.*/tests/"
    subprocess.run([python, *compile_all, folder.resolve() / "lib", _ROOT / ".build"])


def run(command: list[str | Path], failure: str) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        print(f"{done.stdout}error: {failure}")
        sys.exit(3)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), sys.argv[4])
