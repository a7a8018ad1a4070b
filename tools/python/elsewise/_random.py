from collections.abc import Callable
from random import Random

__all__ = ["HarnessRandom", "Random"]

_DRAW_BITS = 53


class HarnessRandom(Random):
    """Every method of `Random` rests on `random` and `getrandbits`."""

    def __init__(self, draw: Callable[[], int]) -> None:
        super().__init__()
        self._draw = draw

    def seed(self, a: object = None, version: int = 2) -> None:
        """Changes nothing: the harness decides every draw."""

    def random(self) -> float:
        return self._draw() / (1 << _DRAW_BITS)

    def getrandbits(self, k: int, /) -> int:
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        bits = drawn = 0
        while drawn < k:
            bits = bits << _DRAW_BITS | self._draw()
            drawn += _DRAW_BITS
        return bits >> (drawn - k)
