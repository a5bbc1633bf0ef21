<?xml version="1.0" encoding="utf-8"?>
<layers>
  <layer name="collective.feedfiller" remove="True" />
</layers>
