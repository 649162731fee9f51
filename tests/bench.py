"""Real commands and real jobs, run in the test's own process to spare each its start-up."""

import contextlib
import io
import json
import os
import shlex
import sys
from pathlib import Path
from unittest import mock

from pipeline.checks import submit as submit_checks
from pipeline.cli.main import hstar
from pipeline.jobs import follow
from pipeline.jobs.context import Context
from pipeline.jobs.execute import execute
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.settings import Settings
from scripts.lab.site import Site

PANCAKES = Path(__file__).parents[1] / "docs" / "examples" / "pancakes.py"
FUNCTIONS = Path(__file__).parent / "analysis" / "heuristics.py"


class OneProcess:
    """A local pool whose only process is the test's own. It lives on, as a Celery worker does."""

    name = "test"

    def __init__(self):
        self.context = self.scope = None
        self.before_each_job = lambda: None

    def __call__(self, settings, _database, scope, *_):
        if not self.context or self.context.plugins != settings.plugins:
            self.context = Context.of(settings, self.name, 1)
        self.scope = scope
        return self

    def tend(self):
        while True:
            self.before_each_job()
            with contextlib.redirect_stdout(sys.stderr):  # as in a process of the real pool
                if not execute(self.context, self.scope):
                    return

    def close(self):
        self.context.database.close()


class Bench:
    def __init__(self, site: Site, *plugins: Path):
        self.site, self.folder = site, site.folder
        self.settings = Settings(str(site.settings["db"]), tables=site.tables, plugins=plugins)
        self.pool = OneProcess()

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    def run(self, line, *more, status=0):
        """A command's standard output."""
        words, settings = [*shlex.split(line), *map(str, more)], self.settings
        given = {"HSTAR_DB": settings.db, "HSTAR_TABLES": str(settings.tables)}
        given["HSTAR_PLUGINS"] = ":".join(map(str, settings.plugins))
        with (
            mock.patch.dict(os.environ, given),
            mock.patch.multiple(follow, LocalPool=self.pool, _POLL_SECONDS=0.01),
            contextlib.chdir(self.folder),
            contextlib.redirect_stdout(io.StringIO()) as out,
        ):
            assert (hstar(words, standalone_mode=False) or 0) == status
        return out.getvalue()

    def submit(self, subject, *heuristics, paths=None):
        """`subject` is a dataset's name, or the TileDomain of a complete space."""
        request = submit_checks.CheckRequest(heuristics, (), paths, fresh=False, workers=1)
        if isinstance(subject, TileDomain):
            return submit_checks.check_space(self.settings, subject, request)
        return submit_checks.check_dataset(self.settings, subject, request)

    def check(self, subject, *heuristics, status=0, paths=None, as_json=True):
        words = [f"--heuristic={each}" for each in heuristics]
        words += [] if paths is None else ["--paths", paths]
        if isinstance(subject, TileDomain):
            words += ["--all", "--puzzle", subject.puzzle, "--goal", subject.goal]
        else:
            words.append(subject)
        out = self.run("check --json" if as_json else "check", *words, status=status)
        return json.loads(out) if as_json else out

    def report(self, name, status=0):
        return json.loads(self.run("report --json", name, status=status))

    def lookup(self, values, default="0"):
        """A user's function that gives a board its number in `values`."""
        source = f"V = {values!r}\ndef h(boards):\n"
        source += f"    return [V.get(b, {default}) for b in map(tuple, boards.tolist())]\n"
        return self.write("lookup.py", source) + ":h"
