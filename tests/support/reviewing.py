"""A run of invented invoices that need checking, and a user of the review page."""

import json
from contextlib import contextmanager

import harness
from tests.support.browser import MARKUP, PageReader
from tests.support.helpers import recorded

SCHEMA = """\
tables:
  Invoice:
    columns:
      Supplier: text
      Total: number
      Paid: [cash, card]
      Parties: {type: text, many: true}
  Lines:
    key: Item
    columns: {Amount: number}
"""
MISREAD = 6
"""The first documents. Each has one cell to check: most samples have Fern for the supplier Tern."""
DISPUTED, FAILED, MARKED_UP, CLEAN = range(MISREAD, MISREAD + 4)
HOLD_EDITS = """() => {
  const send = fetch;
  const gate = new Promise((open) => (window.letEditsGo = open));
  window.fetch = (path, options) =>
    path.startsWith("/api/edit") ? gate.then(() => send(path, options)) : send(path, options);
}"""


def invoice(number, supplier="Tern", lines=(("Taxi", 30), ("Hotel", 200)), **changed):
    head = {
        "Supplier": f"{supplier}{number}",
        "Total": 230,
        "Paid": "cash",
        "Parties": ["Ann", "Bo"],
    } | changed
    return json.dumps(
        {"Invoice": [head], "Lines": [{"Item": item, "Amount": amount} for item, amount in lines]}
    )


def invoices():
    """Each document's text and responses."""

    def text(number):
        return f"Supplier Tern{number}\nTaxi 30\nHotel 200\nTotal 230\nPaid in cash\nParties Ann and Bo"

    misread = [(text(n), [invoice(n, "Fern")] * 3 + [invoice(n)] * 2) for n in range(MISREAD)]
    return [
        *misread,
        (text(DISPUTED), [invoice(DISPUTED, Total=total) for total in (230, 230, None, None, None)]),
        (text(FAILED), ["No idea."] * 5),
        (text(MARKED_UP) + MARKUP, [invoice(MARKED_UP, MARKUP)] * 3 + [invoice(MARKUP)] * 2),
        (text(CLEAN), [invoice(CLEAN)] * 5),
    ]


def run_on(answers, schema=SCHEMA):
    return harness.run([*recorded(answers, schema), "selector=consensus", "export=true"], output="job")


class Reviewer(PageReader):
    def open(self, server, **address):
        self.page.goto("about:blank")
        self.do("goto", server.link + "".join(f"&{name}={value}" for name, value in address.items()))

    def rush(self, *steps):
        """A step is a key, or a list of texts to type. It does not wait for the page."""
        for step in steps:
            if isinstance(step, list):
                self.page.keyboard.type("".join(step))
            else:
                self.page.keyboard.press(step)

    def keys(self, *steps):
        self.rush(*steps)
        self.page.wait_for_selector("[aria-busy=false]")

    @contextmanager
    def edits_held(self):
        """Keeps edits from the server meanwhile. Playwright's routes miss a request that comes soon."""
        self.page.evaluate(HOLD_EDITS)
        yield
        self.page.evaluate("letEditsGo()")

    def close_dialog(self):
        self.rush("Escape")
        self.page.wait_for_selector("dialog", state="detached")

    @property
    def place(self):
        return self.text(".tables > .head h2"), self.text(".chosen h2")

    @property
    def status(self):
        return self.text(".status")

    @property
    def typed(self):
        return self.page.input_value("[name=value]")
