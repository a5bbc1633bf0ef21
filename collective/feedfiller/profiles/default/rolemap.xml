<?xml version="1.0" encoding="utf-8"?>
<rolemap>
  <roles>
    <role name="Feed editor" />
  </roles>
  <permissions>
    <permission name="feedfeeder: Add" acquire="True">
      <role name="Manager" />
      <role name="Site Administrator" />
    </permission>
    <permission name="feedfeeder: Update feed" acquire="True">
      <role name="Manager" />
      <role name="Site Administrator" />
    </permission>
    <permission name="feedfeeder: Update all feeds" acquire="True">
      <role name="Manager" />
      <role name="Site Administrator" />
    </permission>
    <permission name="collective.feedfiller: View raw page" acquire="True">
      <role name="Manager" />
      <role name="Site Administrator" />
    </permission>
    <permission name="collective.feedfiller: Manage" acquire="True">
      <role name="Manager" />
      <role name="Site Administrator" />
    </permission>
    <permission name="collective.feedfiller: Export" acquire="True">
      <role name="Authenticated" />
      <role name="Manager" />
    </permission>
  </permissions>
</rolemap>
