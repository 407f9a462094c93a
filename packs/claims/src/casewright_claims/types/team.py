"""Who is in the claims team: what each agent is given, may use and may answer.

`case_facts`, `policy` and `prior_decisions` work side by side. Then come `evidence`, `drafting` if
a letter is needed, and `validation`. A closed case needs no specialist. Each has 300 seconds,
except `prior_decisions`, which has 60.
"""

from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import Field

from casewright_claims.logic.decision import Examination, PolicyTerms, Repeats
from casewright_claims.logic.letter import Template
from casewright_claims.types import reads
from casewright_claims.types.claim import CLAIM
from casewright_claims.types.files import MEDICAL
from casewright_claims.types.policy import PolicyVersion
from casewright_contracts.handoffs import Slice
from casewright_contracts.observations import OPEN_CASE, Evidence
from casewright_contracts.runs import Draft, RecommendedAction
from casewright_contracts.specialists import Specialist
from casewright_contracts.teams import AgentContract, Team
from casewright_contracts.values import Frozen

QUOTES_CHECKED_MAX = 16
"""How many quotations `validation` checks. The gate's verifier checks all of them."""


class AboutCase(Frozen):
    case_id: str


class InDeskWords(AboutCase):
    case_noun: str = Field(default=CLAIM, exclude_if=lambda noun: noun == CLAIM)


class PolicyQuestion(InDeskWords):
    policy_id: str | None
    policy_version: str | None
    incident_date: date | None
    region: str | None


class EvidenceQuestion(AboutCase):
    policy: PolicyVersion | None = Field(description="Null if the decision rests on none.")


class EvidenceReport(Examination):
    moot: tuple[str, ...] = Field(
        default=(), description="The subjects of disputes about documents that are not required."
    )


class LetterOrder(InDeskWords):
    claimant: str | None
    incident_date: date | None
    insured_ref: str | None
    policy_id: str | None
    template: Template
    documents: tuple[str, ...]
    requests: dict[str, str] = Field(
        default_factory=dict,
        exclude_if=lambda given: not given,
        description="What is wrong with a document, by its name.",
    )


class Proposed(InDeskWords):
    decision: str
    explanation: str
    action: RecommendedAction
    missing: tuple[str, ...]
    draft: Draft | None
    quotations: tuple[Evidence, ...] = Field(max_length=QUOTES_CHECKED_MAX)


class Review(Frozen):
    faults: tuple[str, ...]


_EVERY: dict[str, Any] = {"required_evidence": ("case",), "max_calls": 2, "timeout_seconds": 300}
"""Two calls: the second is for code, after a failure."""

CASE_FACTS = Specialist.of(
    "case_facts",
    "Say what the case records, and whether another open case is about the same matter.",
    AboutCase,
    Repeats,
    allowed_tools=(OPEN_CASE, reads.FIND_DUPLICATES.name),
    declared_tools=True,
    **_EVERY,
)
"""Has the case, `find_duplicates` and the desk's own tools. As a model, it sums up the case and may
suggest a ruling on a duplicate."""
POLICY = Specialist.of(
    "policy",
    "Find the one version of the policy that governs the case.",
    PolicyQuestion,
    PolicyTerms,
    allowed_tools=(reads.READ_POLICY.name,),
    **_EVERY,
)
"""Has `read_policy`. As a model, it sums up what the policy requires."""
EVIDENCE = Specialist.of(
    "evidence",
    "Check the mailroom's log and the case's files for each document that the policy requires.",
    EvidenceQuestion,
    EvidenceReport,
    allowed_tools=(
        OPEN_CASE,
        reads.READ_RECEIPTS.name,
        reads.LIST_DOCUMENTS.name,
        reads.READ_PAGE.name,
        reads.VIEW_PAGE.name,
    ),
    declared_tools=True,
    clearance=(MEDICAL,),
    max_steps=24,
    budget=Slice(tool_calls=200, model_calls=6, cost_usd=Decimal("1.5")),
    **_EVERY,
)
"""Has the case, `read_receipts`, `list_documents`, `read_page`, `view_page` and the desk's own
tools. As a model, it judges documents and may suggest a ruling on a conflict or a blank field."""
PRIOR_DECISIONS = Specialist.of(
    "prior_decisions",
    "Find how the desk has decided similar cases. They bind nobody.",
    AboutCase,
    reads.PriorDecisions,
    allowed_tools=(reads.SEARCH_PRIOR_DECISIONS.name,),
    memory_scope="tenant",
    **{**_EVERY, "timeout_seconds": 60},
)
"""Has `search_prior_decisions`. As a model, it sums up their pattern."""
DRAFTING = Specialist.of(
    "drafting",
    "Fill in the desk's letter that asks for the missing documents.",
    LetterOrder,
    Draft,
    side_effect_level="none",
    writes=("draft", "assumption", "risk"),
    after=(EVIDENCE.name,),
    **_EVERY,
)
"""Has no tools. As a model, it advises the approver, and cannot change the letter. It lacks the
clearance `medical`, so if a file is restricted, the supervisor adds what was wrong with each
document."""
VALIDATION = Specialist.of(
    "validation",
    "Check the proposed result: its quotations, its letter, and that sending needs approval.",
    Proposed,
    Review,
    allowed_tools=(reads.READ_PAGE.name,),
    clearance=(MEDICAL,),
    after=(EVIDENCE.name,),
    budget=Slice(tool_calls=QUOTES_CHECKED_MAX + 4),
    **_EVERY,
)
"""Has `read_page`. As a model, it questions what the workspace does not support."""

_SPECIALISTS = [
    each.contract for each in (CASE_FACTS, POLICY, EVIDENCE, PRIOR_DECISIONS, DRAFTING, VALIDATION)
]

SUPERVISOR = AgentContract(
    name="supervisor",
    purpose="Ask the specialists, and merge what they find by the desk's rules.",
    allowed_tools=(OPEN_CASE,),
    delegable_tools=tuple(sorted({t for each in _SPECIALISTS for t in each.reach} - {OPEN_CASE})),
    clearance=(MEDICAL,),
    memory_scope="tenant",
    writes=("decision", "assumption"),
    supervises=True,
    can_handoff_to=tuple(each.name for each in _SPECIALISTS),
    max_steps=16,
)
"""Has the case. As a model, it is asked once, before anything is read, whether to leave out
`prior_decisions`. With no usable answer, everyone is called."""

TEAM = Team(SUPERVISOR, _SPECIALISTS)
