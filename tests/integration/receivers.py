"""A server on loopback whose answers a test sets."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def server(answer=lambda call: 204, tls=None):
    """`answer` gives a status, or that with headers and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            call = SimpleNamespace(path=self.path, headers=self.headers, body=body)
            made.calls.append(call)
            if (said := made.answer(call)) is not None:
                status, headers, content = (said, {}, b"") if isinstance(said, int) else said
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        if tls:
            made.socket = tls.wrap_socket(made.socket, server_side=True)
        made.calls, made.answer, made.url = [], answer, f"http://127.0.0.1:{made.server_port}"
        threading.Thread(target=made.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield made
        finally:
            made.shutdown()
