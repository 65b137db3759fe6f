"""What a map says of its topics, as data frames."""

from typing import TYPE_CHECKING, Any

from lexatlas import _core, _tables

if TYPE_CHECKING:
    from pandas import DataFrame

_NO_TIMES = "this map has no times; give `times` to `fit` or `update`"
_NO_DOCUMENTS = "a loaded map has no documents; fit or update it"
_TABLES = ("levels", "examples", "changes", "trends", "timeline")


class MapTables:
    # A pickle holds the model, which has no documents, so it also holds these tables.
    _kept: dict[str, Any]

    @property
    def _map(self) -> _core.DocumentMap:
        raise NotImplementedError

    @property
    def levels_(self) -> list[list[dict[str, Any]]]:
        """The topics of each level, from broad to fine. A loaded map has no sizes or terms."""
        levels = _tables.levels(self._map)
        for level, kept in zip(levels, self._kept.get("levels", ()), strict=False):
            for topic, earlier in zip(level, kept, strict=True):
                topic.update({name: earlier[name] for name in ("size", "terms", "mixed")})
        return levels

    @property
    def topics_(self) -> "DataFrame":
        """The tree: a row for each topic of each level. `parent` is a topic of the level above."""
        rows = [
            {"level": depth, "topic": topic.pop("id")} | topic
            for depth, level in enumerate(self.levels_)
            for topic in level
        ]
        return _tables.frame(rows).astype({"parent": "Int64"})

    @property
    def terms_(self) -> "DataFrame":
        """A row for each term of each topic. Rank 1 sets it apart most."""
        rows = [
            {
                "level": depth,
                "topic": topic["id"],
                "name": topic["name"],
                "rank": rank,
                "term": term,
            }
            for depth, level in enumerate(self.levels_)
            for topic in level
            for rank, term in enumerate(topic["terms"], 1)
        ]
        return _frame(rows, "this map has no terms, since it was loaded or is of vectors")

    @property
    def examples_(self) -> "DataFrame":
        """A row for each typical document of each topic. `document` is its row in `X`."""
        table = _frame(self._rows("examples"), _NO_DOCUMENTS)
        levels = self.levels_
        places = zip(table["level"], table["topic"], strict=True)
        table.insert(2, "name", [levels[level][topic]["name"] for level, topic in places])
        return table

    @property
    def changes_(self) -> "DataFrame":
        """After `update`: a row for each cluster, the new ones first. Examples are rows of `X`."""
        return _frame(self._rows("changes"), "this map has no changes, which only `update` finds")

    @property
    def trends_(self) -> "DataFrame":
        """With `times`: a row for each cluster, by growth."""
        return _frame(self._rows("trends"), _NO_TIMES)

    @property
    def timeline_(self) -> "DataFrame":
        """With `times`: each cluster's size and share in each period."""
        return _frame(self._rows("timeline"), _NO_TIMES)

    def _rows(self, name: str) -> Any:
        atlas = self._map
        return self._kept.get(name) or getattr(_tables, name)(atlas)

    def _relabel_kept(self, names: list[str]) -> None:
        for table in ("changes", "trends", "timeline"):
            if rows := self._kept.get(table):
                self._kept[table] = [row | {"label": names[row["cluster"]]} for row in rows]

    def _tables_to_keep(self) -> dict[str, Any]:
        return {name: self._rows(name) for name in _TABLES}


def _frame(rows: _tables.Rows, lack: str) -> "DataFrame":
    """To `hasattr`, a map must simply lack a table that it does not have."""
    if not rows:
        raise AttributeError(lack)
    return _tables.frame(rows)
