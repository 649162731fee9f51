"""Real commands and real jobs, run in the test's own process.

A test whose subject is a process, such as its signals or its streams, uses a `Site` instead.
"""

import contextlib
import io
import json
import os
import shlex
import sys
from pathlib import Path
from unittest import mock

import pytest

from pipeline.cli.main import invoke
from pipeline.failures import exit_status_of
from pipeline.jobs import follow
from pipeline.jobs.context import Context
from pipeline.jobs.execute import execute, log
from scripts.lab.site import Result, Site

PANCAKES = Path(__file__).parents[1] / "docs" / "examples" / "pancakes.py"
FUNCTIONS = Path(__file__).parent / "checks" / "heuristics.py"


class OneProcess:
    """A local pool whose only process is the test's own. It lives on, as a Celery worker does."""

    name = "test"

    def __init__(self):
        self.context = self.scope = self._settings = None
        self.before_each_job = lambda: None

    def __call__(self, settings, _database, scope, *_):
        if settings != self._settings:
            self.context = Context.of(settings, self.name, 1)
        self.scope, self._settings = scope, settings
        return self

    def tend(self):
        """Try each job once, so that on a slow host refusals cannot keep the command waiting."""
        with mock.patch("db.ledger._REFUSAL_SECONDS", 3600):
            self._do_every_job()
        with self.context.database.write() as connection:
            connection.exec_driver_sql("UPDATE jobs SET not_before = NULL WHERE refusal <> ''")

    def _do_every_job(self):
        while True:
            self.before_each_job()
            with (  # as in a process of the real pool
                contextlib.redirect_stdout(sys.stderr),
                mock.patch.object(log, "disabled", True),
            ):
                if not execute(self.context, self.scope):
                    return

    def close(self):
        self.context.database.close()


class Bench:
    """Each command takes the site's settings, and any others as keywords."""

    def __init__(self, site: Site, *plugins: Path):
        self.site, self.folder, self.pool = site, site.folder, OneProcess()
        self._plugins = os.pathsep.join(map(str, plugins))

    def run(self, line, *more, status=0, **settings):
        """A command's standard output. Its error is raised."""
        with self._surroundings(settings) as out:
            assert invoke([*shlex.split(line), *map(str, more)]) == status
        return out.getvalue()

    def attempt(self, line, *more, **settings):
        """All that a user would see of a command, whether or not it fails."""
        with self._surroundings(settings) as out, contextlib.redirect_stderr(io.StringIO()) as err:
            status = exit_status_of(lambda: invoke([*shlex.split(line), *map(str, more)]))
        return Result(status, out.getvalue(), err.getvalue())

    def interrupt(self, line, *more, after_jobs=0):
        """Stop a command as Ctrl-C would, and leave the rest of its jobs in the queue."""
        calls = mock.Mock(side_effect=[None] * after_jobs + [KeyboardInterrupt])
        with (
            mock.patch.object(self.pool, "before_each_job", calls),
            pytest.raises(KeyboardInterrupt),
        ):
            self.run(line, *more)

    def check(self, subject, *heuristics, status=0, paths=None, as_json=True):
        """`subject` is a dataset's name, or the domain of a complete space."""
        words = [f"--heuristic={each}" for each in heuristics]
        words += [] if paths is None else ["--paths", paths]
        if isinstance(subject, str):
            words.append(subject)
        else:
            words += ["--all", "--puzzle", subject.puzzle]
            words += ["--goal", subject.goal] * ("goal" in subject.options)
        out = self.run("check --json" if as_json else "check", *words, status=status)
        return json.loads(out) if as_json else out

    def report(self, name, status=0):
        return json.loads(self.run("report --json", name, status=status))

    def column(self, name, columns="state"):
        """Of a dataset's labels, in order: values for one column, and tuples for several."""
        query = f"SELECT {columns} FROM labels WHERE dataset = '{name}' ORDER BY number"
        rows = self.site.rows(query)
        return rows if "," in columns else [value for (value,) in rows]

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    def lookup(self, values, default="0"):
        """A user's function that gives a board its number in `values`."""
        source = f"V = {values!r}\ndef h(boards):\n"
        source += f"    return [V.get(b, {default}) for b in map(tuple, boards.tolist())]\n"
        return self.write("lookup.py", source) + ":h"

    @contextlib.contextmanager
    def _surroundings(self, settings):
        environment = self.site.environment(**{"plugins": self._plugins} | settings)
        with (
            mock.patch.dict(os.environ, environment, clear=True),
            mock.patch.multiple(follow, LocalPool=self.pool, _POLL_SECONDS=0.01),
            contextlib.chdir(self.folder),
            contextlib.redirect_stdout(io.StringIO()) as out,
        ):
            yield out
