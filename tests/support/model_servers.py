"""A local test double of Anthropic's Messages API and of OpenAI's two APIs, on one port.

    with ModelServer(lambda asked: calls(("conclude", {"code": "complete"}))) as server:
        environment = server.env("anthropic:claude-sonnet-4-6")

It runs in a thread of its own, so it serves async tests and subprocesses alike.
"""

import asyncio
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

KEY = "test-key-of-no-provider"
ANTHROPIC = "anthropic:claude-sonnet-4-6"
OPENAI = "openai:gpt-4.1"
LOCAL = "openai:local-model"
"""Has no known price, so it is free."""


@dataclass(frozen=True)
class Asked:
    """A request, in the same terms for both providers."""

    provider: str
    model: str
    system: str
    text: str
    functions: dict[str, Any]
    """The schema of each function's arguments, by its name."""
    images: list[str]
    """In base64."""
    as_json: bool
    max_tokens: int
    has_key: bool
    body: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class Reply:
    calls: Sequence[tuple[str, Any]] = ()
    """Names and arguments. Arguments that are a `str` go out as they are, valid JSON or not."""
    text: str = ""
    thinking: str = ""
    finish: Literal["normal", "length", "refusal", "pause"] = "normal"
    usage: tuple[int, int] | None = (200, 50)
    """Input and output tokens."""
    delay: float = 0
    until_held: int = 0
    """Wait, before the delay, until the server has held this many requests at once."""
    status: int = 200
    """From 400 on the body is the provider's error, with `text` as its message."""
    error_code: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    raw: bytes | None = None
    """The whole body."""
    hang_up: bool = False


Script = Callable[[Asked], Reply]


def calls(*made: tuple[str, Any], **more: Any) -> Reply:
    return Reply(calls=made, **more)


def in_turn(*replies: Reply) -> Script:
    """Gives these replies in order, and the last from then on."""
    left = list(replies)
    return lambda asked: left.pop(0) if len(left) > 1 else left[0]


class ModelServer:
    def __init__(self, script: Script | Reply | None = None) -> None:
        self.script = script or Reply(text="Nothing is scripted.")
        """May be replaced at any time. What it raises is raised again when the server closes."""
        self.requests: list[Asked] = []
        self.limited = 0
        """How many of them it has answered with 429."""
        self.held = 0
        self.most_held = 0
        self.url = ""
        self._errors: list[Exception] = []
        self._listening = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def env(self, model: str | None = ANTHROPIC, fallback: str | None = None) -> dict[str, str]:
        """Points both providers here, whatever the surrounding environment says."""
        usual = {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
        }
        return {
            **usual,
            **{f"CASEWRIGHT_{name}": value for name, value in usual.items()},
            "CASEWRIGHT_MODEL": model or "",
            "CASEWRIGHT_FALLBACK_MODEL": fallback or "",
            "no_proxy": "127.0.0.1,localhost",
        }

    def __enter__(self) -> "ModelServer":
        self._thread.start()
        assert self._listening.wait(10)
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(10)
        if self._errors:
            raise self._errors[0]

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._converse, "127.0.0.1", 0, backlog=2048)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        self._listening.set()
        await self._closing.wait()
        server.close()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
                while response := await self._respond(await _read(reader)):
                    writer.write(response)
                    await writer.drain()
        except Exception as error:
            self._errors.append(error)
        finally:
            writer.close()

    async def _respond(self, asked: Asked) -> bytes | None:
        self.requests.append(asked)
        reply = self.script if isinstance(self.script, Reply) else self.script(asked)
        self.limited += reply.status == 429 and not reply.error_code
        self.held += 1
        self.most_held = max(self.most_held, self.held)
        while self.most_held < reply.until_held:
            await asyncio.sleep(0.25)
        await asyncio.sleep(reply.delay)
        self.held -= 1
        if reply.hang_up:
            return None
        body = json.dumps(_body(asked, reply)).encode() if reply.raw is None else reply.raw
        headers = {"content-type": "application/json", "content-length": len(body), **reply.headers}
        lines = [f"HTTP/1.1 {reply.status} Scripted", *(f"{k}: {v}" for k, v in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode() + body


async def _read(reader: asyncio.StreamReader) -> Asked:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
    body = json.loads(await reader.readexactly(int(headers["content-length"])))
    assert not body.get("stream"), "The double does not stream."
    path = first.split()[1].partition("?")[0]
    keys = (headers.get(name, "") for name in ("x-api-key", "api-key", "authorization"))
    has_key = any(key.removeprefix("Bearer ") == KEY for key in keys)
    if path == "/v1/messages":
        return _asked_of_anthropic(body, has_key)
    if path == "/v1/responses":
        return _asked_for_a_response(body, has_key)
    assert path == "/v1/chat/completions" or path.startswith("/openai/deployments/"), path
    return _asked_of_openai(body, has_key)


def _blocks(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(blocks: Sequence[dict[str, Any]]) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] == "text")


def _said_by(body: dict[str, Any], *roles: str) -> list[dict[str, Any]]:
    return [b for m in body["messages"] if m["role"] in roles for b in _blocks(m["content"])]


def _asked_of_anthropic(body: dict[str, Any], has_key: bool) -> Asked:
    user = _said_by(body, "user")
    return Asked(
        provider="anthropic",
        model=body["model"],
        system=_text(_blocks(body.get("system", ""))),
        text=_text(user),
        functions={tool["name"]: tool["input_schema"] for tool in body.get("tools", ())},
        images=[block["source"]["data"] for block in user if block["type"] == "image"],
        as_json=False,
        max_tokens=body["max_tokens"],
        has_key=has_key,
        body=body,
    )


def _asked_of_openai(body: dict[str, Any], has_key: bool) -> Asked:
    user = _said_by(body, "user")
    functions = {t["function"]["name"]: t["function"]["parameters"] for t in body.get("tools", ())}
    if wanted := body.get("response_format"):
        choices = wanted["json_schema"]["schema"]["properties"]["calls"]["items"]["anyOf"]
        fields = [choice["properties"] for choice in choices]
        functions = {each["name"]["enum"][0]: each["arguments"] for each in fields}
    return Asked(
        provider="openai",
        model=body["model"],
        system=_text(_said_by(body, "system", "developer")),
        text=_text(user),
        functions=functions,
        images=[b["image_url"]["url"].partition(",")[2] for b in user if b["type"] == "image_url"],
        as_json=bool(wanted),
        max_tokens=body.get("max_tokens") or body["max_completion_tokens"],
        has_key=has_key,
        body=body,
    )


def _asked_for_a_response(body: dict[str, Any], has_key: bool) -> Asked:
    return Asked(
        provider="responses",
        model=body["model"],
        system=body.get("instructions") or "",
        text=json.dumps(body["input"]),
        functions={tool["name"]: tool["parameters"] for tool in body.get("tools", ())},
        images=[],
        as_json=False,
        max_tokens=body["max_output_tokens"],
        has_key=has_key,
        body=body,
    )


def _response(asked: Asked, reply: Reply) -> dict[str, Any]:
    output = [
        {"type": "function_call", "call_id": "call_1", "name": name, "arguments": json.dumps(a)}
        for name, a in reply.calls
    ]
    used = dict(zip(("input_tokens", "output_tokens"), reply.usage or (0, 0), strict=True))
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1_700_000_000,
        "model": asked.model,
        "status": "completed",
        "output": output,
        "usage": used | {"total_tokens": sum(used.values())},
    }


_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def _body(asked: Asked, reply: Reply) -> dict[str, Any]:
    if reply.status < 400:
        shapes = {"anthropic": _message, "openai": _completion, "responses": _response}
        return shapes[asked.provider](asked, reply)
    error = {"type": _ERROR_TYPES.get(reply.status, "api_error"), "message": reply.text}
    if asked.provider == "anthropic":
        return {"type": "error", "error": error, "request_id": "req_1"}
    return {"error": {**error, "param": None, "code": reply.error_code}}


def _message(asked: Asked, reply: Reply) -> dict[str, Any]:
    content: list[dict[str, Any]] = []
    if reply.thinking:
        content.append({"type": "thinking", "thinking": reply.thinking, "signature": "c2ln"})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    # Every call has the same id, as with some real servers.
    content += [
        {"type": "tool_use", "id": "toolu_1", "name": n, "input": a} for n, a in reply.calls
    ]
    reasons = {"length": "max_tokens", "refusal": "refusal", "pause": "pause_turn"}
    message = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": asked.model,
        "content": content,
        "stop_reason": reasons.get(reply.finish, "tool_use" if reply.calls else "end_turn"),
        "stop_sequence": None,
    }
    if reply.usage:
        message["usage"] = {"input_tokens": reply.usage[0], "output_tokens": reply.usage[1]}
    return message


def _completion(asked: Asked, reply: Reply) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": reply.text or None, "refusal": None}
    written = [(name, a if isinstance(a, str) else json.dumps(a)) for name, a in reply.calls]
    if written and asked.as_json:
        each = [f'{{"name": {json.dumps(name)}, "arguments": {a}}}' for name, a in written]
        message["content"] = f'{{"calls": [{", ".join(each)}]}}'
    elif written:
        message["tool_calls"] = [
            {"id": "call_1", "type": "function", "function": {"name": name, "arguments": a}}
            for name, a in written
        ]
    if reply.thinking:
        message["reasoning_content"] = reply.thinking
    reasons = {"length": "length", "refusal": "content_filter", "pause": "length"}
    reason = reasons.get(reply.finish, "tool_calls" if "tool_calls" in message else "stop")
    completion = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1_700_000_000,
        "model": asked.model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
    }
    if reply.usage:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        completion["usage"] = dict(zip(names, (*reply.usage, sum(reply.usage)), strict=True))
    return completion
