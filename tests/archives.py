"""Makes the archives that people import."""

from io import BytesIO
from zipfile import ZipFile, ZipInfo

from warcio import StatusAndHeaders, WARCWriter


def zip_of(files):
    with ZipFile(out := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content)
    return out.getvalue()


def warc_of(pages):
    """`pages` maps addresses to HTML, or to a status and a content type."""
    writer = WARCWriter(out := BytesIO())
    for url, page in pages.items():
        status, kind, body = (200, "text/html", page) if isinstance(page, str) else (*page, "x")
        headers = [("Content-Type", kind), ("Set-Cookie", "a=b")]
        record = writer.create_warc_record(
            url,
            "response",
            BytesIO(body.encode()),
            length=len(body.encode()),
            http_headers=StatusAndHeaders(f"{status} OK", headers, "HTTP/1.1"),
        )
        writer.write_record(record)
    return out.getvalue()
