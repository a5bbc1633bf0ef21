<?xml version="1.0" encoding="utf-8"?>
<object xmlns:i18n="http://xml.zope.org/namespaces/i18n"
        name="FeedfeederFolder"
        meta_type="Dexterity FTI"
        i18n:domain="collective.feedfiller">

  <property name="title" i18n:translate="">Feed folder</property>
  <property name="description" i18n:translate="">Collects the entries of feeds, each with its whole article.</property>
  <property name="icon_expr">string:rss</property>

  <property name="factory">FeedfeederFolder</property>
  <property name="klass">collective.feedfiller.content.folder.FeedFolder</property>
  <property name="schema">collective.feedfiller.content.folder.IFeedFolderFields</property>
  <property name="behaviors" purge="False">
    <element value="plone.dublincore" />
    <element value="plone.namefromtitle" />
    <element value="plone.shortname" />
    <element value="plone.excludefromnavigation" />
    <element value="plone.locking" />
  </property>

  <property name="add_permission">feedfeeder.Add</property>
  <property name="add_view_expr">string:${folder_url}/++add++FeedfeederFolder</property>
  <property name="global_allow">True</property>
  <property name="filter_content_types">True</property>
  <property name="allowed_content_types">
    <element value="FeedFeederItem" />
  </property>

  <property name="immediate_view">view</property>
  <property name="default_view">feed-folder.html</property>
  <property name="default_view_fallback">True</property>
  <property name="view_methods">
    <element value="feed-folder.html" />
  </property>

  <alias from="(Default)" to="(dynamic view)" />
  <alias from="edit" to="@@edit" />
  <alias from="sharing" to="@@sharing" />
  <alias from="view" to="(selected layout)" />

  <action action_id="view" category="object" title="View" url_expr="string:${object_url}"
          icon_expr="string:toolbar-action/view" condition_expr="" visible="True">
    <permission value="View" />
  </action>
  <action action_id="edit" category="object" title="Edit" url_expr="string:${object_url}/edit"
          icon_expr="string:toolbar-action/edit" condition_expr="" visible="True">
    <permission value="Modify portal content" />
  </action>

</object>
