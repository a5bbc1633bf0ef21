<?xml version="1.0" encoding="utf-8"?>
<object name="portal_catalog">
  <column value="article_license" />
  <column value="duplicate_of" />
  <column value="fill_failure" />
</object>
