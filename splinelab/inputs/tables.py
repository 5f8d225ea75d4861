"""What a table has and an array has not: names for its columns, and an index for its rows.

pandas is slow to import, so it is imported only once a caller has brought something that needs it.
"""

import sys
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

NAMES_QUOTED = 8  # in an error: enough to recognise a table by


def is_pandas(value: object, *classes: str) -> bool:
    """Whether `value` is of one of these pandas classes. If nobody has imported pandas, it cannot be."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, each) for each in classes))


def as_table(value: Any) -> "pd.DataFrame | None":
    """A DataFrame, from one, from another library's, or from a dict of columns. None for anything else."""
    if is_pandas(value, "DataFrame"):
        return value
    if not (isinstance(value, Mapping) or hasattr(value, "columns")):
        return None
    import pandas as pd

    if isinstance(value, Mapping):
        return pd.DataFrame(value if any(map(np.ndim, value.values())) else [value])
    return pd.DataFrame({column: np.asarray(value[column]) for column in value.columns})


def titled_columns(name: str, table: "pd.DataFrame") -> Iterator[tuple[str, "pd.Series"]]:
    """Each column, after what an error should call it."""
    return ((column_title(name, label), column) for label, column in table.items())


def column_title(name: str, label: Hashable) -> str:
    return f"{name} column {label!r}"


def check_indexes(**arguments: Any) -> None:
    """Samples are paired by position, and pandas pairs them by index. Where the two differ, neither is safe."""
    indexes = [(name, value.index) for name, value in arguments.items() if is_pandas(value, "Series", "DataFrame")]
    for (first, index), (second, other) in zip(indexes, indexes[1:]):
        if len(index) == len(other) and not index.equals(other):  # unequal lengths have an error of their own
            raise ValueError(
                f"{first} and {second} have different indexes, so their rows may not belong together. Pass "
                f"{second}.loc[{first}.index] to pair them by index, or {second}.to_numpy() to pair them by position"
            )


@dataclass(frozen=True, kw_only=True)
class Names:
    """What the caller's table calls the inputs and the output. Arrays leave them empty."""

    inputs: tuple[Hashable, ...] = ()
    output: Hashable = None

    @classmethod
    def of(cls, weights: object = None, **samples: object) -> Self:
        """From the inputs and then the output, as in Names.of(weights, x=x, y=y), whose indexes must agree."""
        check_indexes(**samples, weights=weights)
        inputs, *rest = map(_labels, samples.values())
        outputs = rest[0] if rest else ()
        return cls(inputs=inputs, output=outputs[0] if len(outputs) == 1 else None)

    @property
    def input_texts(self) -> list[str]:
        """The inputs' names, or none if pandas has only numbered the columns."""
        return [] if _only_numbered(self.inputs) else [str(label) for label in self.inputs]

    @property
    def output_text(self) -> str | None:
        return None if self.output in (None, 0) else str(self.output)

    def in_order(self, name: str, value: Any) -> Any:
        """A table, or one row of it, with the columns of training in their order. Arrays go by position."""
        if is_pandas(value, "Series") and (len(self.inputs) > 1 or self._is_row(value)):
            return value.iloc[self._places(name, tuple(value.index))]
        table = as_table(value)
        return value if table is None else table.iloc[:, self._places(name, tuple(table.columns))]

    def _is_row(self, series: "pd.Series") -> bool:
        """With one input, a Series is its column, unless the input's name is in the index."""
        return bool(self.input_texts) and series.index.dtype.kind == "O" and self.inputs[0] in series.index

    def _places(self, name: str, labels: tuple[Hashable, ...]) -> list[int] | slice:
        if labels == self.inputs or not self.inputs:
            return slice(None)
        places = {label: place for place, label in enumerate(labels)}
        missing = tuple(label for label in self.inputs if label not in places)
        if missing and (_only_numbered(labels) or _only_numbered(self.inputs)):
            return slice(None)
        if missing:
            raise ValueError(
                f"{name} lacks {_quoted(missing)}: the fit was made with the columns {_quoted(self.inputs)}, and got "
                f"{_quoted(labels)}. Rename them, or pass {name}.to_numpy() to match them by position"
            )
        chosen = [places[label] for label in self.inputs]
        if len(places) < len(labels) or len(set(chosen)) < len(chosen):
            raise ValueError(f"{name} cannot be matched by name, as two columns share one. Give each its own")
        return chosen

    def table(self, rows: Any) -> Any:
        """Rows of shape (M, D) under the inputs' names, if they have any."""
        if not self.inputs:
            return rows
        import pandas as pd

        return pd.DataFrame(rows).set_axis(list(self.inputs), axis="columns")

    def series(self, values: Any) -> "pd.Series":
        """One value for each input, under its name."""
        import pandas as pd

        return pd.Series(values, index=list(self.inputs) or None, name=self.output)


def _labels(value: Any) -> tuple[Hashable, ...]:
    if is_pandas(value, "Series", "Index"):
        return () if value.name is None else (value.name,)
    table = as_table(value)
    return () if table is None else tuple(table.columns)


def _only_numbered(labels: tuple[Hashable, ...]) -> bool:
    return labels == tuple(range(len(labels)))


def _quoted(labels: tuple[Hashable, ...]) -> str:
    return ", ".join(map(repr, labels[:NAMES_QUOTED])) + (", …" if len(labels) > NAMES_QUOTED else "")
