"""The add-on's settings."""

from plone.app.registry.browser.controlpanel import ControlPanelFormWrapper, RegistryEditForm

from collective.feedfiller.i18n import _
from collective.feedfiller.settings import PREFIX, ISettings


class SettingsForm(RegistryEditForm):
    schema = ISettings
    schema_prefix = PREFIX
    label = _("Feed filler")


class ControlPanel(ControlPanelFormWrapper):
    form = SettingsForm
