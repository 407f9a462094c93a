"""Loads and saves a desk's settings files, and reads them as plain values."""

from collections.abc import Mapping
from typing import Any

from fastapi import Response

from casewright_approval.console.visits import Visit
from casewright_contracts.imports import ChangeSet, DeskFiles, SampleCases, SetupChoices
from casewright_contracts.values import Json, clean_text
from casewright_intake.yaml_files import dump_yaml, load_yaml
from casewright_runtime.http.problems import HttpProblem

POLICIES, DESK, NOTICE = "policies.yaml", "desk.yaml", "notice.txt"
IMPORT_SECONDS_MAX = 900


async def load(visit: Visit, version: int | None = None) -> DeskFiles:
    gateway = visit.console.clients.gateway
    return await gateway.get(visit.caller, "/v1/settings", DeskFiles, version=version)


async def load_if_any(visit: Visit) -> DeskFiles | None:
    try:
        stored = await load(visit)
    except HttpProblem as problem:
        if problem.code != "not_offered_by_pack":
            raise
        return None
    return stored if stored.files else None


async def choices(visit: Visit) -> SetupChoices:
    return await visit.console.clients.gateway.get(
        visit.caller, "/v1/settings/choices", SetupChoices
    )


async def samples(visit: Visit) -> SampleCases:
    return await visit.console.clients.gateway.get(visit.caller, "/v1/samples", SampleCases)


async def save(visit: Visit, pack: str, version: int, files: Mapping[str, str]) -> ChangeSet:
    """`version` is the one that was edited."""
    body = {"pack": pack, "settings": files, "settings_version": version}
    return await visit.console.clients.gateway.post(
        visit.caller, "/v1/imports", ChangeSet, json=body, timeout=IMPORT_SECONDS_MAX
    )


async def templates_page(visit: Visit, import_id: str = "") -> Response:
    return visit.page(
        "settings/templates.html",
        templates=(await choices(visit)).templates,
        samples=await samples(visit),
        stored=await load(visit),
        import_id=import_id,
    )


async def answers(visit: Visit) -> dict[str, str]:
    sent = (await visit.request.form()).items()
    return {
        name: clean_text(value).replace("\r\n", "\n").strip()
        for name, value in sent
        if isinstance(value, str)
    }


def document(files: Mapping[str, str], name: str) -> Any:
    """Every scalar in it is text. The gateway has checked its shape."""
    return _copy(load_yaml(name, files.get(name, "").encode())) or {}


def with_keys(files: Mapping[str, str], keys: Json) -> str:
    """The text of desk.yaml with these keys set, and those that are blank removed."""
    before = document(files, DESK)
    after = {key: value for key, value in (before | keys).items() if value}
    return files.get(DESK, "") if after == before else dump_yaml(after)


def as_list(value: object) -> list[Any]:
    """People leave out the brackets around a single item."""
    return value if isinstance(value, list) else [value] if value else []


def _copy(node: object) -> object:
    """Also parts what an alias has joined, so that an edit changes only one place."""
    if isinstance(node, dict):
        return {key: _copy(value) for key, value in node.items()}
    return [_copy(each) for each in node] if isinstance(node, list) else node
