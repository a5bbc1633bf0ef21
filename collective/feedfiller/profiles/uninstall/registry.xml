<?xml version="1.0" encoding="utf-8"?>
<registry>
  <records interface="collective.feedfiller.settings.ISettings" prefix="collective.feedfiller"
           remove="True" />
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_date" remove="True" />
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_source" remove="True" />
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_author" remove="True" />
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_language" remove="True" />
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.article_license" remove="True" />
  <records interface="plone.app.querystring.interfaces.IQueryField"
           prefix="plone.app.querystring.field.fill_status" remove="True" />
  <record name="plone.icon.contenttype/feedfeederfolder" remove="True" />
  <record name="plone.icon.contenttype/feedfeederitem" remove="True" />
</registry>
