"""How the files in this folder were made. It runs only with the code of commit 847888c:

    PYTHONPATH=CHECKOUT_OF_847888c .venv/bin/python -P tests/upgrades/0.1.0/make.py

`stopped` stores hold unfinished work. `finished.json` is what 0.1.0 itself made of that work.
"""

import contextlib
import gzip
import json
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from pipeline.search.patterns import solver

from pipeline import host
from pipeline.cli import running
from pipeline.cli.main import hstar
from pipeline.jobs.context import Context
from pipeline.jobs.execute import execute
from scripts.lab.servers import Postgres, postgres_program

HERE = Path(__file__).parent.absolute()
INPUTS = {
    "roads.csv": "from,to,cost\nGdańsk,Łódź,3.5\nŁódź,Opole,2\nGdańsk,Opole,9\nEłk,Pisz,1\n",
    "room.txt": "0000\n0110\n0100\n0001\n",
    "boards.csv": "id,board,optimal_length\nnear,1 2 3 4 0 5,1\nswapped,2 1 3 4 5 0,\n",
    "hard.txt": "1 2 3 4 5 6 7 8 9 10 0 11\n0 3 2 1 8 7 6 5 4 11 10 9\n",
    "guesses.csv": "state,prediction\n1 2 3 4 0 5,2.5\n",
}
WEAK = "--tiles 1-3 --tiles 4-6 --tiles 7-9 --tiles 10-11"
EVERY_JOB = None
COMMANDS = [
    (EVERY_JOB, "label six --puzzle 2x3 --sample 40 --seed 3 --optimal-moves"),
    (EVERY_JOB, "label apart --puzzle 2x2 --sample 3"),
    (EVERY_JOB, "label others --puzzle 2x2 --all --exclude apart"),
    (EVERY_JOB, "label read --puzzle 2x3 --goal blank-last --from boards.csv"),
    (EVERY_JOB, "label walks --puzzle 2x3 --sample 5 --walk 1-9"),
    (EVERY_JOB, f"label limited --puzzle 3x4 --sample 6 --max-cost 34 {WEAK}"),
    (EVERY_JOB, "label roads --graph roads.csv --sample 8"),
    (EVERY_JOB, "label room --map room.txt --connectivity 8 --sample 6"),
    (EVERY_JOB, "label bags --domain knapsack --size 12 --sample 4 --max-nodes 30"),
    (3, "label tours --domain tsp --size 7 --sample 5"),
    (3, "label stacks --domain pancakes.py:Pancakes --sample 5"),
    (EVERY_JOB, "run six --algorithm astar --algorithm greedy --heuristic manhattan"),
    (EVERY_JOB, "run six --algorithm astar --heuristic net.py:h"),
    (EVERY_JOB, "run roads --algorithm uniform-cost --max-nodes 2"),
    (10, "run six --algorithm astar --heuristic misplaced"),
    (EVERY_JOB, "check six --heuristic manhattan --heuristic 2*manhattan --heuristic net.py:h"),
    (EVERY_JOB, "check read --heuristic guesses.csv"),
    (EVERY_JOB, "check --puzzle 2x2 --all --heuristic manhattan --heuristic misplaced"),
    (1, "check walks --heuristic manhattan"),
    (7, f"label hard --puzzle 3x4 --goal blank-last --from hard.txt {WEAK}"),
]


def command(line, address, jobs):
    def see_through(settings, submission, *_):
        context, left = Context.of(settings, "worker", 1), 1000 if jobs is None else jobs
        with contextlib.closing(context.database):
            while left and execute(context, submission.scope):
                left -= 1
        submission.database.close()
        return False

    running.see_through = see_through
    places = ["--db", address, "--tables", "tables", "--plugin=pancakes.py", "--plugin=net.py"]
    hstar([*shlex.split(line), *places, "--workers", "1"], standalone_mode=False)


def fill(address):
    for jobs, line in COMMANDS:
        command(line, address, jobs)


def keep(name, data):
    (HERE / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))


host.name, host.pid_space = lambda: "laptop", lambda: "laptop"
solver.HARD_NODES = 300_000  # so that the open board is quick to finish
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), Postgres() as server:
    for name, text in INPUTS.items():
        Path(name).write_text(text)
    for name in ("pancakes.py", "net.py"):
        shutil.copy(HERE / f"{name}.txt", name)

    fill(url := server.url(server.new_database()))
    dump = [postgres_program("pg_dump"), "--inserts", "--no-owner", "--no-privileges", url]
    lines = subprocess.run(dump, capture_output=True, check=True).stdout.splitlines(keepends=True)
    keep("stopped.sql", b"".join(line for line in lines if not line.startswith((b"--", b"\\"))))

    fill("hstar.db")
    with contextlib.closing(sqlite3.connect("hstar.db")) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        keep("stopped.db", Path("hstar.db").read_bytes())
        command("resume", "hstar.db", EVERY_JOB)
        queries = [
            "SELECT dataset, number, state, status, optimal_cost, split FROM labels",
            "SELECT dataset, experiment, number, status, cost, expanded FROM results",
            "SELECT dataset, heuristic, verdict, states, overestimates FROM verdicts",
        ]
        answers = {query: connection.execute(query).fetchall() for query in queries}
    keep("finished.json", json.dumps(answers).encode())
    for table in Path("tables").glob("*.pdb"):
        shutil.copy(table, HERE)
