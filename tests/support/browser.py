"""Chromium, for the tests of the report and the review page."""

import os
import shutil
from contextlib import contextmanager

import pytest

MARKUP = "</script><img src=x onerror=alert(1)><!--$style&amp;"
LAPTOP, PHONE = 1366, 390


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path and not os.environ.get("CI"):
        pytest.skip("there is no chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class PageReader:
    def __init__(self, page):
        self.page = page

    def do(self, action, *arguments):
        """Waits until the page has dealt with it."""
        getattr(self.page, action)(*arguments)
        self.page.wait_for_selector("[aria-busy=false]")

    def texts(self, selector):
        return [text.replace("\xa0", " ") for text in self.page.locator(selector).all_text_contents()]

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def boxes(self, selector):
        return [found.bounding_box() for found in self.page.locator(selector).all()]
