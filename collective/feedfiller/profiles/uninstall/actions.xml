<?xml version="1.0" encoding="utf-8"?>
<object name="portal_actions">
  <object name="object" meta_type="CMF Action Category">
    <object name="feed_status" remove="True" />
  </object>
  <object name="object_buttons" meta_type="CMF Action Category">
    <object name="update_feed_items" remove="True" />
    <object name="refill_stored" remove="True" />
    <object name="refill_network" remove="True" />
    <object name="teach_site" remove="True" />
    <object name="feed_digests" remove="True" />
    <object name="export_articles" remove="True" />
    <object name="feed_topics" remove="True" />
    <object name="import_pages" remove="True" />
  </object>
</object>
