"""Headless Chromium, driven over its DevTools pipe."""

import json
import os
import shutil
import subprocess

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
]


class Browser:
    def __init__(self, profile):
        chromium = shutil.which("chromium")
        assert chromium, "install Debian's chromium"
        flags = [*CHROMIUM_FLAGS, f"--user-data-dir={profile}", "--remote-debugging-pipe"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # It refuses to start as root otherwise.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", chromium, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.buffered = b""
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait(60)

    def receive_message(self):
        while b"\0" not in self.buffered:
            chunk = self.process.stdout.read(1 << 20)
            assert chunk, "Chromium exited"
            self.buffered += chunk
        text, self.buffered = self.buffered.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while "id" not in (reply := self.receive_message()):
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def get_events(self, method):
        """Returns the events named `method` since the page was opened."""
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, *, width=1200, height=900, scheme="light", language="en-US"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        media = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=media)
        self.call("Emulation.setUserAgentOverride", userAgent="test", acceptLanguage=language)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.get_events("Page.loadEventFired"):
            self.receive_message()
        for _ in range(3):  # Charts are drawn a frame after their size is known.
            self.evaluate("new Promise(requestAnimationFrame)")

    def evaluate(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def map_nodes(self, selector, expression="node.textContent"):
        nodes = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"[...{nodes}].map((node) => {expression})")

    def type_text(self, selector, text):
        self.map_nodes(selector, "{ node.focus(); node.select(); }")
        self.call("Input.insertText", text=text)
