"""Text starts at the side at which its script does."""

import pytest
import transaction

GAPS = """element => {
  const range = document.createRange();
  range.selectNodeContents(element);
  const [text, box] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
  return [text.left - box.left, box.right - text.right];
}"""


@pytest.mark.parametrize(("title", "side"), [("الميناء الجديد", 1), ("The new harbour", 0)])
def test_a_headline_is_aligned_by_its_script(item, page, log_in, title, side):
    item.title = title
    item.reindexObject()
    transaction.commit()
    log_in()
    for content, headline in [(item, "#content h1"), (item.aq_parent, ".feed-entry h2")]:
        page.goto(content.absolute_url())
        gaps = page.locator(headline).first.evaluate(GAPS)
        assert gaps[side] < 2 < gaps[1 - side], headline
