<?xml version="1.0" encoding="utf-8"?>
<componentregistry>
  <adapters>
    <adapter factory="collective.feedfiller.browser.credit.listing_object"
             for="Products.ZCatalog.interfaces.ICatalogBrain"
             provides="plone.app.contentlisting.interfaces.IContentListingObject"
             remove="True" />
  </adapters>
</componentregistry>
