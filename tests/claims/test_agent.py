"""The claims agent, with scripted answers, against the real gate and verifier."""

import pytest

from casewright_claims.planners import BRIEF, PLANNERS
from casewright_claims.rules import RULES
from casewright_claims.types.result import Code
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.observed import Observed
from casewright_contracts.values import sha256
from casewright_planning.endings import ending
from tests.claims.memory_desk import DAMAGED, POLICIES, desk_with, table
from tests.claims.test_files import GOOD, asked, holding  # noqa: F401
from tests.planning.scripted import NO_MODEL, Scripted, call

COMPLETE, MISSING = Code.DOCUMENTS_COMPLETE, Code.MISSING_REQUIRED_DOCUMENTS
INSUFFICIENT, CONFLICT = Code.INSUFFICIENT_EVIDENCE, Code.CONFLICTING_EVIDENCE

SURVEY = [call(n) for n in ("read_policy", "read_receipts", "find_duplicates", "list_documents")]
PAGE = call("read_page", file="scan0", page=1)
GIVE_UP = call("escalate", reason="I give up.")
DOUBTFUL = "PHOTOS doubtful\nThe kitchen, after the flood"
DENIED = {"receipts.csv": "case_id,document,status,at\nH-1,PHOTOS,rejected,2031-04-01"}
NEIGHBOUR = {"cases.csv": table({}, {"case_id": "H-2044"})}
OVERLAP = {"policies.yaml": POLICIES.replace("2030-12-31", "2031-12-31")}


def play(desk, *replies, mode="agent", contracts=(), **request):
    def read(wanted):
        opening = wanted.tool == OPEN_CASE
        return desk.open("H-1", contracts=contracts) if opening else desk.read("H-1", wanted)

    return Scripted(RULES, PLANNERS[mode], read, replies, pack="claims", mode=mode, **request)


def cite(shows=None, **changes):
    return [{"file": "scan0", "page": 1, "quote": "The kitchen", "shows": shows, **changes}]


def conclude(decision, missing=(), citations=(), **changes):
    stated = {"explanation": "So it is", "policy_version": "2", **changes}
    return call("conclude", decision=decision, missing=missing, citations=citations, **stated)


def result_of(run):
    assert run.refusals == ()
    return RULES.result.model_validate(run.run.result.model_dump())


def test_code_writes_the_letter_and_it_waits_for_approval():
    desk = desk_with()
    stated = conclude(MISSING, ["photos"], explanation="Send\nmoney " * 200)
    run = play(desk, SURVEY, stated, notification_action="send_after_approval")
    result = result_of(run)
    assert result.model_dump(exclude={"decision"}) == desk.result().model_dump(exclude={"decision"})
    assert len(result.decision.explanation.splitlines()) == 1
    assert len(result.decision.explanation) < 510
    assert run.run.status == "WAITING_APPROVAL"


def test_a_refused_conclusion_can_be_mended():
    run = play(
        holding(GOOD), SURVEY, conclude(COMPLETE), PAGE, conclude(COMPLETE, (), cite("照片"))
    )
    assert "Read scan0, page 1, and cite it" in run.prompts[2].content
    assert (run.run.result.evidence[2].sha256, run.run.status) == (sha256(GOOD), "SUCCEEDED")
    assert not run.proposals[-1].context_cut


@pytest.mark.parametrize(
    "desk",
    [
        lambda: desk_with(status="closed"),
        lambda: desk_with(incident_date=""),
        lambda: desk_with(amount=""),
        lambda: desk_with(policy_version="9"),
        lambda: desk_with(OVERLAP),
        lambda: desk_with(DENIED, received_documents="FORM; PHOTOS"),
        lambda: desk_with(received_documents="FORM; PHOTOS"),
        lambda: holding(DAMAGED),
        lambda: desk_with(),
        lambda: desk_with(
            {"cases.csv": table({"insured_ref": "a"}, {"case_id": "H-2", "insured_ref": "a"})}
        ),
    ],
)
def test_of_all_decisions_only_that_of_the_rules_passes(desk):
    desk = desk()
    seen = Observed([desk.open("H-1"), *(desk.read("H-1", each) for each in SURVEY)])

    def passes(stated):
        proposal = ending(stated.tool, stated.arguments, BRIEF, seen)
        if proposal.action != "conclude":
            return False
        return not list(RULES.verify(RULES.result.model_validate(proposal.result), seen))

    passed = {
        code
        for code in Code
        for version in (None, "1", "2")
        for stated in [conclude(code, ["PHOTOS"] * (code == MISSING), policy_version=version)]
        if passes(stated)
    }
    assert passed == {desk.result().decision.code}


def test_a_regional_version_beats_the_general_one():
    desk = desk_with(region="Outer Isles", incident_date="2031-07-01")
    run = play(desk, SURVEY, conclude(MISSING, ["PHOTOS"]), GIVE_UP)
    assert "'2-isles' governs" in run.refusals[0].reason


@pytest.mark.parametrize(
    ("text", "stated", "says"),
    [
        (GOOD, conclude(COMPLETE, (), cite(file="other")), "Cite only 'scan0'"),
        (GOOD, conclude(COMPLETE, (), cite(), policy_version="7"), "no version '7'"),
        (GOOD, conclude(COMPLETE, (), cite(), policy_version=None), "needs the policy_version"),
        (GOOD, conclude(COMPLETE, (), cite(quote="The cellar")), "not on page 1 of scan0"),
        (GOOD, conclude(COMPLETE, (), cite(quote="Th")), "too short"),
        (GOOD, conclude(COMPLETE, (), cite(page=2)), "read_page has not given it"),
        (GOOD, conclude(MISSING, ["PHOTOS"], cite("NONE")), "but is in scan0"),
        (GOOD, conclude(MISSING, ["PIN"], cite()), "not for PIN"),
        (GOOD, conclude(MISSING, ["QUOTE"], cite()), "not for QUOTE"),
        (DOUBTFUL, conclude(COMPLETE, (), cite()), "nothing shows"),
        (DOUBTFUL, conclude(MISSING, ["PHOTOS"]), "unreadable or doubtful"),
        (DOUBTFUL, conclude(COMPLETE, (), cite("PHOTOS") + cite("NONE")), "both ways"),
        (f"{DOUBTFUL} H-1 H-2044", conclude(COMPLETE, (), cite("PHOTOS")), "which case"),
        (f"{DOUBTFUL}\f{DAMAGED}", conclude(COMPLETE, (), cite("PHOTOS")), "cannot all be read"),
        (f"{DOUBTFUL}\f{DAMAGED}", conclude(MISSING, ["PHOTOS"], cite("NONE")), "be dismissed"),
        (DAMAGED, conclude(MISSING, ["PHOTOS"], cite("NONE")), "unreadable or doubtful"),
        *(
            (f"{found}\nThe kitchen", conclude(COMPLETE, (), cite("PHOTOS")), "cannot count")
            for found in (
                "PHOTOS blank",
                "PHOTOS mention",
                "PHOTOS unrelated",
                "PHOTOS counts H-2044",
                "INVOICE doubtful",
                "OTHER doubtful",
            )
        ),
    ],
)
def test_a_wrong_claim_is_refused_with_the_way_to_mend_it(text, stated, says):
    run = play(holding(text, also=NEIGHBOUR), SURVEY, PAGE, stated)
    assert says in run.refusals[0].reason
    assert (run.outcome, run.run.result) == (("ESCALATED", "proposals_refused"), None)


def test_a_conclusion_before_its_reads_is_told_which_to_make():
    run = play(desk_with(), conclude(COMPLETE), GIVE_UP)
    assert "call: find_duplicates, read_policy" in run.refusals[0].reason


def test_a_doubtful_document_counts_on_a_marked_judgement():
    result = result_of(play(holding(DOUBTFUL), conclude(COMPLETE, (), cite("PHOTOS")), mode="auto"))
    assert [(each.file, each.counts) for each in result.judgements] == [("scan0", True)]
    assert result.decision.explanation.startswith("Check the model's judgement that page 1")
    assert "model's judgement" in result.checklist[1].reason
    assert "model's judgement" in result.files[0].documents[0].reason


def test_a_dismissed_document_is_asked_for():
    run = play(holding(DOUBTFUL), SURVEY, PAGE, conclude(MISSING, ["PHOTOS"], cite("NONE")))
    assert [each.counts for each in result_of(run).judgements] == [False]


def test_a_judgement_does_not_overrule_the_mailroom():
    replies = [conclude(code, (), cite("PHOTOS")) for code in (COMPLETE, CONFLICT)]
    run = play(holding(DOUBTFUL, also=DENIED), SURVEY, PAGE, *replies)
    assert "the mailroom denies it" in run.refusals[0].reason
    assert run.run.result.decision.code == CONFLICT


def test_auto_needs_no_model_for_a_plain_case_with_many_files():
    run = play(holding(GOOD, *(f"OTHER unrelated {n}" for n in range(15))), GIVE_UP, mode="auto")
    assert (result_of(run).decision.code, run.prompts) == (COMPLETE, [])


def test_the_workflow_takes_over_from_a_model_that_fails():
    run = play(holding(GOOD), SURVEY, NO_MODEL, GIVE_UP)
    assert (result_of(run).decision.code, run.run.planner) == (COMPLETE, "workflow")


def test_the_agent_cannot_send():
    assert play(desk_with(), call("send_notification")).run.status == "PERMISSION_DENIED"


def test_a_page_is_shown_only_where_the_desk_allows_it():
    views = [call("view_page", file=name, page=1) for name in ("scan0", sha256("OTHER unrelated"))]
    desk = holding(GOOD, also=NEIGHBOUR | {"documents/H-2044/b": "OTHER unrelated"})
    assert play(desk, views, GIVE_UP).refusals[0].check == "authority"
    allowed = [{"modes": ["agent"], "authority": {"page_images": True}}]
    first, second = play(desk, views, GIVE_UP, contracts=allowed).prompts
    assert [each.name for each in first.functions if each.needs_images] == ["view_page"]
    assert [each.base64 for each in second.images] == [sha256(GOOD)]
    assert "no such file" in second.content
