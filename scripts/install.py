"""Install the checkout into its own environment. Runs before any dependency is there."""

import fcntl
import subprocess
import sys
from pathlib import Path


def main(folder: Path, requirement: str, stamp: Path, wanted: str) -> None:
    folder.mkdir(exist_ok=True)
    with (folder / ".installing").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two commands may start at once
        python = folder / "bin" / "python"
        if python.exists() and stamp.exists() and stamp.read_text() == wanted:
            return
        print(f"Setting up {folder}. This takes a minute, once.", flush=True)
        run(
            [sys.executable, "-m", "venv", folder],
            "Python cannot make an environment; on Debian or Ubuntu, install python3-venv",
        )
        constraints = Path(__file__).parents[1] / "constraints.txt"
        pip: list[str | Path] = [python, "-m", "pip", "install", "-q"]
        run(
            [*pip, "--no-compile", "-c", constraints, "-e", requirement],
            "pip could not install hstar's dependencies",
        )
        # pip would compile on one core, and the libraries' own tests too.
        compile_all = "-m", "compileall", "-qq", "-j0", "-x", "site-packages/.*/tests/"
        subprocess.run([python, *compile_all, folder.resolve() / "lib"])
        stamp.write_text(wanted)


def run(command: list[str | Path], failure: str) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        print(f"{done.stdout}error: {failure}")
        sys.exit(3)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), sys.argv[4])
