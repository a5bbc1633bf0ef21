"""The role Feed editor, which manages feed folders without being a Manager.

Workflows decide who may view and edit content, and they do not know this role. So within a feed
folder it counts as Editor.
"""

from collections.abc import Iterator
from typing import Any

from Acquisition import aq_base, aq_chain, aq_inner
from borg.localrole.interfaces import ILocalRoleProvider
from plone import api
from plone.dexterity.interfaces import IDexterityContent
from plone.indexer import indexer
from Products.CMFPlone.CatalogTool import allowedRolesAndUsers
from Products.PluggableAuthService.PropertiedUser import PropertiedUser
from zope.component import adapter
from zope.interface import implementer

from collective.feedfiller.interfaces import IFeedsContainer

ROLE = "Feed editor"
TEACH = "collective.feedfiller: Teach"
PERMISSIONS = (
    "Add portal content",
    "feedfeeder: Add",
    "feedfeeder: Update feed",
    TEACH,
    "collective.feedfiller: View raw page",
)


@implementer(ILocalRoleProvider)
@adapter(IFeedsContainer)
class FeedEditors:
    """Gives the Editor role in a feed folder to each Feed editor there."""

    def __init__(self, folder: Any) -> None:
        self.folder = folder

    def getRoles(self, principal_id: str) -> tuple[str, ...]:
        manager = getattr(self.folder.acl_users, "portal_role_manager", None)
        everywhere = manager.getRolesForPrincipal(PropertiedUser(principal_id)) if manager else ()
        return ("Editor",) if ROLE in everywhere or principal_id in self._local() else ()

    def getAllRoles(self) -> list[tuple[str, tuple[str, ...]]]:
        return [(principal, ("Editor",)) for principal in self._local()]

    def _local(self) -> Iterator[str]:
        for content in map(aq_base, aq_chain(aq_inner(self.folder))):
            local_roles = getattr(content, "__ac_local_roles__", None) or {}
            yield from (principal for principal, roles in local_roles.items() if ROLE in roles)
            if getattr(content, "__ac_local_roles_block__", None):
                return


@indexer(IDexterityContent)
def allowed_roles_and_users(content: Any) -> list[str]:
    """Lets searches find what a Feed editor of the whole site may see."""
    allowed = allowedRolesAndUsers(content)()
    is_in_a_feed_folder = any(map(IFeedsContainer.providedBy, aq_chain(aq_inner(content))[:2]))
    return [*allowed, ROLE] if "Editor" in allowed and is_in_a_feed_folder else allowed


def grant_permissions() -> None:
    """Give the role its permissions. A role map would replace the roles that have them already."""
    site = api.portal.get()

    def roles_with(permission: str) -> set[str]:
        return {role["name"] for role in site.rolesOfPermission(permission) if role["selected"]}

    for permission in PERMISSIONS:
        # Whoever may manage the rules may teach them too.
        managers = roles_with("collective.feedfiller: Manage") if permission == TEACH else set()
        acquire = bool(site.acquiredRolesAreUsedBy(permission))
        site.manage_permission(
            permission, list(roles_with(permission) | managers | {ROLE}), acquire
        )
