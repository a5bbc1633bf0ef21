<?xml version="1.0" encoding="utf-8"?>
<object name="portal_types">
  <object name="FeedfeederFolder" meta_type="Dexterity FTI" />
  <object name="FeedFeederItem" meta_type="Dexterity FTI" />
</object>
