from dataclasses import dataclass


@dataclass
class Stopping:
    first: int
    step: int
    tolerance: float
