<?xml version="1.0" encoding="utf-8"?>
<object name="FeedfeederFolder" meta_type="Dexterity FTI">
  <property name="global_allow">False</property>
  <property name="allowed_content_types" />
</object>
