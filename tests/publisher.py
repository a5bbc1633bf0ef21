from collective.feedfiller.testing import Publisher, rss, story

__all__ = ["Publisher", "rss", "story"]
