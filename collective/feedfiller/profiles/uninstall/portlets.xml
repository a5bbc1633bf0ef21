<?xml version="1.0" encoding="utf-8"?>
<portlets>
  <portlet addview="collective.feedfiller.Stories" remove="True" />
</portlets>
