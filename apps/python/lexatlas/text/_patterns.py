"""Token patterns as rules for the library.

What each character is comes from this Python's `re`, since ICU may know another Unicode.
"""

import re
import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexatlas._core import GramSettings

_CLASS = r"\\[dDsSwW]|\[(?!\^?\])(?:[^\]\\]|\\.)+\]"
_SIMPLE = re.compile(
    rf"(?:\(\?[aiu]+\))?(?P<start>\\b)?(?P<classes>(?:{_CLASS})+)"
    r"(?:(?P<sign>[*+])|\{(?P<least>[0-9]+)(?P<comma>,)?(?P<most>[0-9]+)?\})?(?P<end>\\b)?"
)


@dataclass(frozen=True)
class TokenShape:
    """A character of one class, and then as many of another as there are."""

    first: str = r"\S"
    rest: str = r"\S"
    flags: int = 0
    lengths: tuple[int, int] = (1, sys.maxsize)
    starts_at_edge: bool = False
    ends_at_edge: bool = False

    def kinds(self) -> NDArray[np.uint8]:
        return _kinds(self.first, self.rest, self.flags)


def shape_of(tokenize: Any) -> TokenShape | None:
    """Of the tokens that a function finds, if that can be told."""
    if tokenize is str.split:
        return TokenShape()
    pattern = getattr(tokenize, "__self__", None)
    if not isinstance(pattern, re.Pattern) or tokenize != pattern.findall:
        return None
    if not isinstance(pattern.pattern, str) or not (parts := _SIMPLE.fullmatch(pattern.pattern)):
        return None
    classes = re.findall(_CLASS, parts["classes"])
    least, most = _repeats(parts)
    shortest, longest = len(classes) - 1 + least, min(len(classes) - 1 + most, sys.maxsize)
    if shortest == 0 or len(set(classes[1:])) > 1:
        return None
    edges = bool(parts["start"]), bool(parts["end"])
    return TokenShape(classes[0], classes[-1], pattern.flags, (shortest, longest), *edges)


def _repeats(parts: re.Match[str]) -> tuple[int, int]:
    if parts["sign"]:
        return int(parts["sign"] == "+"), sys.maxsize
    least = int(parts["least"] or 1)
    return least, int(parts["most"] or sys.maxsize) if parts["comma"] else least


@lru_cache(maxsize=8)
def _kinds(first: str, rest: str, flags: int) -> NDArray[np.uint8]:
    bits: dict[re.Pattern[str], int] = {}
    for members, how, bit in (
        (first, flags, GramSettings.opens),
        (rest, flags, GramSettings.continues),
        (r"\w", flags & ~re.IGNORECASE, GramSettings.word),
        (r"\s", 0, GramSettings.blank),
    ):
        runs = re.compile(f"{members}+", how)
        bits[runs] = bits.get(runs, 0) | bit
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    characters = str(codes.view(f"<U{len(codes)}")[0])
    kinds = np.zeros(len(codes), np.uint8)
    for runs, bit in bits.items():
        for run in runs.finditer(characters):
            kinds[run.start() : run.end()] |= bit
    return kinds
