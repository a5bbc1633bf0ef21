<?xml version="1.0" encoding="utf-8"?>
<object name="portal_catalog">
  <index name="fill_status" meta_type="FieldIndex">
    <indexed_attr value="fill_status" />
  </index>
  <index name="article_date" meta_type="DateIndex">
    <property name="index_naive_time_as_local">True</property>
  </index>
  <column value="fill_status" />
  <column value="article_date" />
  <column value="article_author" />
  <column value="article_source" />
</object>
