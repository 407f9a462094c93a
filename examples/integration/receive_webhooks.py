"""Takes both web hooks. It rejects letters to customers who have a lawyer, and lists the rest."""

import os
import sys
from typing import Literal

import uvicorn
from fastapi import FastAPI, HTTPException, Request

from casewright import AsyncClient, verify_webhook
from casewright.errors import BadWebhook, Conflict
from casewright.types import ApprovalItem, StateChangedEvent

HAVE_A_LAWYER = {"ida.cole@example.com"}

app = FastAPI()
client = AsyncClient(os.environ["CASEWRIGHT_URL"], api_key=os.environ["CASEWRIGHT_API_KEY"])


@app.post("/{hook}", status_code=204)
async def receive(hook: Literal["approvals", "states"], request: Request) -> None:
    secret = os.environ["WEBHOOK_SECRET" if hook == "approvals" else "STATE_WEBHOOK_SECRET"]
    try:
        event = verify_webhook(await request.body(), request.headers, secret)
    except BadWebhook as error:
        raise HTTPException(401, str(error)) from None
    if isinstance(event, StateChangedEvent):
        print(event.data.case_id, "is now", event.data.state, flush=True)
    elif hook == "approvals":
        await review(event.data)


async def review(approval: ApprovalItem) -> None:
    if approval.action["arguments"].get("to") not in HAVE_A_LAWYER:
        print(approval.case_id, "waits for a reviewer:", approval.approval_id, flush=True)
        return
    try:
        await client.reject(approval, reviewer="legal", reason="Write to their lawyer instead.")
    except Conflict as late:
        print(approval.case_id, "was settled meanwhile:", late.code, flush=True)


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
