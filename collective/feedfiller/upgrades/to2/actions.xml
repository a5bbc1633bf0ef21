<?xml version="1.0" encoding="utf-8"?>
<object name="portal_actions">
  <object name="object_buttons">
    <object name="teach_site">
      <property name="permissions">
        <element value="collective.feedfiller: Teach" />
      </property>
    </object>
  </object>
</object>
