<?xml version="1.0" encoding="utf-8"?>
<object name="FeedFeederItem">
  <property name="global_allow">True</property>
</object>
