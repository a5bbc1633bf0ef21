"""Fitting the behavior's fields into a type's add and edit forms."""

from plone.z3cform.fieldsets.extensible import FormExtender

# Each of the behavior's fields, and the names under which a type may have it already.
TWINS = {"IFillable.link": {"link", "remoteUrl"}, "IFillable.text": {"text"}}


class DropTwinFields(FormExtender):
    """Two widgets for one attribute would overwrite each other."""

    def update(self) -> None:
        forms = (self.form, *self.form.groups)
        fields = {key: field for form in forms for key, field in form.fields.items()}
        for ours in TWINS.keys() & fields.keys():
            others = {field.field.__name__ for key, field in fields.items() if key != ours}
            if others & TWINS[ours]:
                self.remove(ours)
