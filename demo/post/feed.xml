<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>The Harbour Post</title>
    <item>
      <title>Three piers to be rebuilt before the winter</title>
      <link>piers.html</link>
      <category>Harbour</category>
      <category>Money</category>
      <description>The harbour board has settled a dispute that ran for two summers.</description>
      <pubDate>Mon, 07 Sep 2026 08:30:00 GMT</pubDate>
    </item>
    <item>
      <title>The lighthouse lens turns again</title>
      <link>lighthouse.html</link>
      <category>Coast</category>
      <description>After eleven months in crates, all 252 prisms are back in place.</description>
      <pubDate>Sat, 05 Sep 2026 17:00:00 GMT</pubDate>
    </item>
    <item>
      <title>Seal count is the highest in thirty years</title>
      <link>seals.html</link>
      <category>Nature</category>
      <category>Coast</category>
      <description>Volunteers counted 412 grey seals on the outer sands.</description>
      <pubDate>Thu, 03 Sep 2026 06:15:00 GMT</pubDate>
    </item>
    <item>
      <title>The electric ferry makes her first crossing</title>
      <link>ferry.html</link>
      <category>Harbour</category>
      <description>She reached the island in 26 minutes, and nobody heard her come.</description>
      <pubDate>Tue, 01 Sep 2026 09:40:00 GMT</pubDate>
    </item>
  </channel>
</rss>
