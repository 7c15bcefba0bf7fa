"""The lines of papers that come once a month."""

from datetime import UTC, date, datetime, timedelta

import papers


def last_days_of_three_months() -> list[date]:
    days = [datetime.now(UTC).date()]
    for _ in range(3):
        days.insert(0, days[0].replace(day=1) - timedelta(days=1))
    return days[:3]


def span(last: date) -> str:
    return f"1 {last:%B %Y} to {last.day} {last:%B %Y}"


def payslip(name: str, last: date) -> list[str]:
    return [*papers.PAYSLIP[:2], f"Employee: {name}", f"Pay period {span(last)}", *papers.PAYSLIP[2:]]


def statement(ending: str, last: date, holder: str = "Mrs A Example") -> list[str]:
    head = ["Example Bank plc", "Bank statement", holder, "1 Example Street"]
    entries = [f"{day} {last:%b}    Card payment    {day * last.month}.20" for day in range(10, 20)]
    about = [f"Account number 5510{ending}", f"Statement period {span(last)}", "Opening balance 1,204.50"]
    return [*head, *about, *entries, "Closing balance 1,020.30"]
