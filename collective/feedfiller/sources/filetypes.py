"""The media types of saved pages, by the endings of their names."""

FILE_TYPES = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".mhtml", ".mht"), "text/html"),
    ".pdf": "application/pdf",
    ".txt": "text/plain",
}
