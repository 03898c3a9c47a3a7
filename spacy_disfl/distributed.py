"""Cleaning a Dask bag or dataframe column. Dask comes with the extra `spacy-disfl[dask]`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from spacy_disfl.errors import DisflError
from spacy_disfl.scale.loader import Loader
from spacy_disfl.scheme import DEFAULT_LEVEL
from spacy_disfl.text.removals import Policy

if TYPE_CHECKING:
    import pandas
    from dask.bag import Bag
    from dask.dataframe import Series


# Texts between two chances for spaCy to forget rare words.
_BATCH = 2_000


def fluent_text[Texts: (Bag, Series)](
    texts: Texts,
    *,
    model: str | None = None,
    level: str | None = None,
    keep: Sequence[str] | None = None,
    remove: Sequence[str] | None = None,
    threshold: float | None = None,
) -> Texts:
    """The fluent text of each string in a bag or a column, as a lazy collection of the same kind.

    Each string stands alone, and missing values stay missing. `model` is `accurate`, `fast` or a
    saved pipeline, which keeps its own settings except for those given.
    """
    # Checked now rather than on the cluster.
    policy = Policy(DEFAULT_LEVEL if level is None else level, keep or (), remove or ())
    settings = {
        "level": level,
        "keep": None if keep is None else policy.keep,
        "remove": None if remove is None else policy.remove,
        "threshold": threshold,
    }
    given = {name: value for name, value in settings.items() if value is not None}
    loader = Loader(None if model is None else str(model), given)
    loader.digest  # noqa: B018  (finds the model)
    dimensions = getattr(texts, "ndim", None)
    if not hasattr(texts, "map_partitions") or dimensions not in (None, 1):
        raise DisflError(
            f"Expected a Dask bag or one column of a Dask dataframe, not a {type(texts).__name__}. "
            'Pass a column such as frame["text"], or use nlp.pipe for texts in memory.'
        )
    collection: Any = texts
    if dimensions is None:
        return collection.map_partitions(partial(_clean, loader))
    return collection.map_partitions(
        partial(_clean_column, loader), meta=(collection.name, "string")
    )


def _clean_column(loader: Loader, column: pandas.Series) -> pandas.Series:
    values = column.astype(object).where(column.notna(), None)
    return type(column)(_clean(loader, values), column.index, dtype="string", name=column.name)


def _clean(loader: Loader, values: Iterable[Any]) -> list[str | None]:
    values = list(values)
    texts = [value for value in values if value is not None]
    for text in texts:
        if not isinstance(text, str):
            raise DisflError(f"Expected strings, not {type(text).__name__}. Select the text first.")
    fluent: list[str] = []
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        with loader.use() as nlp:
            nlp.max_length = max(nlp.max_length, *map(len, batch))
            fluent += (doc._.fluent_text for doc in nlp.pipe(batch))
    results = iter(fluent)
    return [None if value is None else next(results) for value in values]
