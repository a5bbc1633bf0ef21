<?xml version="1.0" encoding="utf-8"?>
<rolemap>
  <roles>
    <role name="Feed editor" />
  </roles>
  <permissions />
</rolemap>
