"""The pointers that a program needs to call the runtime. Nothing can be loaded or stored through them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

_WORD = 1 << 32


@dataclass(frozen=True)
class Text:
    """Points into a string constant."""

    data: bytes
    offset: int = 0


class RandomGenerator:
    """The runtime's Mersenne Twister, whose numbers it brings into range as GNU's C++ library does."""

    def __init__(self, seed: int) -> None:
        self._state = np.random.RandomState(seed % _WORD)

    def _word(self) -> int:
        return int(self._state.randint(_WORD, dtype=np.uint32))

    def up_to(self, most: int) -> int:
        while most >= _WORD:
            if (number := self.up_to(most // _WORD) * _WORD + self._word()) <= most:
                return number
        while True:
            number, fraction = divmod(self._word() * (most + 1), _WORD)
            if fraction >= _WORD % (most + 1):
                return number
