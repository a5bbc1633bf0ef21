"""The one gate that all HTML passes before it is stored or shown."""

import nh3

from collective.feedfiller.urls import absolute

_TAGS = """a abbr b bdi bdo blockquote br caption cite code col colgroup dd del details dfn div dl dt
em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rp rt ruby s samp
small span strong sub summary sup table tbody td tfoot th thead time tr u ul var"""
_DROPPED = "script style template title svg iframe object select textarea button noembed noframes"
_ATTRIBUTES = {
    "*": {"dir", "lang"},
    "a": {"href", "title"},
    "img": {"src", "alt", "width", "height"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    "time": {"datetime"},
}


def sanitize(html: str, base_url: str) -> str:
    """`html` with nothing active in it, and with absolute addresses."""

    def checked(tag: str, attribute: str, value: str) -> str | None:
        return absolute(value, base_url) or None if attribute in ("href", "src") else value

    return nh3.clean(
        html,
        tags=set(_TAGS.split()),
        clean_content_tags=set(_DROPPED.split()),
        attributes=_ATTRIBUTES,
        attribute_filter=checked,
        url_schemes={"http", "https"},
        link_rel="nofollow noopener noreferrer",
        set_tag_attribute_values={"img": {"referrerpolicy": "no-referrer", "loading": "lazy"}},
    ).strip()
