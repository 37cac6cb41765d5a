"""The dates and times of SPSS, Stata and SAS, which are numbers with a display format.

pyreadstat can convert some, but it makes an object of each and wraps a duration round at 24 hours.
"""

import re

import numpy as np

from learners.data.schema import DAY, Storage
from learners.support.arrays import Floats

_SPSS_EPOCH = -141_428 * DAY  # 14 October 1582, in seconds since 1970
_EPOCH_1960 = -3653 * DAY
_YEAR_1, _YEAR_10000 = -62_135_596_800, 253_402_300_800
_WIDTH = r"\d*(?:\.\d*)?"
# By package: a pattern of formats, the seconds in one unit, and the epoch, which a time does not have.
_FORMATS: dict[str, list[tuple[str, float, int | None]]] = {
    "SPSS": [
        (rf"(?:[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR){_WIDTH}", 1, _SPSS_EPOCH),
        (rf"[DM]?TIME{_WIDTH}", 1, None),
    ],
    "SAS": [
        (rf"(?:DATETIME|DATEAMPM|MDYAMPM|NLDATM|DTDATE|(?:[EB]|IS)8601D[TNZX]){_WIDTH}", 1, _EPOCH_1960),
        (rf"(?:TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|NLTIME|(?:[EB]|IS)8601T[MZ]){_WIDTH}", 1, None),
        (
            r"(?:DATE|(?:DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQ)[BCDNPS]?|MONYY|YYMON|(?:WEEK|WORD)DAT[EX]|JULIAN"
            rf"|YEAR|MONTH|MONNAME|QTR|DAY|WEEKDAY|DOWNAME|NLDATE|EURDFD[DE]|(?:[EB]|IS)8601DA){_WIDTH}",
            DAY,
            _EPOCH_1960,
        ),
    ],
    "Stata": [
        (r"%-?t[cC][Hh][HhMSsAaPpm:._]*", 0.001, None),
        (r"%-?t[cC].*", 0.001, _EPOCH_1960),
        (r"%-?t?d.*", DAY, _EPOCH_1960),
    ],
}
_STATA_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}  # in a year


def as_seconds(values: Floats, package: str, shown: str) -> tuple[Floats, Storage | None] | None:
    """Seconds with a time's storage, or with None since 1970. None if the format is not of either."""
    if period := re.match("%-?t([wmqh])", shown):
        return _within_calendar(_period_starts(values, _STATA_PERIODS[period[1]])), None
    for pattern, unit, epoch in _FORMATS[package]:
        if re.fullmatch(pattern, shown if package == "Stata" else shown.upper()):
            seconds = values * unit if unit >= 1 else values / round(1 / unit)
            if epoch is not None:
                return _within_calendar(seconds + epoch), None
            if package == "Stata" or shown.upper().startswith("TOD"):  # the time of a moment on any day
                seconds = seconds % DAY
            is_duration = shown.startswith(("D", "M")) or ((seconds < 0) | (seconds > DAY)).any()
            return seconds, Storage.DURATION if is_duration else Storage.TIME
    return None


def _period_starts(periods: Floats, in_year: int) -> Floats:
    known = np.abs(periods) < 1e6
    years, within = np.divmod(np.where(known, periods, 0).astype(np.int64), in_year)
    months = (years - 10) * 12 + (0 if in_year == 52 else within * (12 // in_year))
    starts = months.astype("datetime64[M]").astype("datetime64[s]").view(np.int64)
    return np.where(known, starts + (within * 7 * DAY if in_year == 52 else 0), np.nan)


def _within_calendar(seconds: Floats) -> Floats:
    return np.where((seconds >= _YEAR_1) & (seconds < _YEAR_10000), seconds, np.nan)
