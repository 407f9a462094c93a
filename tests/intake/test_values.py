from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casewright_intake.dates import parse_date, timestamp_readings
from casewright_intake.numbers import parse_decimal
from casewright_intake.words import parse_boolean, snake_case

pytestmark = pytest.mark.quick

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1234.50", "1234.50"),
        ("1.234,50 €", "1234.50"),
        ("$1,234.50", "1234.50"),
        ("CHF 1'234.50", "1234.50"),
        ("1\u202f234,5", "1234.5"),
        ("1,234,567", "1234567"),
        ("12,34,567", "1234567"),
        ("0,125", "0.125"),
        ("1234.567", "1234.567"),
        ("($12.00)", "-12.00"),
        ("12.5-", "-12.5"),
        ("−€3", "-3"),
        ("80,- EUR", "80"),
        ("598.8099999999999", "598.81"),
        ("1234567890123456.7", "1234567890123456.7"),
        ("1.234e3", "1234"),
        ("１２元", "12"),
    ],
)
def test_numbers(text, expected):
    assert str(parse_decimal(text)) == expected


@pytest.mark.parametrize(
    "text", ["", "1,2,3", "12%", "max 500", "5k", "(5", "--5", "inf", "NaN", "1e9999", "1.234"]
)
def test_what_is_not_surely_one_number_is_refused(text):
    with pytest.raises(ValueError, match=r"not a number|could be"):
        parse_decimal(text)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-24", "2026/3/24", "20260324", "24.03.2026", "3/24/26", "24-Mar-26", "46105"),
        *("March 24th, 2026", "Tue, 24 Mar 2026", "24. März 2026", "24 de marzo de 2026"),
        *("2026年3月24日", "2026. 3. 24.", "3/24/2026 11:30 PM", "2026-03-24T23:30:00-08:00"),
    ],
)
def test_dates(text):
    assert parse_date(text) == date(2026, 3, 24)


@pytest.mark.parametrize(
    "text",
    ["2026", "March 2026", "24 March", "31/02/2026", "2026-24-03", "12:30", "soon", "3/4/2026"],
)
def test_what_is_not_surely_one_date_is_refused(text):
    with pytest.raises(ValueError, match=r"not a date|could be"):
        parse_date(text)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-24T12:00:00Z", "2026-03-24 12:00", "2026-03-24 14:00 GMT+2", "46105.5"),
        *("24.03.2026 13:00 CET", "3/24/2026 12:00 PM", "2026年3月24日 20:00+08:00"),
        *("Tue, 24 Mar 2026 07:00:00 -0500", "24 Mar 2026 12:00", "1774353600"),
    ],
)
def test_timestamps(text):
    assert set(timestamp_readings(text).values()) == {datetime(2026, 3, 24, 12, tzinfo=UTC)}


def test_a_zone_with_several_meanings_is_refused():
    with pytest.raises(ValueError, match="not a date"):
        timestamp_readings("2026-03-24 12:00 CST")


def test_booleans():
    assert all(map(parse_boolean, ["TRUE", "Yes.", "x", "1", "Oui", "是"]))
    assert not any(map(parse_boolean, ["False", "n", "0", "NEIN", "否"]))
    with pytest.raises(ValueError, match="neither"):
        parse_boolean("maybe")


@pytest.mark.parametrize("name", ["Item ID", "itemId", "ItemID", " item-id ", "ITEM\xa0ID"])
def test_names(name):
    assert snake_case(name) == "item_id"


@seeded
@given(st.decimals(-(10**9), 10**9, places=2))
def test_amounts_survive_either_convention(amount):
    english = f"{amount:,.2f}"
    assert parse_decimal(english) == amount
    assert parse_decimal(english.translate(str.maketrans(",.", ".,"))) == amount


@seeded
@given(st.dates(date(1970, 1, 1), date(2068, 1, 1)))
def test_dates_survive_any_stated_order(day):
    assert parse_date(f"{day:%d/%m/%y}", "dmy") == day
    assert parse_date(f"{day:%m-%d-%Y}", "mdy") == day
    assert parse_date(f"{day:%d %b %Y}", "mdy") == day
    assert parse_date(f"{day:%b %d, %y}", "dmy") == day


@seeded
@given(st.lists(st.sampled_from([*"019-/.,:+ (e)T", "Mar", "2026", "pm", "9999", "UTC"])))
def test_parsers_fail_only_with_value_error(pieces):
    for parse in (parse_decimal, parse_date, timestamp_readings):
        with suppress(ValueError):
            parse("".join(pieces))


def test_a_stated_mark_settles_a_number():
    assert parse_decimal("1.234", "comma") == 1234
    assert parse_decimal("1.234", "point") == Decimal("1.234")
