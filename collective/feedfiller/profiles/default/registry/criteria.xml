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
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_source">
    <value key="title" i18n:translate="">Source</value>
    <value key="description" i18n:translate="">The site that published the article</value>
    <value key="enabled">True</value>
    <value key="sortable">True</value>
    <value key="operations">
      <element>plone.app.querystring.operation.selection.any</element>
      <element>plone.app.querystring.operation.selection.none</element>
    </value>
    <value key="vocabulary">collective.feedfiller.sources</value>
    <value key="group" i18n:translate="">Feeds</value>
  </records>
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_author">
    <value key="title" i18n:translate="">Author of the article</value>
    <value key="description" i18n:translate="">One author's whole name</value>
    <value key="enabled">True</value>
    <value key="sortable">False</value>
    <value key="operations">
      <element>plone.app.querystring.operation.string.is</element>
    </value>
    <value key="group" i18n:translate="">Feeds</value>
  </records>
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_language">
    <value key="title" i18n:translate="">Language of the article</value>
    <value key="description" i18n:translate="">As the page declares it</value>
    <value key="enabled">True</value>
    <value key="sortable">False</value>
    <value key="operations">
      <element>plone.app.querystring.operation.selection.any</element>
      <element>plone.app.querystring.operation.selection.none</element>
    </value>
    <value key="vocabulary">collective.feedfiller.languages</value>
    <value key="group" i18n:translate="">Feeds</value>
  </records>
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_license">
    <value key="title" i18n:translate="">Licence</value>
    <value key="description" i18n:translate="">The licence that the page names</value>
    <value key="enabled">True</value>
    <value key="sortable">False</value>
    <value key="operations">
      <element>plone.app.querystring.operation.selection.any</element>
      <element>plone.app.querystring.operation.selection.none</element>
    </value>
    <value key="vocabulary">collective.feedfiller.licenses</value>
    <value key="group" i18n:translate="">Feeds</value>
  </records>
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.fill_status">
    <value key="title" i18n:translate="">Fill status</value>
    <value key="description" i18n:translate="">Whether the whole article has been fetched</value>
    <value key="enabled">True</value>
    <value key="sortable">False</value>
    <value key="operations">
      <element>plone.app.querystring.operation.selection.any</element>
      <element>plone.app.querystring.operation.selection.none</element>
    </value>
    <value key="vocabulary">collective.feedfiller.statuses</value>
    <value key="group" i18n:translate="">Feeds</value>
  </records>
</registry>
