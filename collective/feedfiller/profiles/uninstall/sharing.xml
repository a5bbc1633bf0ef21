<?xml version="1.0" encoding="utf-8"?>
<sharing>
  <role id="Feed editor" title="Can manage feeds" remove="True" />
</sharing>
