"""The commands for a folder's topics. They work as those in `commands` do."""

from typing import Any

from zExceptions import BadRequest, Unauthorized

from collective.feedfiller.actions.base import require_upgrade
from collective.feedfiller.actions.commands import Parameters
from collective.feedfiller.content.fillable import can_edit
from collective.feedfiller.content.paths import content_at, path_of
from collective.feedfiller.i18n import _
from collective.feedfiller.interfaces import IFeedItem
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.queue import Kind
from collective.feedfiller.search.selection import Selection
from collective.feedfiller.tagging.examples import mark
from collective.feedfiller.tagging.topics import Topics

NAME_LENGTH = 80
_CHOICES = {"like": True, "unlike": False, "unmark": None}


def name_in(parameters: Parameters) -> str:
    """Return the topic's `name`, as a tag is written."""
    name = parameters.get("name", "")
    return " ".join(name.split()) if isinstance(name, str) else ""


def save(folder: Any, parameters: Parameters) -> str:
    """Make the topic `name` if it is new, and mark the items in `like`, `unlike` and `unmark`."""
    require_upgrade()
    topics, name = Topics(folder), name_in(parameters)
    if not 0 < len(name) <= NAME_LENGTH or not name.isprintable():
        limit = {"count": NAME_LENGTH}
        raise BadRequest(_("Give the topic a name of up to ${count} characters.", mapping=limit))
    if name not in topics.examples and len(topics.examples) >= LIMITS.topics_per_folder:
        limit = {"count": LIMITS.topics_per_folder}
        raise BadRequest(_("A folder can have ${count} topics at most.", mapping=limit))
    marks = [
        (_item(folder, one), choice)
        for key, choice in _CHOICES.items()
        for one in _listed(parameters.get(key))
    ]
    choices = {item.getId(): choice for item, choice in marks}
    if any(choices[item.getId()] is not choice for item, choice in marks):
        raise BadRequest(_("An item can be marked in only one way."))
    topics.switch_on()
    topics.examples.setdefault(name, ())
    for item, choice in marks:
        mark(folder, item, name, choice)
    return _("The topic is saved.")


def delete(folder: Any, parameters: Parameters) -> str:
    """Delete the topic `name`, and the tags that it gave."""
    topics, name = Topics(folder), name_in(parameters)
    if name not in topics.examples:
        raise BadRequest(_("This folder has no such topic."))
    del topics.examples[name]
    requests.queue(folder, Kind.APPLY_SETTINGS, urgent=True)
    return _("The topic is deleted. Its tag stays only where an editor gave it.")


def show_similar(folder: Any, parameters: Parameters) -> str:
    """Switch similar articles on, or with `enabled` false off, in a folder that has no topics."""
    require_upgrade()
    topics = Topics(folder)
    if parameters.get("enabled", True) not in (False, "false"):
        topics.switch_on()
        return _("Each item will show similar articles.")
    if topics.examples:
        raise BadRequest(_("A folder that has topics always shows similar articles."))
    topics.switch_off()
    return _("Items no longer show similar articles.")


def _listed(value: Any) -> list[str]:
    return list(map(str, value if isinstance(value, list) else [value] if value else []))


def _item(folder: Any, name: str) -> Any:
    """By its id in the folder, or by its UID."""
    found = Selection.inside(folder)
    by_id = found.where(found.column("path") == f"{path_of(folder)}/{name}")
    for item in map(content_at, (by_id or found.having([name])).column("path")):
        if not can_edit(item):
            raise Unauthorized
        if IFeedItem.providedBy(item):
            return item
    raise BadRequest(_("This folder has no item ${name}.", mapping={"name": name[:100]}))
