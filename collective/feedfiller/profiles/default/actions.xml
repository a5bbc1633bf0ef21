<?xml version="1.0" encoding="utf-8"?>
<object xmlns:i18n="http://xml.zope.org/namespaces/i18n" name="portal_actions">
  <object name="object" meta_type="CMF Action Category">
    <object name="feed_status" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Feeds</property>
      <property name="url_expr">string:${object_url}/@@feed-status</property>
      <property name="icon_expr">string:rss</property>
      <property name="available_expr">context/@@feedfiller-state/is_folder|nothing</property>
      <property name="permissions">
        <element value="Modify portal content" />
      </property>
      <property name="visible">True</property>
    </object>
  </object>
  <object name="object_buttons" meta_type="CMF Action Category">
    <object name="update_feed_items" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Update feed items</property>
      <property name="url_expr">string:${object_url}/update_feed_items</property>
      <property name="icon_expr">string:arrow-repeat</property>
      <property name="available_expr">context/@@feedfiller-state/is_folder|nothing</property>
      <property name="permissions">
        <element value="feedfeeder: Update feed" />
      </property>
      <property name="visible">True</property>
    </object>
    <object name="refill_stored" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Refill from the stored page</property>
      <property name="url_expr">string:${object_url}/refill_feed_items</property>
      <property name="icon_expr">string:arrow-counterclockwise</property>
      <property name="available_expr">context/@@feedfiller-state/has_stored_pages|nothing</property>
      <property name="permissions">
        <element value="feedfeeder: Update feed" />
      </property>
      <property name="visible">True</property>
    </object>
    <object name="refill_network" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Refill from the web</property>
      <property name="url_expr">string:${object_url}/refill_feed_items?source=network</property>
      <property name="icon_expr">string:cloud-download</property>
      <property name="available_expr">context/@@feedfiller-state/can_be_filled|nothing</property>
      <property name="permissions">
        <element value="feedfeeder: Update feed" />
      </property>
      <property name="visible">True</property>
    </object>
    <object name="teach_site" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Teach this site</property>
      <property name="url_expr">string:${object_url}/@@feedfiller-teach</property>
      <property name="icon_expr">string:mortarboard</property>
      <property name="available_expr">context/@@feedfiller-state/has_own_pages|nothing</property>
      <property name="permissions">
        <element value="collective.feedfiller: Teach" />
      </property>
      <property name="visible">True</property>
    </object>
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
    <object name="export_articles" meta_type="CMF Action" i18n:domain="collective.feedfiller">
      <property name="title" i18n:translate="">Export articles</property>
      <property name="url_expr">string:${object_url}/@@feedfiller-export</property>
      <property name="icon_expr">string:download</property>
      <property name="available_expr">context/@@feedfiller-state/lists_articles|nothing</property>
      <property name="permissions">
        <element value="collective.feedfiller: Export" />
      </property>
      <property name="visible">True</property>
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
