"""Runs of algorithms, checks of heuristics, and reports on both."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from pipeline.files.reading import Reading
from pipeline.library import values
from pipeline.library.hints import Hints, reading_with
from pipeline.library.keywords import (
    Heuristics,
    Names,
    RunKeywords,
    Tiles,
    cores,
    given_besides_limits,
    limits_in,
)
from pipeline.library.public import public, read
from pipeline.library.store.base import Base

if TYPE_CHECKING:
    from pipeline.library.checking import Check
    from pipeline.library.problems import Problem
    from pipeline.library.reporting import Report


class Experiments(Base):
    @public
    def run(
        self,
        dataset: str,
        *,
        heuristic: Heuristics | None = None,
        name: str | None = None,
        split: Names = (),
        tiles: Tiles = (),
        workers: int | None = None,
        detach: bool = False,
        **keywords: Unpack[RunKeywords],
    ) -> list[dict[str, Any]]:
        """Run every combination of the algorithms and settings given, of which each may be a list.

        It returns the counts and means of each, or nothing if detached. The runs themselves
        are in the view `results`. Those of a callable are always made afresh.
        """
        from db import labels
        from pipeline.jobs.submit import Request, submit_runs
        from pipeline.library.heuristics import named_as_text

        self._prepare_workers(workers, detach, heuristic)
        limits, groups, workers = limits_in(keywords), values.groups(tiles), cores(workers)
        request = Request(
            dataset, groups, limits, workers, splits=values.several(split), short_name=name
        )
        choices = {
            key: values.several(each) for key, each in given_besides_limits(keywords).items()
        }
        with named_as_text(heuristic) as heuristics:
            submission = submit_runs(self._settings, request, {**choices, "heuristic": heuristics})
            with closing(submission.database) as database:
                if not self._see_through(submission, [dataset], workers, detach):
                    return []
                with database.read() as connection:
                    return labels.by_experiment(connection, submission.scope.experiment_ids)

    @public
    def check(
        self,
        subject: "str | Problem",
        heuristic: Heuristics | None = None,
        *,
        split: Names = (),
        tiles: Tiles = (),
        paths: int | None = None,
        fresh: bool = False,
        moves: str | None = None,
        reading: Hints | Reading | None = None,
        workers: int | None = None,
        detach: bool = False,
    ) -> "Check":
        """Check admissibility, consistency and dominance, by default of every built-in heuristic.

        `subject` is a dataset's name, or a puzzle or a graph whose every state is to be checked.
        It returns what `hstar check --json` prints. A violation is an answer, and not an error.
        """
        from pipeline.checks.outcome import conclude
        from pipeline.checks.submit import CheckRequest, check_dataset, check_space
        from pipeline.library.checking import Check
        from pipeline.library.heuristics import named_as_text
        from pipeline.library.problems import Problem
        from pipeline.search.domains.registry import make_domain

        self._prepare_workers(workers, detach, heuristic)
        paths, workers = read("paths", paths, partial(values.count, least=0)), cores(workers)
        files = read("reading", reading or {}, reading_with)
        if isinstance(subject, Problem):
            files = Reading([*subject.options.reading.hints, *files.hints])
        with named_as_text(heuristic) as heuristics:
            groups, splits = values.groups(tiles), values.several(split)
            request = CheckRequest(heuristics, groups, paths, fresh, workers, files, splits, moves)
            if isinstance(subject, Problem):
                domain = make_domain(replace(subject.options, reading=files), more_to_read=True)
                names, submitted = [], check_space(self._settings, domain, request)
            else:
                names = [read("dataset", subject)]
                submitted = check_dataset(self._settings, subject, request)
            self._display.note(*files.summary())
            with closing(submitted.submission.database):
                if submitted.was_stored:
                    self._display.note(
                        "This answer was stored by an earlier check; --fresh computes it again."
                    )
                elif not self._see_through(submitted.submission, names, workers, detach):
                    return Check(None)
                outcome = conclude(submitted)
        self._display.warn(outcome.warnings)
        return Check(outcome)

    @public
    def report(
        self,
        dataset: str,
        *,
        split: Names = (),
        experiment: Names = (),
        heuristic: Names = (),
        table: Names = (),
        moves: str | None = None,
    ) -> "Report":
        """The tables and plots of a dataset's labels, experiments and checks, or of those named."""
        from pipeline.library.reporting import Report
        from pipeline.reports.report import ReportRequest, read_report
        from pipeline.reports.tables import tables_of

        splits, experiments, heuristics, tables = map(
            values.several, (split, experiment, heuristic, table)
        )
        request = ReportRequest(splits, experiments, heuristics, tables, moves)
        contents = read_report(self._settings, dataset, request)
        return Report(contents, tables_of(contents, tables), self._settings)
