"""Redraw docs/page.png from the demo's report. It needs the test dependencies, and `chromium` on the PATH."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import anygood

PICTURE = Path(__file__).parents[1] / "docs" / "page.png"
WIDTH = 1200

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.25)
    page.set_content(anygood.demo().to_html())
    height = page.locator(".flag").nth(1).bounding_box()["y"]
    page.screenshot(path=PICTURE, full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
