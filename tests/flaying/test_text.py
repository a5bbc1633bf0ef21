import pytest

from collective.feedfiller.flaying.text import fair_length, plain_text, words_in


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<h2>Costs</h2>\n<p>Oak  and\n<b>st</b>eel</p>", "Costs\nOak and steel"),
        ("<p>Run</p><pre>if low:\n    wait()</pre>", "Run\nif low:\n    wait()"),
        ("<table><tr><td>North</td><td>120</td></tr></table>", "North 120"),
        ('<p><a title="a>b">&lt;b&gt;</a> &amp;amp;</p>', "<b> &amp;"),
        ("<ruby>桟<rp>(</rp><rt>さん</rt><rp>)</rp></ruby>橋", "桟橋"),
        ("<p>Hafen\xadmei&shy;ster</p>", "Hafenmeister"),
    ],
)
def test_plain_text(html, text):
    assert plain_text(html) == text


@pytest.mark.parametrize(
    ("text", "words", "length"),
    [
        ("The north pier is closed.", 5, 25),
        ("北の桟橋は金曜日まで閉鎖されます。", 8, 48),
        ("ท่าเรือปิดถึงวันศุกร์", 5, 30),
        ("Die Fähre fährt", 3, 15),
    ],
)
def test_scripts_without_spaces_are_counted_fairly(text, words, length):
    assert (len(words_in(text)), fair_length(text)) == (words, length)
