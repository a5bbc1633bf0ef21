"""A publisher on loopback that serves what a test gives it, and pages and feeds to give it."""

import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def story(subject="piers", head="", tail=""):
    paragraphs = "".join(
        f"<p>On day {n} of the hearing on {subject}, the harbour board listened to the ferry "
        f"crews, and agreed that {subject} number {n} will be mended before the storms arrive.</p>"
        for n in range(1, 7)
    )
    return (
        f'<!doctype html><html lang="en"><head><title>All about {subject}</title>'
        f'<meta name="author" content="Harbour Desk">{head}</head><body>'
        '<nav><a href="/">Home</a> <a href="/weather">Weather</a></nav>'
        f"<main><article><h1>All about {subject}</h1>{paragraphs}{tail}</article></main>"
        "<footer><p>© 2026 Harbour Post Ltd</p></footer></body></html>"
    )


def rss(*entries, title="Harbour Post"):
    """A feed. Each entry is a dict of RSS elements, or the XML inside its <item>."""

    def inside(entry):
        if isinstance(entry, str):
            return entry
        return "".join(f"<{name}>{escape(text)}</{name}>" for name, text in entry.items())

    items = "".join(f"<item>{inside(entry)}</item>" for entry in entries)
    channel = f"<channel><title>{escape(title)}</title>{items}</channel>"
    return f'<?xml version="1.0"?><rss version="2.0">{channel}</rss>'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        routes = self.server.routes
        route = routes.get(self.path) or routes.get(self.path.partition("?")[0])
        route(self) if route else self.answer("Not found", status=404)

    def answer(self, body="", content_type="text/html; charset=utf-8", status=200, headers=None):
        content = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


class Publisher(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, address="127.0.0.1", tls=None):
        super().__init__((address, 0), Handler)
        self.host = f"{address}:{self.server_port}"
        self.scheme = "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = {}
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def url(self, path):
        return f"{self.scheme}://{self.host}{path}"

    def serve(self, path, body="", **how):
        """Answer `path` with `body`, or by calling it with the handler. Gives the address."""
        self.routes[path] = body if callable(body) else lambda handler: handler.answer(body, **how)
        return self.url(path)

    def hits(self, path):
        return sum(asked == path for asked, _ in self.requests)
