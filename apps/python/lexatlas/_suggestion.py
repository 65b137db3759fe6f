"""Which documents to label next. docs/labelling.md describes the parameters."""

from collections.abc import Iterable
from typing import Any

from lexatlas import _core
from lexatlas._columns import items
from lexatlas._estimator import told
from lexatlas._inputs import Data, is_missing, label_name, settings
from lexatlas._similarity import _documents, _Options


def _names(labels: object) -> list[str]:
    some = labels if isinstance(labels, list | tuple | set) else [labels]
    return [label_name(label) for label in some if not is_missing(label) and label != ""]


def suggest(
    X: Data, y: Iterable[Any] | None = None, *, count: int = 20, **options: Any
) -> list[int]:
    """The places in `X` of the unlabelled documents most worth labelling next, the worthiest first.

    `y` has a label or a list of labels for each document, or None where there is none yet.
    """
    documents = _documents(X)
    if y is not None:
        documents.labels = [_names(labels) for labels in items(y)]
    given = _Options(**options)
    chosen = settings(_core.SuggestSettings, **given.of(count=count))
    return told(_core.suggest(documents, chosen, given._run()))
