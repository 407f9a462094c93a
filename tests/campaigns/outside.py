"""The systems around the stack, on loopback: mail servers, a shop, a register and models.

Each keeps its own record of what reached it. The models are scripted test doubles.
"""

import asyncio
import json
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import Envelope

from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_contracts.values import Json
from tests.campaigns.dovecot import Dovecot
from tests.campaigns.pack import RATE

DESK = "desk"
"""The user whose mailbox the gateway reads."""

ANSWER_SECONDS = 0.02
"""Between acting and saying so: the moment in which a crash leaves an effect in doubt."""

_CASE_ID = re.compile(r"case-[a-z-]+-\d+")
_POLICY = re.compile(r"\brate\W+\d")


class Outside:
    def __init__(self, imap: Dovecot) -> None:
        self.smtp_port, self.http_port = free_port(), free_port()
        self.imap = imap
        self.url = f"http://{LOOPBACK}:{self.http_port}"
        self.taken: dict[str, list[int]] = {}
        """By case, the amount of each mail and booking."""
        self.calls: Counter[tuple[str, str]] = Counter()
        """By what was asked (`effect`, `outcome`, `register` or a model's name) and case."""
        self.held: set[tuple[str, str]] = set()
        """Such calls get no answer for as long as they are listed."""
        self._keys: dict[str, str] = {}
        self._lock = threading.Lock()

    @contextmanager
    def serving(self) -> Iterator[None]:
        smtp = Controller(self, hostname=LOOPBACK, port=self.smtp_port, ready_timeout=30)
        smtp.start()
        with _Server(self) as http:
            threading.Thread(target=http.serve_forever, daemon=True).start()
            try:
                yield
            finally:
                self.held.clear()
                http.shutdown()
                smtp.stop()

    async def handle_DATA(self, server: object, session: object, envelope: Envelope) -> str:
        case = envelope.rcpt_tos[0].partition("@")[0]
        subject = message_from_bytes(envelope.original_content or b"")["Subject"]
        with self._lock:
            self.taken.setdefault(case, []).append(int(subject))
            self.calls["effect", case] += 1
        await asyncio.sleep(ANSWER_SECONDS)
        while ("effect", case) in self.held:
            await asyncio.sleep(ANSWER_SECONDS)
        return "250 OK"

    def book(self, key: str, payment: Json) -> None:
        """Once for each key. A second key for the same case books again."""
        with self._lock:
            if key not in self._keys:
                self._keys[key] = payment["case_id"]
                self.taken.setdefault(payment["case_id"], []).append(payment["amount"])
        self.called("effect", payment["case_id"])

    def has_booked(self, key: str) -> bool:
        if case := self._keys.get(key):
            self.called("outcome", case)
        return case is not None

    def complete(self, request: Json) -> tuple[int, Json]:
        """A model reads, then concludes. `first` is retired in between; `wrong` overpays.

        `clerk` looks up, pays, and repeats what it has heard of that.
        """
        model, prompt = request["model"], json.dumps(request["messages"])
        case, has_read = _CASE_ID.findall(prompt)[0], _POLICY.search(prompt)
        self.called(model, case)
        if model == "first" and has_read:
            return 404, {"error": {"code": "model_not_found", "message": "It is retired."}}
        call: tuple[str, Json] = "read_policy", {"case_id": case}
        if has_read:
            call = "conclude", {"amount": RATE * 100 if model == "wrong" else RATE}
        heard = [each["content"] for each in request["messages"] if each["role"] == "tool"]
        if model == "clerk":
            paying = "pay", {"case_id": case, "amount": RATE}
            call = paying if heard else ("look_up", {"case_id": case})
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        calls = [{"id": "call_1", "type": "function", "function": function}]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
        if len(heard) > 1:
            message = {"role": "assistant", "content": heard[-1]}
        return 200, {
            "id": "1",
            "object": "chat.completion",
            "created": 0,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
            "usage": {"prompt_tokens": 300, "completion_tokens": 20, "total_tokens": 320},
        }

    def called(self, what: str, case: str) -> None:
        with self._lock:
            self.calls[what, case] += 1
        time.sleep(ANSWER_SECONDS)
        while (what, case) in self.held:
            time.sleep(ANSWER_SECONDS)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, outside: Outside) -> None:
        super().__init__((LOOPBACK, outside.http_port), _Handler)
        self.outside = outside


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        # Callers are killed on purpose.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        _, what, name = self.path.split("/")
        if what == "register":
            self.server.outside.called(what, name)
        self._answer(200 if what == "register" or self.server.outside.has_booked(name) else 404, {})

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"] or 0)
        content = self.rfile.read(length)
        if not content or len(content) < length:
            return
        if self.path == "/payments":
            self.server.outside.book(self.headers["Idempotency-Key"], json.loads(content))
            self._answer(201, {})
        else:
            self._answer(*self.server.outside.complete(json.loads(content)))

    def _answer(self, status: int, body: Json) -> None:
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        pass
