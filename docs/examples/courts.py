from collective.feedfiller.sources.connectors import EventConnector


class Rulings(EventConnector):
    title = "Rulings of the Harbour Court"
    url = "http://127.0.0.1:8970/court"
    tag = "case"

    def element(self, element, page):
        if element.get("outcome") != "withdrawn":
            subject = element.findtext("subject")
            yield {
                "link": f"/articles/{subject.lower()}",
                "title": f"Case {element.get('number')}: {subject}",
                "outcome": element.get("outcome"),
            }
