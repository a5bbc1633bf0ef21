<?xml version="1.0" encoding="utf-8"?>
<object xmlns:i18n="http://xml.zope.org/namespaces/i18n" name="portal_actions">
  <object name="object_buttons">
    <object name="feed_digests" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Digests</property>
      <property name="url_expr">string:${object_url}/@@feedfiller-digests</property>
      <property name="icon_expr">string:envelope</property>
      <property name="available_expr">context/@@feedfiller-state/lists_articles|nothing</property>
      <property name="permissions">
        <element value="feedfeeder: Update feed" />
      </property>
      <property name="visible">True</property>
    </object>
    <object name="teach_site">
      <property name="permissions">
        <element value="collective.feedfiller: Teach" />
      </property>
    </object>
    <object name="feed_topics" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Topics</property>
      <property name="url_expr">string:${object_url}/@@feedfiller-topics</property>
      <property name="icon_expr">string:tags</property>
      <property name="available_expr">context/@@feedfiller-state/is_folder|nothing</property>
      <property name="permissions">
        <element value="Modify portal content" />
      </property>
      <property name="visible">True</property>
    </object>
    <object name="import_pages" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Import pages</property>
      <property name="url_expr">string:${object_url}/@@feedfiller-import</property>
      <property name="icon_expr">string:upload</property>
      <property name="available_expr">context/@@feedfiller-state/is_folder|nothing</property>
      <property name="permissions">
        <element value="feedfeeder: Update feed" />
      </property>
      <property name="visible">True</property>
    </object>
  </object>
</object>
