<?xml version="1.0" encoding="utf-8"?>
<registry>
  <records interface="collective.feedfiller.settings.ISettings" prefix="collective.feedfiller" />

  <record name="plone.displayed_types">
    <value purge="False">
      <element>FeedfeederFolder</element>
    </value>
  </record>
</registry>
