"""Errors whose message is meant for the user, each with its exit status."""


class HstarError(Exception):
    exit_status = 3


class InputError(HstarError):
    """The request is wrong, and repeating it will not help."""

    exit_status = 2


class UnfitHostError(HstarError):
    """This host cannot do the work now. Another host, or a later try, may."""

    exit_status = 2


class ChangedInputsError(UnfitHostError):
    """Going on would mix the results of two models, or of two problems."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} is not as it was when this work began; run the same command again, "
            "and give every worker the same files"
        )
        self.what = what


class StaleProcessError(Exception):
    """A library in this process may hold data older than the job's, and cannot be loaded again."""


class StoppedError(Exception):
    """Work ended early because it was asked to."""
