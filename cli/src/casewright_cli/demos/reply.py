"""The demo's claimant answers the letter, through the home's inbox folder."""

import time
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

from casewright_cli.demos.sandbox import Sandbox
from casewright_cli.demos.steps import PATIENCE_SECONDS
from casewright_cli.failure import Failure
from casewright_contracts.tools import CaseFile
from casewright_contracts.values import Json, canonical, sha256

WORDS = "Hello,\n\nplease find the police report attached.\n\nKind regards,\n{claimant}\n"
_REPORT = """\
City Police, Traffic Division
Road traffic accident report

Report number: 2026/04417
Date of accident: {incident_date}
Location: Mill Road, at the junction with Station Street
Driver: {claimant}
Vehicle registration: {insured_ref}

The vehicle was waiting at a red light when a van struck it from behind. Its rear bumper and
tailgate were damaged.

Reporting officer: Sergeant L. Hart, badge 4172
"""


def send(stage: Sandbox, case: Json, approval_id: str) -> Json:
    """The mail, once the gateway has taken it."""
    from casewright_cli.stack import bundled

    file = Path(stage.stack.mailbox) / f"{approval_id}.eml"
    if not file.exists():
        raise Failure(f"The demo's letter is no longer at {file}. Try a new --home.")
    letter = message_from_bytes(file.read_bytes(), policy=policy.default)
    report, mail = _REPORT.format_map(case["body"]).encode(), EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = (
        letter["To"],
        letter["From"],
        f"Re: {letter['Subject']}",
    )
    mail["In-Reply-To"] = letter["Message-ID"]
    mail.set_content(WORDS.format_map(case["body"]))
    mail.add_attachment(report, "text", "plain", filename="police-report.txt")
    content = mail.as_bytes()
    record = CaseFile(name="police-report.txt", sha256=sha256(report), size=len(report))
    bundled.note(stage.home, stage.stack, [sha256(content), sha256(canonical(record))])
    (stage.home.inbox / "reply.eml").write_bytes(content)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        for each in stage.client.items("gateway", "/v1/mail", case_id=case["case_id"]):
            if each["sha256"] == sha256(content):
                return each
        time.sleep(0.1)
    raise Failure(f"The reply was not taken from {stage.home.inbox}.")
