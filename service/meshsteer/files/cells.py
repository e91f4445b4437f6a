"""Numbers as people write them. Where one could mean two things, the user must say which."""

import re
from collections.abc import Iterable

from meshsteer.files.hints import DecimalMark

UNKNOWN = {"na", "n/a", "nan", "null", "none", "-", "#n/a", "\\n"}

_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = {
    mark: re.compile(rf"[+-]?(\d{{1,3}}([{group} '\u2019\u00a0\u202f]\d{{3}})+|\d*)(\{char}\d*)?([eE][+-]?\d+)?")
    for mark, char, group in (("point", ".", ","), ("comma", ",", "."))
}


def find_decimal_mark(cells: Iterable[tuple[str, str]], separator: str) -> DecimalMark | None:
    """From (field, text) pairs: the mark of the first number that only one mark explains."""
    undecided = set()
    for field, text in cells:
        if marks := re.findall("[.,]", text):
            if len(marks) > 1 and len(set(marks)) == 1:
                return "point" if marks[0] == "," else "comma"
            if field.endswith("_deg") or not _COULD_BE_THOUSANDS.fullmatch(text):
                return "comma" if marks[-1] == "," else "point"
            undecided.add(marks[0])
    # Those who group thousands with a point separate cells with a semicolon.
    return "point" if "," not in undecided and not (undecided and separator == ";") else None


def parse_number(text: str, mark: DecimalMark | None) -> float:
    plain = text.replace("\u2212", "-").removesuffix("°").strip()
    if mark is None and _COULD_BE_THOUSANDS.fullmatch(plain):
        raise ValueError(f"{text!r} could have decimals or thousands; pass --decimal point or --decimal comma")
    if not (_NUMBER[mark or "point"].fullmatch(plain) and re.match(r"[+-]?[.,]?\d", plain)):
        raise ValueError(f"{text!r} is not a number with a decimal {mark or 'point'}")
    if mark == "comma":
        plain = plain.replace(".", "").replace(",", ".")
    return float(re.sub(r"[^\d.eE+-]", "", plain))


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())
