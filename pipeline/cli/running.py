"""What every command that starts jobs does next: wait for them, and say how they ended."""

from collections.abc import Sequence
from contextlib import closing

from db import catalog
from db.progress import Trouble
from db.records import LABELS
from pipeline.cli.bars import Bars
from pipeline.cli.output import command, given_as_option, plural, say, set_farewell
from pipeline.cli.reminder import LimitReminder
from pipeline.errors import HstarError, InputError
from pipeline.jobs.follow import follow, look, publish
from pipeline.jobs.submit import Submission
from pipeline.settings import Settings
from pipeline.text import shortened

_LONGEST_INSTANCE = 200


def prepare(settings: Settings, detach: bool) -> None:
    if detach and not settings.broker:
        raise InputError("--detach needs workers to finish the jobs; set HSTAR_BROKER or --broker")
    set_farewell("Stopped. Finished work is kept; run the same command to continue.")


def see_through(submission: Submission, names: Sequence[str], workers: int, detach: bool) -> bool:
    """Returns whether the work was waited for. Raises if some of it failed.

    `names` are the datasets or tables that it concerns, for the commands that are suggested.
    """
    settings = submission.settings
    one = names if len(names) == 1 else []
    watch = command("status", *one, "--watch")
    resume, retry = (
        command(verb, *one, *_host_flags(settings)) if len(names) <= 1 else "the same command"
        for verb in ("resume", "retry")
    )
    if detach:
        publish(submission)
        snapshot = look(submission)
        Bars().warn(snapshot.warnings)
        say(
            f"{plural(sum(snapshot.backlog.jobs.values()), 'job')} to go. Follow them with: {watch}"
        )
        return False

    if settings.broker:
        stop = " && ".join(command("cancel", name) for name in names) or command("cancel")
        set_farewell(f"The workers carry on.\n  To follow them: {watch}\n  To stop them:   {stop}")
    else:
        set_farewell(f"Stopped. Finished work is kept; to continue, run: {resume}")
    activity = "solving" if submission.scope.experiment_ids else "checking"
    with Bars() as bars, closing(follow(submission, workers)) as snapshots:
        reminder = LimitReminder(bars.note, is_needed=_has_unlimited_search(submission))
        for snapshot in snapshots:
            backlog, total = snapshot.backlog, submission.instances
            shown = {
                f"building {table}": (share or 0, 1.0) for table, share in backlog.builds.items()
            }
            bars.show(shown or {activity: (total - backlog.instances, total)})
            bars.warn(snapshot.warnings)
            is_searching = "running" in backlog.jobs and not backlog.builds
            reminder.observe(total - backlog.instances, is_searching=is_searching)

    for job in snapshot.troubles:
        say(describe_trouble(job))
    if failed := backlog.jobs.get("failed"):
        raise HstarError(f"{plural(failed, 'job')} failed; to try again, run: {retry}")
    if backlog.jobs:
        raise HstarError(f"the work was cancelled; to continue, run: {resume}")
    return True


def _has_unlimited_search(submission: Submission) -> bool:
    with submission.database.read() as connection:
        ids = submission.scope.experiment_ids
        experiments = [catalog.experiment_by_id(connection, each) for each in ids]
    return any(each.max_nodes is None and each.max_seconds is None for each in experiments)


def _host_flags(settings: Settings) -> list[str]:
    """What a later command needs in order to run the jobs as this one does."""
    plugins = (word for path in dict.fromkeys(settings.plugins) for word in ("--plugin", str(path)))
    return [*given_as_option("broker"), *given_as_option("tables"), *plugins]


def describe_trouble(job: Trouble) -> str:
    subject = f"numbers {job.first_number} to {job.last_number}"
    if job.table:
        subject = f"table {job.table}"
    elif job.kind == "check":
        subject = f"check of {subject if job.last_number else 'the states near the goal'}"
    else:
        if job.instance is not None:
            subject = f"number {job.first_number}: {shortened(job.instance, _LONGEST_INSTANCE)}"
        experiment = [] if job.experiment == LABELS else [job.experiment]
        subject = ", ".join(map(str, [job.dataset, *experiment, subject]))
    if job.state == "failed":
        return f"job {job.id} ({subject}) failed: {str(job.error).splitlines()[0]}"
    return f"job {job.id} ({subject}) waits: {job.refusal}"
