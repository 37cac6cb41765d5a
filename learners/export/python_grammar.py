"""The reader's own patterns for numbers and dates, as plain data for the Python export to carry.

The export has no patterns of its own, so it knows every spelling that the reader does.
"""

import re
from typing import Any

from learners.data import cells
from learners.data.columns import dates, numbers, shapes


def _source(pattern: re.Pattern[str]) -> str:
    return ("(?i)" if pattern.flags & re.IGNORECASE else "") + pattern.pattern


def grammar() -> dict[str, Any]:
    return {
        "plain letters": cells._PLAIN,
        "plain marks": shapes._PLAIN_MARKS,
        "infinity": _source(numbers._INFINITY),
        "number": _source(numbers._NUMBER),
        "digits": {decimal: _source(body) for decimal, body in numbers._BODIES.items()},
        "negative": numbers._SIGNS,
        "dates": [_source(spelling) for spelling in dates._SPELLINGS],
        "compact date": _source(dates._COMPACT),
        "serial date": _source(dates._SERIAL),
        "months": dates._MONTHS,
    }
