"""What every call that starts jobs does next: wait for them, and say how they ended."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from db import catalog
from pipeline.errors import HstarError
from pipeline.jobs.follow import Snapshot, follow, look, publish
from pipeline.jobs.overview import describe_trouble
from pipeline.jobs.submit import Submission
from pipeline.library.display import Display
from pipeline.library.reminder import LimitReminder
from pipeline.tables.construction import resumption
from pipeline.tables.folder import TableFolder
from pipeline.text import plural


def see_through(
    submission: Submission, names: Sequence[str], display: Display, workers: int, detach: bool
) -> bool:
    """Returns whether the work was waited for. Raises if some of it failed.

    `names` are the datasets or tables that it concerns, for the steps that are suggested.
    """

    def how_to(verb: str) -> str:
        return display.how_to(verb, submission.settings, names)

    if detach:
        publish(submission)
        snapshot = look(submission)
        display.warn(sorted(set(snapshot.warnings)))
        jobs = plural(sum(snapshot.backlog.jobs.values()), "job")
        display.note(f"{jobs} to go. Follow them with: {how_to('status')}")
        return False

    display.will_wait(submission.settings, names)
    display.note(*_resumed_builds(submission))
    snapshot = _watch(submission, display, workers)
    display.note(*map(describe_trouble, snapshot.troubles))
    if failed := snapshot.backlog.jobs.get("failed"):
        raise HstarError(f"{plural(failed, 'job')} failed; to try again, run: {how_to('retry')}")
    if snapshot.backlog.jobs:
        raise HstarError(f"the work was cancelled; to continue, run: {how_to('resume')}")
    return True


def _resumed_builds(submission: Submission) -> list[str]:
    """A note for each build that the local pool resumes. A Celery worker says so in its own log."""
    folder = TableFolder(submission.settings.tables)
    builds = () if submission.settings.broker else look(submission).backlog.builds
    shares = {table: folder.checkpointed(table) for table in builds}
    return [resumption(table, share) for table, share in shares.items() if share is not None]


def _watch(submission: Submission, display: Display, workers: int) -> Snapshot:
    """Show progress until the work ends. Returns the last snapshot."""
    activity = "solving" if submission.scope.experiment_ids else "checking"
    with display.bars() as bars, closing(follow(submission, workers)) as snapshots:
        reminder = LimitReminder(bars.note, is_needed=_has_unlimited_search(submission))
        for snapshot in snapshots:
            backlog, total = snapshot.backlog, submission.instances
            if backlog.builds or not total:
                bars.show(_build_bars(backlog.builds))
            else:
                bars.show({activity: (total - backlog.instances, total)})
            bars.warn(snapshot.warnings)
            is_searching = "running" in backlog.jobs and not backlog.builds
            reminder.observe(total - backlog.instances, is_searching=is_searching)
    return snapshot


def _build_bars(builds: Mapping[str, float | None]) -> dict[str, tuple[float, float] | None]:
    """A build has no share while it waits for a worker, or for another process's build."""
    bars: dict[str, tuple[float, float] | None] = {
        f"building {table}": (share, 1) for table, share in builds.items() if share is not None
    }
    if waiting := [table for table, share in builds.items() if share is None]:
        more = f" and {len(waiting) - 1:,} more" if len(waiting) > 1 else ""
        bars[f"waiting for table {waiting[0]}{more}"] = None
    return bars


def _has_unlimited_search(submission: Submission) -> bool:
    with submission.database.read() as connection:
        ids = submission.scope.experiment_ids
        experiments = [catalog.experiment_by_id(connection, each) for each in ids]
    return any(each.max_nodes is None and each.max_seconds is None for each in experiments)
