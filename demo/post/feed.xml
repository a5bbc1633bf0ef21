<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>The Harbour Post</title>
    <item>
      <title>Three piers to be rebuilt before the winter</title>
      <link>piers.html</link>
      <description>The harbour board has settled a dispute that ran for two summers.</description>
      <pubDate>Mon, 07 Sep 2026 08:30:00 GMT</pubDate>
    </item>
    <item>
      <title>The lighthouse lens turns again</title>
      <link>lighthouse.html</link>
      <description>After eleven months in crates, all 252 prisms are back in place.</description>
      <pubDate>Sat, 05 Sep 2026 17:00:00 GMT</pubDate>
    </item>
    <item>
      <title>Seal count is the highest in thirty years</title>
      <link>seals.html</link>
      <description>Volunteers counted 412 grey seals on the outer sands.</description>
      <pubDate>Thu, 03 Sep 2026 06:15:00 GMT</pubDate>
    </item>
  </channel>
</rss>
