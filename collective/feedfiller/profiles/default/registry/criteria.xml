<?xml version="1.0" encoding="utf-8"?>
<registry xmlns:i18n="http://xml.zope.org/namespaces/i18n" i18n:domain="collective.feedfiller">
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_date">
    <value key="title" i18n:translate="">Date of the feed entry</value>
    <value key="description" i18n:translate="">When the story came out</value>
    <value key="enabled">True</value>
    <value key="sortable">True</value>
    <value key="operations">
      <element>plone.app.querystring.operation.date.lessThan</element>
      <element>plone.app.querystring.operation.date.largerThan</element>
      <element>plone.app.querystring.operation.date.between</element>
      <element>plone.app.querystring.operation.date.lessThanRelativeDate</element>
      <element>plone.app.querystring.operation.date.largerThanRelativeDate</element>
      <element>plone.app.querystring.operation.date.today</element>
      <element>plone.app.querystring.operation.date.beforeToday</element>
      <element>plone.app.querystring.operation.date.afterToday</element>
      <element>plone.app.querystring.operation.date.beforeRelativeDate</element>
      <element>plone.app.querystring.operation.date.afterRelativeDate</element>
    </value>
    <value key="group" i18n:translate="">Feeds</value>
  </records>
</registry>
