"""Plug-ins need no base class, so what they may declare is listed in a dataclass and read here."""

from typing import TypeVar

T = TypeVar("T")


def declared(traits: type[T], plug_in: object) -> T:
    return traits(
        **{name: getattr(plug_in, name) for name in traits.__annotations__ if hasattr(plug_in, name)}
    )
