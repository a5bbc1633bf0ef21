"""Works on plain texts, with no Plone: queries, languages, copies of a story, and topics."""
