"""What a customer is told of their files."""

import asyncio

import pytest

from casewright_claims.tools.feedback import feedback
from casewright_contracts.values import sha256
from tests.claims.memory_desk import DAMAGED, _Scope
from tests.claims.test_checks import (
    BLANK_FORM,
    ESTIMATE,
    ID,
    OTHER_PLATE,
    REPORT,
    SLIPS,
    STRANGER,
    desk,
    passport,
    report,
    slip,
)

FORM = "{code: CLAIM_FORM, name: Claim form}"


def told(required, text, **changes):
    """What is said of the one file, and what is still needed."""
    said = asyncio.run(feedback(_Scope(desk(required, text, **changes), "K-7001")))
    return said.files[sha256(text)], said.needed


@pytest.mark.parametrize(
    ("required", "text", "outcome", "words", "needed"),
    [
        (ID, passport(), "accepted", "Accepted as: Photo ID.", []),
        (ID, passport(expires="2 May 2030"), "not_accepted", "expired on 2 May 2030", ["Photo ID"]),
        (ID, passport(STRANGER), "not_accepted", "Please send your own.", ["Photo ID"]),
        (ID, report(), "not_accepted", "does not seem to be one", ["Photo ID"]),
        (ID, DAMAGED, "not_accepted", "could not read it", ["Photo ID"]),
        (FORM, BLANK_FORM, "not_accepted", "not filled in", ["Claim form"]),
        (REPORT, report(day="2 March 2031"), "not_accepted", "2 March 2031", ["Police report"]),
        (SLIPS, slip(10), "accepted", "Accepted as: Pay slips.", ["Pay slips"]),
        (
            f"{ID}, {REPORT}, {ESTIMATE}",
            f"{passport()}\f{report(STRANGER, OTHER_PLATE)}",
            "partly_accepted",
            "Accepted as: Photo ID. Police report: It is about",
            ["Police report", "Estimate"],
        ),
    ],
)
def test_a_file_is_told_apart_and_no_stranger_is_named(required, text, outcome, words, needed):
    file, left = told(required, text)

    assert (file.outcome, [each.name for each in left]) == (outcome, needed)
    assert words in " ".join(file.notes)
    for secret in (*STRANGER.casefold().split(), OTHER_PLATE.casefold()):
        assert secret not in str((file, left)).casefold()


def test_what_is_left_of_several_is_spelled_out():
    _, (left,) = told(SLIPS, slip(10))

    assert "We need 2 different ones" in left.request


def test_no_value_of_a_restricted_file_is_repeated():
    text = report(day="2 March 2031").replace("No injuries.", "The driver has a fractured wrist.")
    file, left = told(REPORT, text)

    assert (file.private, file.outcome) == (True, "not_accepted")
    assert "March" not in str((file, left))


def test_without_a_policy_nothing_is_called_accepted_or_refused():
    file, left = told(ID, passport(), incident_date="")

    assert (file.outcome, left) == ("received", None)
