from casewright_planning.schemas import inlined


def test_bounds_too_high_for_a_grammar_are_not_offered():
    fields = {
        "long": {"maxLength": 4096},
        "short": {"maxLength": 13},
        "maxItems": {"maxItems": 200},
    }
    offered = inlined({"properties": fields})["properties"]
    assert offered == {"long": {}, "short": {"maxLength": 13}, "maxItems": {}}
