"""A report in headless Chromium, used as a person would."""
import json
import os
import re
import shutil
import time

import pytest


def data_of(path):
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', path.read_text())[1])


def start():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1280,2400",
                 "remote-debugging-pipe"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")

    class Service(webdriver.chrome.service.Service):
        """By address, since a bare chroot does not know the name localhost."""
        service_url = property(lambda self: f"http://127.0.0.1:{self.port}")

        def is_connectable(self):
            return webdriver.common.utils.is_connectable(self.port, "127.0.0.1")

    return webdriver.Chrome(service=Service(driver), options=options)


class Page:
    def __init__(self, browser):
        self.browser, self.run, self.devtools = browser, browser.execute_script, browser.execute_cdp_cmd

    def open(self, path, width=1280, scheme="light", scripts=True):
        self.devtools("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        self.devtools("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.resize(width, settle=False)
        self.browser.get(path.as_uri())
        if scripts:
            self.settle()

    def resize(self, width, settle=True):
        self.devtools("Emulation.setDeviceMetricsOverride",
                      {"width": width, "height": 1000, "deviceScaleFactor": 1, "mobile": False})
        if settle:
            self.settle()

    def settle(self):
        """Plots are drawn with the frame after the one that learns of a change."""
        self.browser.execute_async_script(
            "setTimeout(() => requestAnimationFrame(() => requestAnimationFrame(arguments[0])))")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression):
        return self.run(f"return [...document.querySelectorAll(arguments[0])].map((node) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def rows(self, table):
        return self.each(f"{table} tbody tr", "[...node.cells].map((cell) => cell.textContent)")

    def column(self, heading, table="#table-qps"):
        return [row[self.texts(f"{table} th").index(heading)] for row in self.rows(table)]

    def click(self, selector, text=""):
        """The first match that holds the text."""
        node = self.run("""const node = [...document.querySelectorAll(arguments[0])].find(
            ({textContent}) => textContent.includes(arguments[1]));
            node.scrollIntoView({block: "center"});
            return node""", selector, text)
        node.click()
        self.settle()

    def press(self, *keys):
        from selenium.webdriver import ActionChains, Keys
        ActionChains(self.browser).send_keys(*(getattr(Keys, key, key) for key in keys)).perform()
        self.settle()

    def touch(self, selector, *shares):
        """One finger, at these shares of the element's width in turn."""
        box = self.run("arguments[0].scrollIntoView({block: 'center'}); return arguments[0].getBoundingClientRect()",
                       self.find(selector))
        self.settle()
        for step, share in enumerate(shares):
            point = {"x": box["x"] + box["width"] * share, "y": box["y"] + box["height"] / 2}
            self.devtools("Input.dispatchTouchEvent",
                          {"type": "touchMove" if step else "touchStart", "touchPoints": [point]})
        if len(shares) > 1:
            time.sleep(0.2)  # A finger that lifts in motion flings, and the next tap only stops that.
        self.devtools("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def search(self, words):
        self.run("const box = document.querySelector('input[type=search]'); box.focus(); box.select()")
        self.devtools("Input.insertText", {"text": words})

    def panel(self):
        """The title of the one that is open, or None."""
        return (self.texts("dialog[open] h2") or [None])[0]

    def figures(self):
        return dict(zip(self.texts("dialog dt"), self.texts("dialog dd")))
