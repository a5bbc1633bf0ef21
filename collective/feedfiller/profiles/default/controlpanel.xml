<?xml version="1.0" encoding="utf-8"?>
<object xmlns:i18n="http://xml.zope.org/namespaces/i18n" name="portal_controlpanel"
        i18n:domain="collective.feedfiller">
  <configlet action_id="feedfiller" appId="collective.feedfiller" category="Products"
             title="Feed filler" url_expr="string:${portal_url}/@@feedfiller-controlpanel"
             icon_expr="string:rss" condition_expr="" visible="True" i18n:attributes="title">
    <permission>collective.feedfiller: Manage</permission>
  </configlet>
</object>
