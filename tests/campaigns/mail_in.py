"""Incoming mail under kill -9 of the gateway, at seeded moments, and then with two gateways."""

import random
from collections import Counter
from email.message import EmailMessage

from tests.campaigns.checks import require, until
from tests.campaigns.outside import DESK
from tests.campaigns.work import Work

MAILS = 1000
MAILS_PER_CASE = 10
KILLS = 10


def kills_mail_in(work: Work) -> str:
    rig, chance = work.rig, random.Random(work.rig.seed)
    count, kills = (60, 1) if rig.quick else (MAILS, KILLS)
    cases = work.new(count // MAILS_PER_CASE)
    work.submit(cases[:2])
    work.finish()
    mails = [_mail(cases[number % len(cases)], number) for number in range(count)]

    def taken() -> int:
        return int(rig.client.get("gateway", "/v1/mailroom")["open"])

    share = count // (kills + 1)
    moments = []
    for wave in range(kills):
        rig.outside.imap.deliver(DESK, *mails[wave * share : (wave + 1) * share])
        moment = wave * share + chance.randint(1, share // 2)
        until(lambda: taken() >= moment, "the moment to kill", every=0.002)  # noqa: B023
        moments.append(taken())
        rig.kill(rig.services["tool-gateway"])
        rig.restore()
    struck = sum(moment % share > 0 for moment in moments)
    require(struck, "no kill came while mail was being taken")
    with rig.replicas(*(() if rig.quick else ("tool-gateway",))):
        # A sender's server may deliver a mail twice.
        rig.outside.imap.deliver(DESK, *mails[kills * share :], *mails[:MAILS_PER_CASE])
        until(lambda: taken() >= count, "every mail")
        _check(work, cases, count)
    return f"{count} mails filed once, under {kills} kills, {struck} of them amid the taking"


def _check(work: Work, cases: list[str], count: int) -> None:
    client = work.rig.client

    def all_listed() -> bool:
        found = client.items("api", "/v1/follow-ups", state="needs_person", limit=500)
        items = {each["case_id"]: len(each["open_items"]) for each in found}
        return all(items.get(case) == MAILS_PER_CASE for case in cases)

    until(all_listed, "an open item for each mail")
    mails = list(client.items("gateway", "/v1/mail", limit=500))
    filed = Counter(mail["case_id"] for mail in mails)
    require(filed == dict.fromkeys(cases, MAILS_PER_CASE), f"{len(mails)} mails are not {count}")
    for case in cases:
        files = client.get("gateway", f"/v1/cases/{case}")["files"]
        require(len(files) == MAILS_PER_CASE, f"{case} has {len(files)} files")
    with work.rig.outside.imap.session(DESK) as mailbox:
        mailbox.select(readonly=True)
        untouched = len(mailbox.search(None, "UNSEEN")[1][0].split())
    require(untouched == count + MAILS_PER_CASE, f"the mailbox has {untouched} unread mails")


def _mail(case: str, number: int) -> bytes:
    mail = EmailMessage()
    mail["From"], mail["Subject"] = f"{case}@example.org", f"About {case}"
    mail["Message-ID"] = f"<{number}@example.org>"
    mail.set_content("Please call me about this.")
    mail.add_attachment(f"Sheet {number}", filename=f"sheet-{number}.txt")
    return mail.as_bytes()
