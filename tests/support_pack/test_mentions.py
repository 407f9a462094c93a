"""Order ids as people type them, and requests to cancel."""

import pytest

from casewright_support.tools.mentions import find_mentions
from casewright_support.tools.order_ids import lookup_keys, shapes_of

pytestmark = pytest.mark.quick

SHOPS = {
    "KB-70011": [
        "kb70011",
        "KB 70011",
        "#kb–70011",
        "70011",
        "KB - 70011",
        "ＫＢ－７００１１",
        "kb #70011",
    ],
    "ORD-2027-00123": ["ord 2027 00123", "2027-00123", "00123", "order 123", "ord202700123"],
    "#1001": ["#1001", "order1001", "no. 1001", "1001"],
    "112-7654321-1234567": ["112-7654321-1234567", "112 7654321 1234567", "11276543211234567"],
    "7KQ2ZP": ["7kq2zp", "#7KQ2ZP"],
    "WEB/8841-A": ["web 8841 a", "WEB8841A", "8841"],
    "A10452": ["a10452", "A 10452", "a-10452", "a 10452", "10452"],
    "SO 445 120": ["so445120", "SO 445 120", "445120", "445 120"],
    "3f2b8c1e-9d4a-4e7b-a1c3-5d6e7f8a9b0c": ["3F2B8C1E-9D4A-4E7B-A1C3-5D6E7F8A9B0C"],
}


@pytest.mark.parametrize(("order_id", "typed"), [(k, each) for k in SHOPS for each in SHOPS[k]])
def test_an_id_is_found_however_it_is_typed(order_id, typed):
    found = find_mentions(f"Hello, where is {typed}? I ordered 2 books.", shapes_of([order_id]))
    assert [bool(set(each.keys) & set(lookup_keys(order_id))) for each in found] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "I paid $70011 and then 70011.50, or 70011 EUR.",
        "Ordered on 2027-03-01, 01/03/2027 or 1 March 2027.",
        "Call me on 70011 123456, +44 70011 123456 or (020) 70011.",
        "My phone number is 70011, and my zip code is 70011.",
        "See invoice #70011, INV-70011 and error 70011.",
        "I am customer70011@example.com, at 70011 Elm Street, Austin, TX 70011.",
        "The tracking says TRK700117.",
    ],
)
def test_other_numbers_are_no_ids(text):
    assert find_mentions(text, shapes_of(["KB-70011", "#1001"])) == []


@pytest.mark.parametrize("text", ["KB-99999", "kb 9999", "order no. 123456789", "order XY-123456"])
def test_what_looks_like_an_id_is_plainly_one(text):
    assert [each.plain for each in find_mentions(text, shapes_of(["KB-70011"]))] == [True]
