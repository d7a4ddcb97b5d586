"""Calendar arithmetic: rule 10."""

from calendar import monthrange
from datetime import date, datetime

from longarc import CalendarUnit


def add_months(start: date, months: int) -> date:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))


def elapsed(start: date, today: date, unit: CalendarUnit) -> int | None:
    if start > today:
        return None
    if unit is CalendarUnit.DAYS:
        return (today - start).days
    months = (today.year - start.year) * 12 + today.month - start.month
    if add_months(start, months) > today:
        months -= 1
    return months if unit is CalendarUnit.MONTHS else months // 12


def next_anniversary(start: date, today: date) -> date:
    years = max(today.year - start.year, 0)
    this_year = add_months(start, 12 * years)
    return this_year if this_year >= today else add_months(start, 12 * (years + 1))


def local_time(moment: datetime, offset: str) -> str:
    zone = datetime.fromisoformat(f"2000-01-01T00:00{offset}").tzinfo
    return f"{moment.astimezone(zone):%Y-%m-%dT%H:%M}"
