<?xml version="1.0" encoding="utf-8"?>
<!-- Plone's listings and its content browser look up a type's icon by these names. -->
<registry>
  <record name="plone.icon.contenttype/feedfeederfolder">
    <field type="plone.registry.field.TextLine"><title>Feed folder</title></field>
    <value>++plone++bootstrap-icons/rss.svg</value>
  </record>
  <record name="plone.icon.contenttype/feedfeederitem">
    <field type="plone.registry.field.TextLine"><title>Feed item</title></field>
    <value>++plone++bootstrap-icons/newspaper.svg</value>
  </record>
</registry>
