"""The gateway on its bench, driven as the command line and the orchestrator drive it."""

import json
from datetime import timedelta

from casewright_contracts.effects import MAIL, Action, SealedAction, proof_subject
from casewright_contracts.messages import CallTool, EffectFinished, ExecuteEffect, ToolObserved
from casewright_contracts.observations import OPEN_CASE, ToolCall
from casewright_contracts.values import sha256
from casewright_gateway import service
from casewright_runtime.clock import new_id, now
from tests.gateway.library_pack import TOOLS
from tests.support.bench import PROOF_KEY, TENANT, Bench, eventually


def call(tool, case_id="L-1", tenant=TENANT, seconds=60, **arguments):
    return CallTool(
        tenant_id=tenant,
        run_id="run-1",
        step_id=new_id(),
        attempt=1,
        case_id=case_id,
        not_after=now() + timedelta(seconds=seconds),
        pack=None if tool == OPEN_CASE else "library",
        call=ToolCall(tool=tool, arguments=arguments),
    )


def approved(*observations, tenant=TENANT, channel=MAIL, **mail):
    """The command to send a mail that rests on these observations."""
    action = Action(
        type="send_reminder",
        channel=channel,
        arguments={"to": "ada@example.org", "subject": "Your loan", "body": "It is due.", **mail},
        tenant_id=tenant,
        case_id="L-1",
        evidence=[each for seen in observations for each in seen.evidence],
        basis=[each for seen in observations for each in seen.basis],
    )
    return proven(SealedAction.of(action), new_id())


def proven(action, approval_id):
    proof = PROOF_KEY.sign(proof_subject(TENANT, approval_id, action.digest))
    return ExecuteEffect(
        tenant_id=TENANT, run_id="run-1", approval_id=approval_id, action=action, proof=proof
    )


class Gateway(Bench):
    def __init__(self, admin_url, mailbox, packs=None, **settings):
        quick = {"effect_lease_seconds": 0.6, "effect_retry_first_seconds": 0.05}
        super().__init__(service, admin_url, packs or {"library": TOOLS}, mailbox=mailbox, **quick)
        self.settings.update(settings)
        self.mailbox = mailbox

    async def post_folder(self, files, headers=None, **options):
        hashes = {path: sha256(content) for path, content in files.items()}
        contents = {sha256(content): content for content in files.values()}
        asked = await self.http.post(
            "/v1/files/missing", json={"sha256": list(contents)}, headers=headers
        )
        for each in asked.json()["missing"]:
            put = await self.http.put(f"/v1/files/{each}", content=contents[each], headers=headers)
            assert put.status_code == 200, put.text
        body = {"files": hashes, **options}
        return await self.http.post("/v1/imports", json=body, headers=headers)

    async def load(self, *records, scans=None, **options):
        files = {f"scans/{path}": content for path, content in (scans or {}).items()}
        files["loans.json"] = json.dumps(records).encode()
        answer = await self.post_folder(files, **options)
        assert answer.status_code == 200, answer.text
        return answer.json()

    async def case(self, case_id="L-1"):
        return (await self.http.get(f"/v1/cases/{case_id}")).json()

    async def upload(self, content, case_id="L-1", name="note.txt", **options):
        url = f"/v1/cases/{case_id}/documents"
        return await self.http.post(url, files={"file": (name, content)}, **options)

    async def read(self, tool, **arguments):
        await self.send(call(tool, **arguments))
        return (await self.expect(ToolObserved)).observation

    async def execute(self, command):
        await self.send(command)
        return await self.expect(EffectFinished)

    async def all_heard(self, kind):
        """Every message of a type, once the outbox is empty."""

        async def drained():
            return not await self.admin.rows("SELECT 1 FROM outbox LIMIT 1")

        await eventually(drained)
        return [message for message in self.heard if isinstance(message, kind)]

    def mails(self):
        return sorted(path.name for path in self.mailbox.glob("*"))
