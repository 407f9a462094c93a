"""Each of our parsers gives a value or its own clear error, and reads what was written for it.

Dates, amounts and tables have theirs in tests/intake.
"""

import json
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace
from typing import get_args

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import ValidationError

from casewright_approval.rules.model import Rule, Rules, length
from casewright_contracts import contract_changes as changes
from casewright_contracts.errors import BadInput
from casewright_contracts.models import ModelAnswer
from casewright_contracts.schedules import Period, Schedule, Unit
from casewright_gateway.records import case_list
from casewright_gateway.records.contract_file import contract_record
from casewright_intake.desk_settings.schedules import parse_schedule
from casewright_intake.yaml_files import load_yaml
from casewright_orchestrator.runs import kafka_requests
from casewright_runtime import upload_links
from casewright_runtime.bus import Packet
from casewright_runtime.delegated_tokens import DelegatedToken
from casewright_runtime.failures import Unhandleable
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.signing import KeyRing
from casewright_worker.models.replies import ModelReply, answer_from

KEY, OTHER_KEY = KeyRing.parse("k:" + "a" * 32), KeyRing.parse("k:" + "b" * 32)
ODD = ["\0", "\ud800", "", " ", "NaN", "-1", "0", "1", "1e999", "9" * 5000, "\u00b2", "$", "4h"]

any_text = st.sampled_from(ODD) | st.text(st.characters(codec=None), max_size=12)
scalars = any_text | st.none() | st.booleans() | st.integers() | st.floats()
any_json = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=5,
)
ids = st.text("aZ09-_.:/#'\"\\\u00e9\u4e2d\U0001f600", min_size=1, max_size=20)


def some_of(keys, values=any_json):
    """Real keys, so that the values are looked at."""
    return st.dictionaries(st.sampled_from(list(keys)), values, max_size=3)


def as_yaml(value):
    return yaml.safe_dump(value).encode()


def storable(text):
    return "\0" not in text and text.encode(errors="replace").decode() == text


def damaged(text, at, character):
    at %= len(text)
    return text[:at] + character + text[at + 1 :]


PIECES = ["a", ": ", "- ", "\n", "  ", "[", "]", "{", "}", ",", "&x ", "*x", "<<", "? ", "|", "'"]
PIECES += ['"', "\\U", "ffffffff", "\\ud800", "\\0", "!!int ", "---", "%YAML", "\t", "\x85", "#"]


@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode))
def test_any_yaml_is_storable_text_or_bad_input(content):
    try:
        loaded = load_yaml("desk.yaml", content)
    except BadInput as bad:
        assert "desk.yaml" in str(bad)
    else:
        text = json.dumps(loaded, ensure_ascii=False)
        assert storable(text)


@given(
    st.recursive(
        ids | st.sampled_from(["no", "2026.10", "007", "null", "1:30"]),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ids, inner, max_size=3),
        max_leaves=6,
    )
)
def test_yaml_comes_back_as_it_was_written(value):
    assert load_yaml("desk.yaml", as_yaml(value)) == value


periods = st.builds(Period, count=st.integers(1, 500), unit=st.sampled_from(get_args(Unit)))


@given(st.lists(periods, min_size=1, max_size=10), periods, st.sets(st.dates(), max_size=3))
def test_a_schedule_comes_back_as_it_was_written(reminders, deadline, holidays):
    written = {
        "remind_after": [f"{each.count} {each.unit}" for each in reminders],
        "deadline": f"{deadline.count} {deadline.unit.upper()}",
        "holidays": [day.isoformat() for day in holidays],
    }
    read = parse_schedule("desk.yaml", load_yaml("desk.yaml", as_yaml({"follow_up": written})))
    assert read == Schedule(remind_after=reminders, deadline=deadline, holidays=sorted(holidays))


spans = st.builds("{} {}".format, st.integers(-1, 10**10), st.sampled_from(get_args(Unit)))


@given(some_of(Schedule.model_fields, spans | any_json) | any_json)
def test_any_schedule_points_to_the_future_or_is_bad_input(written):
    start = datetime.combine(date(2030, 1, 1), datetime.min.time(), UTC)
    with suppress(BadInput):
        read = parse_schedule("desk.yaml", load_yaml("desk.yaml", as_yaml({"follow_up": written})))
        for period in (*read.remind_after, read.upload_link) if read else ():
            assert start < read.until(start, period) < start + timedelta(days=4000)


durations = st.from_regex(r"[0-9]{1,6}[smhdw]", fullmatch=True)


@given(
    st.lists(some_of(Rule.model_fields, durations | st.integers(0, 6) | any_json), max_size=2),
    st.just({"currency": "usd"}) | some_of(Rules.model_fields),
)
def test_any_approval_rules_survive_storing_or_are_refused(rules, more):
    with suppress(ValidationError):
        read = Rules.model_validate({"rules": [{"name": "r", **each} for each in rules], **more})
        stored = read.model_dump_json()
        assert "\\u0000" not in stored
        assert all(length(rule.expire_after or "1s") > timedelta() for rule in read.rules)
        try:
            assert Rules.model_validate_json(stored) == read
        except ValidationError:
            pytest.fail(f"Stored, but cannot be read again: {stored}")


SECTIONS = {
    "goal": changes.GoalChanges,
    "authority": changes.AuthorityChanges,
    "budgets": changes.BudgetChanges,
    "termination": changes.TerminationChanges,
    "team": changes.TeamChanges,
}
contracts = st.one_of(
    *(
        st.fixed_dictionaries({name: some_of([*model.model_fields, "typo"])})
        for name, model in SECTIONS.items()
    ),
    some_of(changes.DeskContract.model_fields),
    any_json,
)


@given(contracts)
def test_any_contract_file_gives_a_record_that_can_be_read_again_or_bad_input(written):
    try:
        record = contract_record({"contract.yaml": as_yaml(written)}, "acme", "toy", ["look"])
    except BadInput as bad:
        assert "contract.yaml" in str(bad)
    else:
        for stored in record.body["contracts"]:
            read = changes.DeskContract.model_validate(stored)
            assert read.model_dump(mode="json", exclude_unset=True) == stored


key_ids = st.from_regex(r"[A-Za-z0-9_-]{1,32}", fullmatch=True)
secrets = st.text("abc:=/+\u00e9", min_size=32, max_size=40)


@given(st.dictionaries(key_ids, secrets, min_size=1, max_size=3), st.binary(), any_text)
def test_a_key_ring_verifies_what_any_of_its_keys_signed_and_nothing_else(keys, content, forged):
    ring = KeyRing.parse(", ".join(f"{key_id}:{secret}" for key_id, secret in keys.items()))
    for key_id, secret in keys.items():
        signature = KeyRing.parse(f"{key_id}:{secret}").sign(content)
        assert ring.verifies(content, signature)
        assert not ring.verifies(content + b"x", signature)
        assert not ring.verifies(content, f"{key_id}:{forged}")


@given(st.lists(st.tuples(st.sampled_from(["a", "b"]) | any_text, secrets | any_text), max_size=3))
@example([("a", "x" * 32), ("a", "y" * 32)])
@example([("a", "x" * 32 + "\udcff")])
def test_any_key_ring_keeps_every_key_or_says_how_to_write_it(entries):
    text = ",".join(f"{key_id}:{secret}" for key_id, secret in entries)
    try:
        ring = KeyRing.parse(text)
    except ValueError as error:
        assert "ID:SECRET" in str(error)
    else:
        for entry in text.split(","):
            assert ring.verifies(b"", KeyRing.parse(entry).sign(b""))


@given(st.from_regex(r"run_[0-9a-f]{25}", fullmatch=True), st.integers(0), any_text)
def test_an_upload_token_names_its_run_and_a_damaged_one_none(run_id, at, damage):
    token = upload_links.link_for(run_id, "http://127.0.0.1", KEY).rpartition("/")[2]
    assert upload_links.run_of(token, KEY) == run_id
    assert upload_links.run_of(token, OTHER_KEY) is None
    assert upload_links.run_of(damage, KEY) is None
    other = damaged(token, at, damage)
    assert upload_links.run_of(other, KEY) is None or other.replace(":", ".") == token


@given(ids, st.none() | st.lists(ids, max_size=2), st.integers(0), any_text)
def test_a_delegated_token_opens_only_whole_in_time_and_with_its_key(name, clearance, at, damage):
    later, earlier = (datetime.now(UTC) + timedelta(days=days) for days in (1, -1))
    delegated = DelegatedToken(
        tenant_id=name, key_id=name, name=name, roles=["read"], clearance=clearance, until=later
    )
    text = delegated.signed(KEY)
    assert DelegatedToken.opened(text, KEY) == delegated
    assert DelegatedToken.opened(text, OTHER_KEY) is None
    assert (
        DelegatedToken.opened(delegated.model_copy(update={"until": earlier}).signed(KEY), KEY)
        is None
    )
    other = damaged(text, at, damage)
    assert DelegatedToken.opened(other, KEY) is None or other == text


@given(ids, any_text | st.from_regex(r"[\w-]{1,12}", fullmatch=True))
def test_a_cursor_names_its_case_and_any_other_is_harmless(case_id, made_up):
    assert case_list._case_id(case_list._cursor(SimpleNamespace(case_id=case_id))) == case_id
    try:
        assert storable(case_list._case_id(made_up))
    except HttpProblem as problem:
        assert str(problem).startswith("422: cursor")


def request_of(body, **headers):
    value = body if isinstance(body, bytes) else json.dumps(body).encode()
    return kafka_requests.decode(Packet("requests", None, value, headers)).message.request


@given(ids, ids, st.binary(max_size=8))
def test_a_kafka_request_is_the_same_in_every_form(request_id, case_id, traceparent):
    plain = {"request_id": request_id, "tenant_id": "acme", "case_id": case_id}
    text = json.dumps(plain)
    request = request_of(plain, traceparent=traceparent)
    assert (request.request_id, request.case_id) == (request_id, case_id)
    for data in (
        {"data": plain},
        {"data": text},
        {"data_base64": b64encode(text.encode()).decode()},
    ):
        assert request_of({"specversion": "1.0", **data}) == request


GOOD = {"request_id": "r", "tenant_id": "acme", "case_id": "C-1"}
FIELDS = [*GOOD, "mode", "model", "contract", "notification_action"]


@given(
    st.binary(max_size=20)
    | any_json
    | some_of(FIELDS).map(GOOD.__or__)
    | contracts.map(lambda contract: GOOD | {"contract": contract})
    | some_of(["data", "data_base64", "traceparent"]).map({"specversion": "1.0"}.__or__)
)
def test_any_kafka_request_can_be_stored_or_is_parked_with_a_reason(body):
    try:
        request = request_of(body)
    except Unhandleable as refusal:
        assert refusal.code in ("invalid_json", "invalid_request")
    else:
        stored = request.model_dump_json()
        assert "\\u0000" not in stored
        assert type(request).model_validate_json(stored) == request


QUESTION = SimpleNamespace(output_tokens=100, reply_schema={"type": "object"}, conversation=None)
raw_calls = st.lists(
    st.tuples(st.just("look") | scalars, any_json | any_json.map(json.dumps)), max_size=2
)


@given(raw_calls, any_text | any_json.map(json.dumps), st.booleans())
@example([("look", {"n": 10**400})], "", False)
@example([("look", '{"n": ' + "9" * 5000 + "}")], "", False)
def test_any_model_reply_gives_storable_calls_or_a_flaw(calls, text, as_text):
    if as_text:
        calls, text = [], json.dumps({"calls": [{"name": n, "arguments": a} for n, a in calls]})
    answer = answer_from("openai:any", ModelReply(calls, text), QUESTION)
    assert bool(answer.flaw) != bool(answer.calls)
    stored = answer.model_dump_json()
    assert "\\u0000" not in stored
    assert ModelAnswer.model_validate_json(stored) == answer
