"""The Kafka topics, and which messages travel on each."""

from dataclasses import dataclass

from casewright_contracts import messages as m

REQUESTS = "casewright.investigation.requests"
RESULTS = "casewright.investigation.results"
DEAD_LETTERS = "casewright.dead-letters"
PUBLIC = (REQUESTS, RESULTS, DEAD_LETTERS)


@dataclass(frozen=True)
class Topic:
    """An internal topic. Only its sender and its receiver hold its signing key."""

    slug: str
    sender: str
    receiver: str
    messages: tuple[type[m.Message], ...]

    @property
    def name(self) -> str:
        return f"casewright.internal.{self.slug}"

    @property
    def key_setting(self) -> str:
        return f"key_{self.slug.replace('-', '_')}"


PLAN_REQUESTS = Topic(
    "plan-requests", "orchestrator", "agent-worker", (m.RequestPlan, m.ContinuePlan)
)

INTERNAL = (
    PLAN_REQUESTS,
    Topic(
        "proposals", "agent-worker", "orchestrator", (m.PlanProposed, m.PlanFailed, m.PlanForgotten)
    ),
    Topic(
        "tool-commands",
        "orchestrator",
        "tool-gateway",
        (m.CallTool, m.ExecuteEffect, m.ReleaseEffect, m.SettleEffect, m.Remember, m.StoreCase),
    ),
    Topic(
        "observations",
        "tool-gateway",
        "orchestrator",
        (
            *(m.ToolObserved, m.EffectFinished, m.EffectDelayed),
            *(m.CaseChanged, m.FilesRead, m.RecordsChanged, m.CaseStored),
            *(m.MailChanged, m.CaseMailed, m.LetterBounced),
        ),
    ),
    Topic("approval-requests", "orchestrator", "approval", (m.RequestApproval, m.WithdrawApproval)),
    Topic("approvals", "approval", "orchestrator", (m.ApprovalDecided,)),
)

TOPIC_OF = {message: topic for topic in INTERNAL for message in topic.messages}


def of_pool(pool: str) -> str:
    """The plan requests for one pool of workers. They share the key of all plan requests."""
    return f"{PLAN_REQUESTS.name}.{pool}"


def without_pool(name: str) -> str:
    return PLAN_REQUESTS.name if name.startswith(of_pool("")) else name
