<?xml version="1.0" encoding="utf-8"?>
<!-- The type stays addable, since Plone renames, moves and copies only what may be added. -->
<object xmlns:i18n="http://xml.zope.org/namespaces/i18n" name="FeedfeederFolder" i18n:domain="collective.feedfiller">
  <property name="description" i18n:translate="">Feed filler is not installed, so this folder stays empty.</property>
</object>
