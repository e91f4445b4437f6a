"""What a column's name says: the field that it holds, and in which unit."""

import math
import re
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

LONGEST_NAME = 64

# Each field's spellings. The first is the one that messages use.
SPELLINGS = {
    "id": "id node nodeid name nodename",
    "x_m": "x east easting",
    "y_m": "y north northing",
    "z_m": "z up",
    "lat_deg": "lat latitude",
    "lon_deg": "lon lng long longitude",
    "alt_m": "alt altitude height elevation",
    "heading_deg": "heading hdg",
    "pitch_deg": "pitch",
    "roll_deg": "roll",
    "accuracy_m": "accuracy",
    "heading_accuracy_deg": "heading_accuracy",
    "time_s": "time t ts timestamp datetime timeutc",
    "date": "date",
}
# By the ending of a field's name: the units that it may come in, and how many of its own each makes.
UNITS: dict[str, dict[str, float]] = {
    "m": dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1)
    | {"km": 1000, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "feet": 0.3048},
    "deg": dict.fromkeys(("deg", "degree", "degrees"), 1) | dict.fromkeys(("rad", "radians"), 180 / math.pi),
    "s": dict.fromkeys(("s", "sec", "seconds"), 1) | {"ms": 0.001},
}
_CARRIERS = "device|vehicle|tracker|asset|drone|ship|vessel|aircraft"
_DEVICE_ID = rf"mmsi|imei|icao|call ?sign|({_CARRIERS}) ?(id|name)"
# Names that are not read, but may hold a field: under another word, or in a unit or a sense of their own.
_RESEMBLANCES = {
    "id": rf"{_DEVICE_ID}|\b(id|{_CARRIERS})$",
    "x_m": r"\b(x|east|easting)\b",
    "y_m": r"\b(y|north|northing)\b",
    "lat_deg": r"latitude|\blat\b",
    "lon_deg": r"longitude|\b(lon|long|lng)\b",
    "alt_m": r"altitude|height|elevation|^up\b|flight ?level|\b(z|alt|elev?|hgt|(alt)?(hae|a?msl|asl|agl))\b",
    "heading_deg": r"heading|\b(hdg|hdt|yaw|course|cog|bearing|azimuth|compass)\b|^(true )?(track|direction)( deg|$)",
    "pitch_deg": r"\bpitch\b",
    "roll_deg": r"\broll\b",
    "time_s": r"time|stamp|epoch|\b(t|date|utc)\b",
}
_OTHER_QUANTITY = re.compile(r"\b(id|name|acc|accuracy|err|error|std|sigma|rate|speed|vel|velocity|wind|wave)\b")
_OFTEN_MISSPELT = ("altitude", "elevation", "height", "heading")


class Meaning(NamedTuple):
    field: str
    unit: str
    """Empty if the name states none."""

    @property
    def scale(self) -> float:
        return units_of(self.field).get(self.unit, 1)


def units_of(field: str) -> dict[str, float]:
    return UNITS.get(field.rpartition("_")[2], {})


def short_name(field: str) -> str:
    return SPELLINGS[field].split()[0]


_MEANINGS = {
    spelling.replace("_", "") + unit: Meaning(field, unit)
    for field, spellings in SPELLINGS.items()
    for spelling in spellings.split()
    for unit in ("", *units_of(field))
}


def words(name: str) -> list[str]:
    """In lower case, split at punctuation and at capitals. Signs of units are kept, the commonest as words."""
    spelt = re.sub(r"[(\[]['\u2032][)\]]", " ft", re.sub("(?<=[a-z])(?=[A-Z])", " ", name)).replace("°", " deg ")
    return re.findall(r"[^\W_]+|%", spelt.casefold())


def meaning(name: str) -> Meaning | None:
    return _MEANINGS.get("".join(words(name)))


def unit_in(name: str, field: str) -> str:
    return next((word for word in reversed(words(name)) if word in units_of(field)), "")


def resembles(name: str, field: str) -> bool:
    text = " ".join(map(_corrected, words(name[:LONGEST_NAME])))
    return bool(re.search(_RESEMBLANCES[field], text)) and (field == "id" or not _OTHER_QUANTITY.search(text))


def names_a_device(name: str) -> bool:
    return bool(re.search(_DEVICE_ID, " ".join(words(name))))


@lru_cache(1024)
def _corrected(word: str) -> str:
    # With the same initial, or a weight would be a height.
    return next((near for near in get_close_matches(word, _OFTEN_MISSPELT, cutoff=0.8) if near[0] == word[0]), word)
