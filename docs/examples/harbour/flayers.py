from collective.feedfiller import Flayer


class Post(Flayer):
    def body(self, page):
        return page.soup.select_one("div.story")

    def author(self, page):
        return page.soup.select(".signed b")
