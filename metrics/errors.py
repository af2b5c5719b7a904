"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something that the user can fix. The message names the cause and the place."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)
