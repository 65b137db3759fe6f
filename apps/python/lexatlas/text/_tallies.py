"""Counting terms: by the library where it can do what the analyzer does, and else by Python."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, repeat
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from lexatlas import _core
from lexatlas._estimator import Array, Runs, cores_of_worker, told
from lexatlas._inputs import settings
from lexatlas.text._analyzer import Analyzer, Range, Step
from lexatlas.text._patterns import TokenShape

DROPPED = 2**32 - 1
_BATCH = 2**24
"""About the most terms that are held before they are counted."""


class Tally(Protocol):
    """Numbers terms in order of appearance, and counts them in each document."""

    documents: int

    def read(self, documents: Iterator[Any]) -> bool:
        """Takes a batch, and says whether there may be more."""

    def size(self) -> int: ...
    def terms(self, numbers: Array) -> list[Any]: ...
    def frequencies(self) -> Array: ...
    def sorted(self, numbers: Array) -> Array: ...

    def take(self, columns: Array, width: int, dtype: Any) -> sparse.csr_array:
        """The counts, with term t in column `columns[t]` unless that is `DROPPED`."""


def _rows(values: Array, columns: Array, offsets: Array, width: int) -> sparse.csr_array:
    """With indices of 32 bits where they do, since many estimators take no others."""
    index = np.int32 if len(values) < 2**31 else np.int64
    indices = columns.view(np.int32).astype(index, copy=False)
    return sparse.csr_array((values, indices, offsets.astype(index)), (len(offsets) - 1, width))


class LibraryTally:
    def __init__(self, analyzer: Analyzer, unit: str, sizes: Range, shape: TokenShape) -> None:
        rules = settings(
            _core.GramSettings,
            unit=_core.GramUnit[unit],
            ngrams=sizes,
            lengths=shape.lengths,
            starts_at_edge=shape.starts_at_edge,
            ends_at_edge=shape.ends_at_edge,
        )
        stop_words = [word for word in analyzer.stop_words or () if isinstance(word, str)]
        self._tally = _core.TermTally(rules, shape.kinds(), stop_words)
        self._analyzer = analyzer
        self._batch = _BATCH // min(sizes[1] - sizes[0] + 1, 8)
        self._run = Runs(n_jobs=cores_of_worker())._run()
        self.documents = 0

    def read(self, documents: Iterator[Any]) -> bool:
        texts, room = [], self._batch
        for text in map(self._analyzer.preprocess, map(self._analyzer.decode, documents)):
            if not isinstance(text, str):
                raise TypeError(f"a document must be a string, not {type(text).__name__}")
            texts.append(text)
            if (room := room - len(text) - 1) <= 0:
                break
        self.documents += told(self._tally.add(texts, self._run))
        return room <= 0

    def size(self) -> int:
        return self._tally.size()

    def terms(self, numbers: Array) -> list[Any]:
        return self._tally.terms(numbers, self._run)

    def frequencies(self) -> Array:
        return told(self._tally.frequencies(self._run)).values

    def sorted(self, numbers: Array) -> Array:
        return told(self._tally.sorted(numbers, self._run)).values

    def take(self, columns: Array, width: int, dtype: Any) -> sparse.csr_array:
        rows = told(self._tally.take(columns, width, self._run))
        return _rows(rows.values.astype(dtype), rows.columns.copy(), rows.offsets, width)


class PythonTally:
    """Its terms may be anything that can be hashed and sorted."""

    def __init__(self, analyze: Step) -> None:
        self._analyze = analyze
        self._numbers: dict[Any, int] = defaultdict(count().__next__)
        self._found, self._counts, self._offsets = array("I"), array("I"), array("q", [0])
        self.documents = 0

    def read(self, documents: Iterator[Any]) -> bool:
        full = len(self._found) + _BATCH // 8
        for document in documents:
            counts = Counter(iter(self._analyze(document)))
            self._found.extend(map(self._numbers.__getitem__, counts))
            self._counts.extend(counts.values())
            self._offsets.append(len(self._found))
            self.documents += 1
            if len(self._found) >= full:
                return True
        return False

    def size(self) -> int:
        return len(self._numbers)

    def terms(self, numbers: Array) -> list[Any]:
        return list(map(list(self._numbers).__getitem__, numbers.tolist()))

    def frequencies(self) -> Array:
        return np.bincount(self._found, minlength=self.size())

    def sorted(self, numbers: Array) -> Array:
        return np.array(sorted(numbers.tolist(), key=list(self._numbers).__getitem__), np.uint32)

    def take(self, columns: Array, width: int, dtype: Any) -> sparse.csr_array:
        places = columns[np.asarray(self._found)]
        kept = np.flatnonzero(places != DROPPED)
        counts = np.asarray(self._counts)[kept].astype(dtype)
        rows = _rows(counts, places[kept], np.searchsorted(kept, self._offsets), width)
        rows.sort_indices()
        return rows


def count_known(
    new_tally: Callable[[], Tally],
    documents: Iterable[Any],
    vocabulary: Mapping[Any, int],
    dtype: Any,
) -> sparse.csr_array:
    """Each batch has a tally of its own, so that unknown terms do not pile up."""
    parts, unread, more = [], iter(documents), True
    while more:
        tally = new_tally()
        more = tally.read(unread)
        terms = tally.terms(np.arange(tally.size(), dtype=np.uint32))
        columns = np.fromiter(map(vocabulary.get, terms, repeat(DROPPED)), np.uint32, len(terms))
        parts.append(tally.take(columns, len(vocabulary), dtype))
    return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")
