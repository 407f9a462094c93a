"""A tiny pack: library loans are the cases, reminders their parts, and fee tables are shared."""

import asyncio
import json

from pydantic import BaseModel

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import (
    CASE,
    Desk,
    NewRecord,
    Reading,
    Tool,
    ToolArguments,
    Tools,
    ToolSpec,
)
from casewright_contracts.values import Json


class Query(ToolArguments):
    kind: str
    value: str


class Trick(ToolArguments):
    name: str


class Page(ToolArguments):
    sha256: str
    number: int


class Answer(BaseModel):
    found: list[Json] = []
    text: str = ""
    number: float = 0


def loan(loan_id, version=1, keys=(), **body):
    return {"kind": CASE, "id": loan_id, "version": version, "keys": list(keys), "body": body}


def reminder(reminder_id, loan_id, **body):
    return {"kind": "reminder", "id": reminder_id, "case_id": loan_id, "body": body}


def fees(fees_id, **body):
    return {"kind": "fees", "id": fees_id, "body": body}


def import_desk(files):
    try:
        records = [NewRecord(**each) for each in json.loads(files["loans.json"])]
    except json.JSONDecodeError as error:
        raise BadInput(Problem(file="loans.json", line=error.lineno, message="Not JSON.")) from None
    scans = [(path.split("/")[1], path) for path in files if path.startswith("scans/")]
    return Desk(records, scans, ["Mind the gap."])


def reading(records):
    found = [{"id": each.id, "version": each.version, **each.body} for each in records]
    return Reading(Answer(found=found), [each.evidence for each in records])


async def get(scope, query):
    record = await scope.get(query.kind, query.value)
    return reading([record] if record else [])


async def find(scope, query):
    await scope.get(CASE, scope.case_id)
    return reading(await scope.find(query.kind, query.value))


async def text(scope, query):
    found = await scope.text(query.value)
    return Reading(Answer(text=found.pages[0].text if found else ""))


async def look(scope, page):
    return Reading(Answer(), image=await scope.image(page.sha256, page.number))


async def misbehave(scope, trick):
    match trick.name:
        case "dirt":
            await scope.get(CASE, "a\x00\ud800")
            dirt = "a\x00b\ud800"
            answer = Answer(
                found=[{"key\x00": [dirt, float("inf")]}], text=dirt, number=float("nan")
            )
            return Reading(answer)
        case "flood":
            return Reading(Answer(text="x" * 3_000_000))
        case "hang":
            await asyncio.sleep(60)
        case "swallow":
            try:
                return reading([await scope.get(CASE, scope.case_id)])
            except Exception:
                return reading([])
    raise RuntimeError("Ada Lovelace \x00 \ud800")


TOOLS = Tools(
    recognises=lambda paths: "loans.json" in paths,
    expects="a file loans.json",
    wants=lambda path: path == "loans.json" or path.startswith("scans/"),
    import_desk=import_desk,
    tools=[
        Tool(ToolSpec("get", "A record by id.", Query, Answer), get),
        Tool(ToolSpec("find", "Records by key.", Query, Answer), find),
        Tool(ToolSpec("text", "A file's first page.", Query, Answer), text),
        Tool(ToolSpec("look", "A picture of a page.", Page, Answer), look),
        Tool(ToolSpec("misbehave", "What a tool should not do.", Trick, Answer), misbehave),
    ],
)
