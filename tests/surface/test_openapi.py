"""Every route that the running services publish, so a new one is covered as soon as it exists."""

import json
import os
import re
from collections import Counter
from datetime import UTC, datetime
from itertools import product
from urllib.parse import quote, urlencode

import httpx2
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from standardwebhooks import Webhook

from tests.end_to_end.outside import CONTENTS, MISSING, Case, http, until, write_desk
from tests.support.databases import sql
from tests.support.whole import URL_NAMES, every_row, import_desk

EXAMPLES = int(os.environ.get("CASEWRIGHT_TEST_EXAMPLES", "8"))
schemathesis.serializer.alias("message/rfc822", "application/octet-stream")
SERVICES = list(URL_NAMES.values())
WORDS = (*CONTENTS, "Zanzibar", "zanzibar")

# Values for required fields that their schema does not describe well enough.
PLAUSIBLE = {"kind": "stop", "types": [], "roles": ["approve"], "files": {}}
PLAUSIBLE |= {"url": "https://localhost/never-called"}


def document(stack, service):
    return http.get(f"{stack.urls[service]}/openapi.json").raise_for_status().json()


def operations(stack):
    for service in SERVICES:
        whole = document(stack, service)
        for path, methods in whole["paths"].items():
            for method, operation in methods.items():
                yield service, method.upper(), path, operation, whole


def example(name, schema, ids, whole):
    """The least value that fits, with real ids wherever a name asks for one."""
    schema = schema.get("anyOf", [schema])[0]
    if reference := schema.get("$ref"):
        return example(name, whole["components"]["schemas"][reference.split("/")[-1]], ids, whole)
    if name in PLAUSIBLE and "enum" not in schema:
        return PLAUSIBLE[name]
    if choices := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return PLAUSIBLE[name] if PLAUSIBLE.get(name) in choices else choices[0]
    match schema.get("type"):
        case "object":
            return {
                key: example(key, inner, ids, whole)
                for key, inner in schema.get("properties", {}).items()
                if key in schema.get("required", ()) or key in ids
            }
        case "array":
            return [example(name.removesuffix("s"), schema["items"], ids, whole)]
        case "integer" | "number":
            return max(1, int(schema.get("minimum", 1)))
        case "boolean":
            return True
    return ids.get(name, "other")


def request_for(path, operation, whole, ids, filters):
    given = {"path": {}, "query": {}, "header": {}}
    for each in operation.get("parameters", ()):
        if each.get("required") or (filters and each["name"] in ids):
            given[each["in"]][each["name"]] = example(each["name"], each["schema"], ids, whole)
    if "idempotency-key" in given["header"]:
        given["header"]["idempotency-key"] = os.urandom(8).hex()
    options = {"params": given["query"], "headers": given["header"]}
    content = operation.get("requestBody", {}).get("content", {})
    if "application/json" in content:
        options["json"] = example("", content["application/json"]["schema"], ids, whole)
    elif "message/rfc822" in content:
        options["content"] = b"From: other@example.net\n\nOther words."
    elif "multipart/form-data" in content:
        options["files"] = {"file": ("other.txt", b"Other words.")}
    return path.format(**given["path"]), options


def signed(tenant, options):
    body, now = json.dumps(options["json"]), datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": "msg_1",
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(tenant.webhook_secret).sign("msg_1", now, body),
    }
    return {"content": body, "headers": headers}


def sweep(stack, caller):
    """Calls each route about each of the owner's runs, with and without optional filters."""
    for service, method, path, operation, whole in operations(stack):
        seen = set()
        for turn, filters in product(range(4), (True, False)):
            ids = {name: each[turn % len(each)] for name, each in stack.owner.ids.items()}
            url, options = request_for(path, operation, whole, ids, filters)
            asked = f"{method} {url} {options['params']} {options.get('json')}"
            if asked not in seen:
                seen.add(asked)
                if "webhook-signature" in options["headers"]:
                    options = signed(caller, options)
                yield method, path, asked, caller.call(method, service, url, **options)


def at_rest(stack):
    busy = " UNION ALL ".join(
        [
            "SELECT FROM orchestrator.runs WHERE phase IN ('queued', 'working')",
            "SELECT FROM orchestrator.state_changes WHERE number IS NULL",
            *(f"SELECT FROM {name}.outbox" for name in ("orchestrator", "approval", "gateway")),
        ]
    )
    until(lambda: not sql(stack.admin_url, busy), "the stack to rest")
    return every_row(stack.admin_url)


@pytest.mark.parametrize("has_same_case_ids", [False, True])
def test_no_route_answers_or_changes_anything_of_another_tenant(stack, tmp_path, has_same_case_ids):
    owner, name = stack.owner, f"tenant-b-{has_same_case_ids}"
    before = at_rest(stack)
    stranger = stack.tenant(name)
    if has_same_case_ids:
        desk = write_desk(tmp_path / "desk", [Case(each, MISSING) for each in owner.ids["case_id"]])
        for file in desk.iterdir():
            file.write_text(re.sub("|".join(WORDS), "Other", file.read_text()))
        import_desk(stranger, desk)
    private = [owner.name, *WORDS, *owner.ids["run_id"], *owner.ids["approval_id"]]
    private += owner.ids["digest"] + owner.ids["sha256"]
    faults = []

    for method, path, asked, answer in sweep(stack, stranger):
        told = answer.text + str(answer.headers)
        if leaked := [word for word in private if word in told and word not in asked]:
            faults.append(f"{asked} tells {leaked}")
        if answer.status_code >= 500 or answer.status_code == 401 or "invalid_request" in told:
            faults.append(f"{asked} did not reach the check (see PLAUSIBLE): {answer.text}")
        theirs = ["run_id", "approval_id", "mail_id", *["case_id"] * (not has_same_case_ids)]
        adds_a_case = (method, path) == ("PUT", "/v1/cases/{case_id}")
        names_theirs = any(f"{{{each}}}" in path for each in theirs) and not adds_a_case
        if names_theirs and answer.status_code != 404:
            faults.append(f"{asked} is {answer.status_code}, not 404")
        if (method, path) == ("POST", "/v1/files/missing") and not answer.json()["missing"]:
            faults.append(f"{asked} knows the file")

    assert faults == []
    after = at_rest(stack)
    # All tenants' changes of controls are links of one chain, whose end moves on.
    gone = [(table, row) for table, row in before - after if not row.startswith("(controls,")]
    assert gone == []
    assert [row for row in after - before if owner.name in row[1] and name not in row[1]] == []


def test_the_sweep_finds_its_owners_things(stack):
    """Otherwise the stranger's 404s would prove nothing."""
    unanswered = {
        path for _, method, path, _, _ in operations(stack) if method == "GET" and "{" in path
    }

    class Reading:
        webhook_secret = stack.owner.client.webhook_secret

        def call(self, method, *more, **options):
            return method == "GET" and stack.owner.client.call(method, *more, **options)

    for _, path, _, answer in sweep(stack, Reading()):
        if answer and answer.is_success:
            unanswered.discard(path)
    known = {path for path in unanswered if set(re.findall(r"{(\w+)}", path)) & {*stack.owner.ids}}
    # A text file has no picture, and is no logo.
    assert known == {"/v1/case-files/{sha256}/pages/{number}", "/v1/logos/{sha256}"}


@pytest.fixture(scope="module")
def fuzzed(stack):
    return stack.furnish("tenant-fuzzed")


def with_real_ids(value, ids, choose):
    if not isinstance(value, dict):
        return value
    return {
        key: choose(st.sampled_from(ids[key]))
        if key in ids and choose(st.integers(0, 3)) < 3
        else with_real_ids(inner, ids, choose)
        for key, inner in value.items()
    }


@pytest.mark.parametrize("service", SERVICES)
def test_no_generated_request_is_answered_with_a_500(stack, fuzzed, service):
    schema = schemathesis.openapi.from_dict(document(stack, service))
    statuses, faults = Counter(), {}

    def fuzz(operation):
        modes = (
            list(schemathesis.GenerationMode)
            if operation.body or list(operation.iter_parameters())
            else [schemathesis.GenerationMode.POSITIVE]
        )
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])

        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(cases, st.data())
        def run(case, data):
            for part in ("path_parameters", "query", "body"):
                setattr(case, part, with_real_ids(getattr(case, part), fuzzed.ids, data.draw))
            headers = {"X-API-Key": fuzzed.client.api_key}
            answer = case.call(base_url=stack.urls[service], headers=headers, allow_redirects=False)
            statuses[answer.status_code] += 1
            if answer.status_code >= 500:
                faults[operation.label] = case.path_parameters, case.query, case.body

        run()

    for result in schema.get_all_operations():
        fuzz(result.ok())

    print(service, dict(statuses))
    assert faults == {}
    assert statuses[200]


ODD_TEXT = ["\0", "\ud800", "9" * 30, "\u00b2", "\u00e9" * 3000]
ODD_VALUES = [*ODD_TEXT[:3], 10**30, float("nan"), None, {"\0": "\ud800"}, ["\0\ud800"]]


def test_no_odd_value_in_an_otherwise_good_request_is_answered_with_a_500(stack):
    """Random requests are mostly refused at their first field. These get as far as the database."""
    tenant = stack.furnish("tenant-odd")
    ids = {name: each[0] for name, each in tenant.ids.items()}
    faults, calls = [], 0
    with httpx2.Client(trust_env=False, headers={"X-API-Key": tenant.client.api_key}) as client:
        for service, method, path, operation, whole in operations(stack):
            for url, options in odd_requests(path, operation, whole, ids):
                answer = client.request(method, stack.urls[service] + url, timeout=60, **options)
                calls += 1
                if answer.status_code >= 500:
                    faults.append(f"{method} {url} {options}"[:300])
    print(calls, "requests")
    assert faults == []


def odd_requests(path, operation, whole, ids):
    url, good = request_for(path, operation, whole, ids, filters=False)
    for each, odd in product(operation.get("parameters", ()), ODD_TEXT):
        name, quoted = each["name"], quote(odd, safe="", errors="surrogatepass")
        if each["in"] == "query":
            others = urlencode({key: value for key, value in good["params"].items() if key != name})
            yield f"{url}?{others}&{name}={quoted}", good | {"params": None}
        elif each["in"] == "path":
            odd_path = path.replace(f"{{{name}}}", quoted)
            rest = [other for other in operation["parameters"] if other is not each]
            yield request_for(odd_path, operation | {"parameters": rest}, whole, ids, filters=False)
    if "json" in good:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        schema = schema.get("anyOf", [schema])[0]
        if reference := schema.get("$ref"):
            schema = whole["components"]["schemas"][reference.split("/")[-1]]
        for name, odd in product(schema.get("properties", ()), ODD_VALUES):
            url, options = request_for(path, operation, whole, ids, filters=False)
            options["content"] = json.dumps(options.pop("json") | {name: odd})
            options["headers"] |= {"content-type": "application/json", "prefer": "respond-async"}
            yield url, options
