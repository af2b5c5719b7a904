"""Why a request is not carried out. An `InputError` of no more special kind is bad input."""

from metrics.errors import InputError


class Absent(InputError):
    """What was asked for is not there."""


class Stale(InputError):
    """The page does not show the document as it is now."""

    def __init__(self, message: str, document: object = None) -> None:
        super().__init__(message)
        self.document = document


class Replaced(InputError):
    """A run is putting its files in the folder."""

    def __init__(self, what: object = "The run") -> None:
        super().__init__(f"{what} is gone, or is being replaced. Nothing was changed: try again.")
