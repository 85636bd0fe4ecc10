"""A headless Chromium, for tests/*/browser_*.py. scripts/check-browser installs it."""

import os
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from support import ProgramTest


class BrowserTest(ProgramTest):
    def setUp(self):
        super().setUp()
        options = webdriver.ChromeOptions()
        for flag in (
            "--headless=new",
            "--no-sandbox",  # which cannot start as root, or in most containers
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.addCleanup(self.browser.quit)
        self.use_screen(1280)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Read in one step, since a live page may replace its elements at any time."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector
        )

    def wait_for(self, selector, part):
        self.wait_until(lambda: any(part in text for text in self.texts(selector)))

    def enter(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def use_scheme(self, scheme):
        """Makes the user prefer "light" or "dark"."""
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})

    def requests(self):
        """The URLs that the page has loaded or tried to, apart from its own."""
        return self.browser.execute_script(
            "return performance.getEntriesByType('resource').map(e => e.name)"
        )

    def errors(self):
        """What the console has shown in red since the last call."""
        return [e["message"] for e in self.browser.get_log("browser") if e["level"] == "SEVERE"]

    def use_screen(self, width, height=900):
        """A window cannot be made as narrow as a phone, so this emulates a screen."""
        self.width = width
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def screenshot(self, name):
        """Saves the whole page as NAME.png, if CLSWEEP_SCREENSHOTS names a folder."""
        if folder := os.environ.get("CLSWEEP_SCREENSHOTS"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            height = self.browser.execute_script("return document.documentElement.offsetHeight")
            self.use_screen(self.width, height)
            self.browser.save_screenshot(str(Path(folder) / f"{name}.png"))
            self.use_screen(self.width)
