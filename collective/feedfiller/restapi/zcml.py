"""The directive feedfiller:services, which stands for several plone:service directives."""

from itertools import product
from typing import Any

from plone.base.interfaces import IPloneSiteRoot
from plone.rest.zcml import serviceDirective
from zope import schema
from zope.configuration import fields
from zope.interface import Interface

from collective.feedfiller.interfaces import IFeedfillerLayer


class IServicesDirective(Interface):
    """Registers one service for several HTTP methods."""

    names = fields.Tokens(value_type=schema.TextLine())
    methods = fields.Tokens(value_type=schema.TextLine())
    factory = fields.GlobalObject()
    permission = schema.TextLine()


def services(context: Any, names: list, methods: list, factory: type, permission: str) -> None:
    """Register one class as a service of the site, under each name and for each HTTP method."""
    for name, method in product(names, methods):
        where = {"for_": IPloneSiteRoot, "layer": IFeedfillerLayer, "name": name}
        serviceDirective(
            context, method, "application/json", factory, permission=permission, **where
        )
