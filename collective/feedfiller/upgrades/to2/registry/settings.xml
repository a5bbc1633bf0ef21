<?xml version="1.0" encoding="utf-8"?>
<registry>
  <record interface="collective.feedfiller.settings.ISettings" field="classic_url"
          name="collective.feedfiller.classic_url" />
</registry>
