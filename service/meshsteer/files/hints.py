"""What the user says about a table, where the table leaves it in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class Hints:
    """Each is a flag of `plan` and `replay`."""

    columns: Sequence[str] = ()
    """As `id=deviceId`: read that column as if it had this name."""
    ignored: Sequence[str] = ()
    unknown: Sequence[str] = ()
    """As `heading=511`: a number that stands for no value."""
    mark: DecimalMark | None = None
    order: DateOrder | None = None


NO_HINTS = Hints()
