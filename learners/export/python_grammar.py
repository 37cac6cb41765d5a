"""The reader's own patterns for numbers and dates, as plain data for the Python export to carry.

The export has no patterns of its own, so it knows every spelling that the reader does.
"""

import re
from typing import Any

from learners.data import cells
from learners.data.columns import dates, detection_limits, numbers, shapes, times


def _source(pattern: re.Pattern[str]) -> str:
    return ("(?i)" if pattern.flags & re.IGNORECASE else "") + pattern.pattern


def grammar() -> dict[str, Any]:
    return {
        "plain letters": cells.PLAIN_LETTERS,
        "plain marks": shapes.PLAIN_MARKS,
        "infinity": _source(numbers.INFINITY),
        "number": _source(numbers.NUMBER),
        "digits": {decimal: _source(body) for decimal, body in numbers.BODIES.items()},
        "negative": numbers.SIGNS,
        "dates": [_source(spelling) for spelling in dates.SPELLINGS],
        "compact date": _source(dates.COMPACT),
        "serial date": _source(dates.SERIAL),
        "months": dates.MONTHS,
        "times": [_source(spelling) for spelling in (times.MINUTES_FIRST, *times.SPELLINGS)],
        "seconds in": times.SECONDS,
        "limit": _source(detection_limits.LIMIT),
        "sides": detection_limits.SIDES,
        "margin": detection_limits.MARGIN,
    }
