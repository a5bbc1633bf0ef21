"""The upgrade step from profile version 1 to 2, and the import of a dump of version 1."""

from itertools import chain
from typing import Any

import transaction
from Acquisition import aq_base, aq_inner, aq_parent
from DateTime import DateTime
from plone import api

from collective.feedfiller.content import itemindex, roles, versions
from collective.feedfiller.content.fillable import IFillable
from collective.feedfiller.content.folder import FOLDER_TYPE
from collective.feedfiller.content.language import follow_language
from collective.feedfiller.content.origin import FORMAT, origin_of, remember
from collective.feedfiller.exporting import moving
from collective.feedfiller.interfaces import IFeedItem
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import desk_of
from collective.feedfiller.upgrades.format1 import convert, fit_in
from collective.feedfiller.upgrades.lines import converted_lines
from collective.feedfiller.worker.addresses import learn_site_url
from collective.feedfiller.worker.session import as_system_user
from collective.feedfiller.worker.tasks.folders import EachItemTask

ITEMS_IN_MEMORY = 500


def upgrade_site(setup_tool: Any = None) -> None:
    """Convert every item of format 1, and let the worker start. Running it again does nothing."""
    versions.add_modifier()
    itemindex.create_item_index()
    roles.grant_permissions()
    folders = [brain._unrestrictedGetObject() for brain in _find(portal_type=FOLDER_TYPE)]
    desk = desk_of(api.portal.get())
    for folder in folders:
        if desk and not desk.is_upgraded:
            lines = {name: getattr(aq_base(folder), name) for name in ("keep", "skip", "tags")}
            for name, converted in converted_lines(lines).items():
                setattr(folder, name, converted)
        follow_language(folder)
        folder.reindexObject(idxs=["allowedRolesAndUsers"])
    if folders:
        learn_site_url()
    with as_system_user():
        for number, brain in enumerate(list(_find(object_provides=IFillable.__identifier__)), 1):
            item = brain._unrestrictedGetObject()
            if origin_of(item).format < FORMAT:
                convert(item, _steps_in(getattr(aq_base(item), "workflow_history", {})))
                if IFeedItem.providedBy(item):
                    fit_in(item, folders)
            itemindex.note_change(item)
            if number % ITEMS_IN_MEMORY == 0:
                transaction.savepoint(optimistic=True)
    if desk:
        desk.upgrade()


class FolderImporter(moving.FolderImporter):
    """Imports a folder from plone.exportimport, and converts its lines if it is of format 1."""

    def __call__(self, validate_all: bool = False, data: Any = None, **options: Any) -> Any:
        if moving.KEY in data and "format" not in data[moving.KEY]:
            data = data | converted_lines(data)
        return super().__call__(validate_all, data, **options)


class ItemImporter(moving.ItemImporter):
    """Imports an item from plone.exportimport, and converts it if it is of format 1."""

    def __call__(self, validate_all: bool = False, data: Any = None, **options: Any) -> Any:
        item = super().__call__(validate_all, data, **options)
        if origin_of(item).format < FORMAT:
            # plone.exportimport restores these only afterwards.
            item.creation_date = DateTime(data["created"])
            convert(item, _steps_in(data.get("workflow_history", {})))
            if IFeedItem.providedBy(item) and desk_of(api.portal.get()):
                remember(item, placed=True)  # Spared, until it is known where it came from.
                requests.queue(aq_parent(aq_inner(item)), "upgrade", urgent=True)
        return item


class UpgradeTask(EachItemTask):
    """Ends the conversion of a folder's imported items."""

    def visit(self, item: Any) -> None:
        if IFeedItem.providedBy(item):
            fit_in(item, (one._unrestrictedGetObject() for one in _find(portal_type=FOLDER_TYPE)))


def _find(**query: Any) -> Any:
    return api.portal.get_tool("portal_catalog").unrestrictedSearchResults(**query)


def _steps_in(history: Any) -> list[dict[str, Any]]:
    return list(chain.from_iterable(history.values()))
