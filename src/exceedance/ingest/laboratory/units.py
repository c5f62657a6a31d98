"""Units of measure. Two convert into each other when they share a quantity, such as "mass per volume as N"."""

import re
from functools import lru_cache

from exceedance.core.text import fold

#: For each quantity, its units' spellings and their sizes. In groundwater, ppt is parts per trillion.
UNITS = {
    "mass per volume": {
        "g/l": 1e9,
        "mg/l|ppm|g/m3|milligrams?perlit(?:er|re)": 1e6,
        "ug/l|mcg/l|ppb|ng/ml|mg/m3|micrograms?perlit(?:er|re)": 1e3,
        "ng/l|ppt|nanograms?perlit(?:er|re)": 1.0,
        "pg/l": 1e-3,
    },
    "moles per volume": {"mmol/l": 1e3, "umol/l": 1.0},
    "conductance": {"(?:us|umhos?|micromhos?|microsiemens)/cm": 1.0, "(?:ms|mmhos?)/cm|ds/m": 1e3, "ms/m": 10.0},
    "activity": {"pci/l": 37.0, "bq/l": 1e3, "mbq/l": 1.0},
    "length": {"ft|feet": 304.8, "m|met(?:er|re)s": 1e3, "cm": 10.0},
    "acidity": {"su|std|stdunits?|standardunits?|ph(?:units?)?": 1.0},
    "temperature": {"(?:deg|degrees|°)c|celsius": 1.0},
    "potential": {"mv": 1.0, "v": 1e3},
    "turbidity": {"ntu": 1.0},
}


@lru_cache(maxsize=4096)
def measure(unit: str) -> tuple[str, float]:
    """A unit's quantity and size. An unknown unit is a quantity of its own."""
    text = re.sub(r"[ .()]|@ ?25.*", "", fold(unit).replace("μ", "u"))
    for quantity, sizes in UNITS.items():
        for spellings, size in sizes.items():
            species = r"(?:-|as)?(.*)" if quantity == "mass per volume" else "()"
            if spelt := re.fullmatch(f"(?:{spellings}){species}", text):
                return f"{quantity} {spelt[1]}".strip(), size
    return text, 1.0


def is_known(unit: str) -> bool:
    return measure(unit)[0].startswith(tuple(UNITS))


def factor(unit: str, wanted: str) -> float | None:
    """What to multiply by to go from one unit to the other, or None where that cannot be done."""
    (quantity, size) = measure(unit)
    (other, other_size) = measure(wanted)
    return size / other_size if quantity == other else None
