"""Made-up publishers for the examples, on loopback: python publishers.py [PORT]"""

import json
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SUBJECTS = ["Piers", "Ferries", "Dredging", "Lighthouses", "Seals"]
CHANNELS = {"one": "Harbour One", "two": "Harbour Two", "kids": "Harbour Kids"}
SHOWS = {"06:00": "Tide Tables", "20:15": "The Pilots", "23:30": "Night Ferry", "01:00": "Fog"}
OPENSEARCH = "http://a9.com/-/spec/opensearch/1.1/"


def page(title, body):
    head = f"<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>"
    menu = '<nav><a href="/ministry">News</a> <a href="/guide">Guide</a></nav>'
    return "text/html", f"{head}{menu}<main><h1>{title}</h1>{body}</main>"


def article(name):
    sentence = f"The board heard the crews on {escape(name)}, and agreed to act before the winter. "
    return page(f"All about {escape(name)}", f"<p>{sentence * 3}</p>" * 4)


def ministry(query):
    first = int(query.get("from", 0))
    # As on many real pages, the list's items are never closed.
    stories = "".join(
        f'<li class="story"><h2><a href="/articles/{name.lower()}">Rules on {name}</a></h2>'
        f'<span class="date">{9 - number}. März 2026, 10:30 Uhr</span>'
        f'<p class="teaser">What changes for {name.lower()}.</p>'
        f'<span class="file">File no. M-{number}</span>'
        for number, name in list(enumerate(SUBJECTS))[first : first + 3]
    )
    more = '<a rel="next" href="?from=3">Older</a>' if first == 0 else ""
    return page("Ministry of Harbours", f"<ul>{stories}</ul>{more}")


def tenders(query):
    first = 2 * (int(query["page"]) - 1)
    results = [
        {"slug": name.lower(), "name": f"Works on {name.lower()}", "lots": ["North", "South"]}
        | {"opened": f"0{number + 1}/03/2026"}
        for number, name in list(enumerate(SUBJECTS))[first : first + 2]
    ]
    return "application/json", json.dumps({"results": results})


def engine(query):
    template = "/search?q={searchTerms}&amp;start={startIndex?}&amp;n={count?}"
    return "application/opensearchdescription+xml", (
        f'<OpenSearchDescription xmlns="{OPENSEARCH}"><ShortName>Harbour Search</ShortName>'
        f'<Url type="application/rss+xml" template="{template}"/></OpenSearchDescription>'
    )


def search(query):
    start, words = int(query["start"]), escape(query["q"])
    items = "".join(
        f"<item><title>{name} and {words}</title><link>/articles/{name.lower()}</link></item>"
        for name in SUBJECTS[start - 1 : start + 1]
    )
    return "application/rss+xml", (
        f'<rss xmlns:os="{OPENSEARCH}"><channel><title>Search: {words}</title>'
        f"<os:totalResults>{len(SUBJECTS)}</os:totalResults><os:startIndex>{start}</os:startIndex>"
        f"<os:itemsPerPage>2</os:itemsPerPage>{items}</channel></rss>"
    )


def guide(query):
    if "channel" not in query:
        links = (
            f'<a class="channel" data-id="{key}" href="/guide?channel={key}">{name}</a>'
            for key, name in CHANNELS.items()
        )
        return page("Channels", " ".join(links))
    rows = (
        f'<tr><td class="time">{time}<td><a href="/show?at={time}">{name}</a>'
        for time, name in SHOWS.items()
    )
    return page(CHANNELS[query["channel"]], f"<table>{''.join(rows)}</table>")


def show(query):
    name = SHOWS[query["at"]]
    cast = '<ul class="cast"><li>The pilot<li>The cook</ul>'
    return page(name, f'<p class="plot">Tonight on {name}: wind &amp; rain.</p>{cast}')


def court(query):
    cases = "".join(
        f'<case number="{number}" outcome="{"upheld" if number % 2 else "withdrawn"}">'
        f"<subject>{name}</subject></case>"
        for number, name in enumerate(SUBJECTS, 1)
    )
    return "application/xml", f"<register>{cases}</register>"


PAGES = {f"/{one.__name__}": one for one in (ministry, tenders, engine, search, guide, show, court)}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path.startswith("/articles/"):
            kind, text = article(address.path.rpartition("/")[2])
        elif address.path in PAGES:
            kind, text = PAGES[address.path](dict(parse_qsl(address.query)))
        else:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


if __name__ == "__main__":
    port = int(sys.argv[1]) if sys.argv[1:] else 8970
    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()
