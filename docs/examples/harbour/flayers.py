from collective.feedfiller import Flayer


class Post(Flayer):
    def body(self, page):
        story = page.soup.select_one("div.story")
        for box in page.soup.select("div.story .see-also"):
            box.decompose()
        return story

    def author(self, page):
        return page.soup.select(".signed b")

    def copyright(self, page):
        return page.soup.select_one("p.rights")

    def next_page(self, page):
        link = page.soup.select_one("a.onward")
        return link["href"] if link else None
