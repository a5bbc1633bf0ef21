<?xml version="1.0" encoding="utf-8"?>
<object name="Collection">
  <property name="view_methods" purge="False">
    <element value="feed-cards.html" remove="True" />
  </property>
</object>
