"""Headless Chromium, driven through ChromeDriver's own HTTP interface."""

import contextlib
import json
import os
import shutil
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from tests.integration.isolation import serving

TAB, ENTER = "\ue004", "\ue007"

_PORT = 9515
_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--window-size=1280,900"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)


class Browser:
    def __init__(self, profile):
        flags = [*_FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        options = {"binary": shutil.which("chromium"), "args": flags}
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "WARNING"}}
        self._url = f"http://127.0.0.1:{_PORT}/session"
        self._url += "/" + self.post("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def post(self, path, **body):
        """An open alert fails whatever is asked next."""
        try:
            with urlopen(Request(self._url + path, json.dumps(body).encode()), timeout=120) as reply:
                return json.load(reply)["value"]
        except HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    def open(self, url):
        self.post("/url", url=url)

    def value(self, expression):
        return self.post("/execute/sync", script=f"return {expression}", args=[])

    def each(self, selector, field="innerText"):
        """Of the elements that can be seen."""
        seen = f"[...document.querySelectorAll({json.dumps(selector)})].filter(one => one.checkVisibility())"
        return self.value(f"{seen}.map(one => one.{field})")

    def press(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.post("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def devtools(self, command, **parameters):
        return self.post("/goog/cdp/execute", cmd=command, params=parameters)

    def prefer(self, scheme):
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def resize(self, width):
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)

    def complaints(self):
        """Script errors, failed requests and breaches of the content policy, since the last call."""
        return [entry["message"] for entry in self.post("/se/log", type="browser")]


@contextlib.contextmanager
def chromium(folder):
    with serving(["chromedriver", f"--port={_PORT}"], _PORT, folder / "chromedriver.log"):
        yield Browser(folder / "profile")
