"""The errors that users are meant to see."""


class InputError(ValueError):
    """Something that the user can fix. The message names the cause and the place."""


class LimitError(InputError):
    """One example is past a stated limit. In a run it fails alone."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)
