"""The settings, as @controlpanels/feedfiller.

plone.restapi needs a record for each setting, and new ones have none until the upgrade has run.
"""

from typing import Any

from plone.restapi.controlpanels import RegistryConfigletPanel
from plone.restapi.deserializer.controlpanels import ControlpanelDeserializeFromJson
from plone.restapi.serializer.controlpanels import ControlpanelSerializeToJson
from zope.component import adapter

from collective.feedfiller.actions.base import require_upgrade
from collective.feedfiller.settings import PREFIX, ISettings


class SettingsPanel(RegistryConfigletPanel):
    """Names the settings for plone.restapi."""

    schema = ISettings
    schema_prefix = PREFIX
    configlet_id = "feedfiller"
    configlet_category_id = "Products"


@adapter(SettingsPanel)
class SettingsSerializer(ControlpanelSerializeToJson):
    """Reads the settings of an upgraded site."""

    def __call__(self) -> dict[str, Any]:
        require_upgrade()
        return super().__call__()


@adapter(SettingsPanel)
class SettingsDeserializer(ControlpanelDeserializeFromJson):
    """Changes the settings of an upgraded site."""

    def __call__(self, mask_validation_errors: bool = True) -> None:
        require_upgrade()
        super().__call__(mask_validation_errors)
