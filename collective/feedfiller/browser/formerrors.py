"""Opens the tab that has an error, in the forms of feed folders and items."""

from html import escape

from plone.app.layout.viewlets import ViewletBase

from collective.feedfiller.content.folder import FOLDER_TYPE
from collective.feedfiller.content.item import ITEM_TYPE


class FormErrors(ViewletBase):
    """Has a form open the tab that has an error."""

    def render(self) -> str:
        portal_type = getattr(self.view.form_instance, "portal_type", None)
        if self.request.method != "POST" or portal_type not in (FOLDER_TYPE, ITEM_TYPE):
            return ""
        script = f"{self.site_url}/++plone++collective.feedfiller/formerrors.js"
        return f'<script type="module" src="{escape(script)}"></script>'
