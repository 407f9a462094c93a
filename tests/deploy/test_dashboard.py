"""The Grafana dashboard asks only for what the services export. Grafana itself is not run."""

import json
from pathlib import Path

import promql_parser
import pytest
from prometheus_client import Counter
from pydantic import SecretStr

from casewright_cli.wiring import SERVICES, database_setting
from casewright_runtime.http.app import create_app
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.signing import KeyRing, new_key

DASHBOARD = json.loads((Path(__file__).parents[2] / "deploy" / "dashboard.json").read_text())
QUERIES = {p["title"]: t for p in DASHBOARD["panels"] for t in p.get("targets", [])}


@pytest.fixture(scope="module")
def exported():
    """Each metric's labels, from services that are put together as by `serve`, but not started."""
    found = {"up": {"job"}}
    for wiring in SERVICES.values():
        fields = wiring.settings_type.model_fields
        given = {name: KeyRing.parse(new_key()) for name in fields if name.startswith("key_")}
        if wiring.schema:
            given[database_setting(wiring.schema)] = SecretStr("postgresql://")
        settings = wiring.settings_type.model_construct(**given)
        runtime, service = wiring.assemble(settings, MemoryBus(), accepts_dev_key=False)
        runtime.gauges.watch_lag([], dict)
        create_app(runtime, service)
        # A metric with labels shows none until it has counted something.
        for metric in runtime.metrics._collector_to_names:
            name = metric._name + ("_total" if isinstance(metric, Counter) else "")
            found[name] = {"job", *metric._labelnames}
    return found


def parts(node):
    yield node
    children = [getattr(node, name, None) for name in ("expr", "lhs", "rhs", "vector_selector")]
    for child in filter(None, [*children, *getattr(node, "args", [])]):
        yield from parts(child)


@pytest.mark.parametrize("title", QUERIES)
def test_a_query_names_a_metric_and_labels_that_are_exported(title, exported):
    query = QUERIES[title]
    nodes = list(parts(promql_parser.parse(query["expr"].replace("$__rate_interval", "5m"))))

    (selector,) = (node for node in nodes if isinstance(node, promql_parser.VectorSelector))
    (total,) = (node for node in nodes if isinstance(node, promql_parser.AggregateExpr))
    kept = set(total.modifier.labels if total.modifier else ())

    assert (
        kept | {matcher.name for matcher in selector.matchers.matchers} <= exported[selector.name]
    )
    assert {word[2:-2] for word in query["legendFormat"].split() if word[:2] == "{{"} == kept


def test_the_list_of_services_comes_from_an_exported_metric(exported):
    (jobs,) = (each for each in DASHBOARD["templating"]["list"] if each["type"] == "query")
    metric, label = jobs["query"].removeprefix("label_values(").removesuffix(")").split(", ")
    assert label in exported[metric]
