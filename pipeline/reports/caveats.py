"""What a reader must know before trusting a plot."""

from collections.abc import Sequence

from db.splits import in_words
from pipeline.checks.audit import Audit
from pipeline.checks.wording import title
from pipeline.reports.limits import limits_in_words, stops_in_words
from pipeline.reports.report import Report
from pipeline.reports.runs import Series
from pipeline.text import plural


def subject(report: Report) -> str:
    part = f" in {in_words(report.splits)}" if report.splits else ""
    return f"{report.dataset.name}: {plural(report.statistics.size, report.domain.noun)}{part}."


def of_labels(report: Report) -> list[str]:
    """For a plot that needs the optimal cost."""
    labels, sentences = report.statistics.labels, []
    if unknown := labels.limited + labels.assigned - int(labels.statuses.sum()):
        count = plural(unknown, report.domain.noun)
        sentences.append(f"Left out, and likely the hardest: {count} with no optimal label.")
    if vouched := report.domain.vouched:
        sentences.append(f"The labels assume that {vouched} is admissible.")
    return sentences


def of_runs(report: Report, experiments: Sequence[Series]) -> list[str]:
    sentences = []
    for each in experiments:
        ran, faults = int(each.statuses.sum()), []
        if ran < report.statistics.size:
            faults.append(f"was run on only {plural(ran, report.domain.noun)}")
        if each.limited:
            limits = limits_in_words(each.limits) or stops_in_words(each.limits)
            faults.append(f"hit a limit ({limits}) on {each.limited:,} of {ran:,}")
        if faults:
            sentences.append(f"{each.name} {', and '.join(faults)}.")
    return sentences + of_ratios(experiments)


def of_ratios(experiments: Sequence[Series]) -> list[str]:
    return [
        f"{each.name} is infinitely far from the optimum on {each.infinitely_worse:,}, which its "
        "suboptimality leaves out."
        for each in experiments
        if each.infinitely_worse
    ]


def of_checks(report: Report, audits: Sequence[Audit]) -> list[str]:
    sentences = []
    for audit in audits:
        for each in audit.verdicts:
            faults = []
            if audit.check.splits != report.splits:
                faults.append(f"is shown only in {in_words(str(audit.check.splits))}")
            if missing := each.total("missing"):
                faults.append(f"has no prediction for {plural(missing, report.domain.noun)}")
            if each.violates("overestimates"):
                faults.append("is not admissible")
            if faults:
                sentences.append(f"{title(each, audit, audits)} {', and '.join(faults)}.")
    is_from_a_file = any("@" in each.identity for audit in audits for each in audit.verdicts)
    if is_from_a_file and any("train" in (audit.check.splits or "train") for audit in audits):
        sentences.append("The training split is included.")
    return sentences
