"""A team that contradicts itself is refused at load, with the reason."""

import pytest

from casewright_contracts.teams import BadTeam, Team
from tests.teams.crew import agent, rules_for

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("lead", "aide", "reason"),
    [
        ({"supervises": False}, {}, "needs `supervises=True`"),
        ({"can_handoff_to": ("aide", "ghost")}, {}, "names 'ghost'"),
        ({"can_handoff_to": ()}, {}, "Nobody can ever start aide"),
        ({}, {"after": ("aide",)}, "no circle"),
        ({}, {"allowed_tools": ("read_diary",)}, "the tool 'read_diary' that chief lacks"),
        ({}, {"clearance": ("medical",)}, "the clearance 'medical'"),
        ({}, {"memory_scope": "tenant"}, "the memory scope 'tenant'"),
        ({}, {"side_effect_level": "internal_write"}, "level 'internal_write'"),
        ({}, {"side_effect_level": "destructive"}, "no agent causes an effect"),
        ({}, {"memory_scope": "none"}, "can write nothing"),
        ({}, {"writes": ("decision",)}, "belong to a supervisor"),
        ({"allowed_tools": ("saw",)}, {}, "which the pack lacks"),
        ({}, {"input_schema": {"type": "array"}}, "must describe an object"),
        ({}, {"output_schema": {"required": 1}}, "not a valid JSON Schema"),
        ({}, {"input_schema": {"properties": {"a": {"$ref": "#/no"}}}}, "names nothing"),
    ],
)
def test_a_contradiction_is_named(lead, aide, reason):
    chief = agent("chief", **{"supervises": True, "can_handoff_to": ("aide",)} | lead)
    with pytest.raises(BadTeam, match=reason):
        rules_for(Team(chief, [agent("aide", **aide)]))
