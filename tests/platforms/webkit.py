"""WebKitGTK through WebDriver, on a screen and a sound card of its own. Playwright cannot drive it."""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np

from support.ears import RATE
from support.server import free_port

_INSTALL = (
    "apt-get install --no-install-recommends webkit2gtk-driver xvfb pulseaudio "
    "gstreamer1.0-plugins-base gstreamer1.0-plugins-good"
)
_PATIENCE_SECONDS = 90
_SILENCE = 20
"""The largest 16-bit sample that is not taken for sound."""
_GATHER_ERRORS = """
window.errors = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  const note = (event) => errors.push(`${kind}: ${event.message ?? event.reason ?? event.blockedURI}`);
  addEventListener(kind, note, true);
}
"""


def until(condition, what):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.1)
    return result


class WebKit:
    def __init__(self, session, recording):
        self._session, self._recording = session, recording

    def _ask(self, command, **body):
        reply = self._session.post(command, json=body)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def open(self, url):
        """The driver cannot run a script before the page's own, so errors are gathered from its load on."""
        self._ask("url", url=url)
        loaded = "location.href == arguments[0] && document.readyState == 'complete'"
        until(lambda: self.evaluate(loaded, url), url)
        self._ask("execute/sync", script=_GATHER_ERRORS, args=[])

    def evaluate(self, expression, *arguments):
        return self._ask("execute/sync", script=f"return {expression}", args=arguments)

    def find(self, selector, within=None):
        """Waits until there is such an element."""
        script = "(arguments[1] ?? document).querySelector(arguments[0])"
        return until(lambda: self.evaluate(script, selector, within), selector)

    def find_all(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])]", selector)

    def click(self, element):
        """With the pointer, since only a user's gesture may start a sound."""
        self.evaluate("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", element)
        (reference,) = element.values()
        self._ask(f"element/{reference}/click")

    def press(self, element, keys):
        (reference,) = element.values()
        self._ask(f"element/{reference}/value", text=keys)

    def errors(self):
        return self.evaluate("window.errors")

    def sound_of(self, action):
        """The samples that reach the sound card from `action` until all is quiet again."""
        start = self._recording.stat().st_size // 2 * 2
        action()

        def finished_sound():
            samples = np.fromfile(self._recording, np.int16, offset=start)
            (loud,) = np.nonzero(np.abs(samples) > _SILENCE)
            if len(loud) and len(samples) - loud[-1] > RATE // 2:
                return [samples[loud[0] : loud[-1]] / 2**15]
            return None

        return until(finished_sound, "a sound")[0]


@contextmanager
def _running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def _is_ready(driver):
    with suppress(httpx.TransportError):
        return driver.get("status").is_success
    return False


@contextmanager
def webkit(scratch):
    """A new browser, whose files go into the folder `scratch`."""
    browser = next(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"), None)
    programs = ("WebKitWebDriver", "Xvfb", "pulseaudio", "parec")
    assert browser and all(map(shutil.which, programs)), f"On Debian, first run: {_INSTALL}"  # noqa: PT018
    recording, card = scratch / "heard.raw", scratch / "card"

    with ExitStack() as stack:
        screen = stack.enter_context(
            _running("Xvfb", "-displayfd", "1", "-screen", "0", "1280x1000x24", stdout=subprocess.PIPE)
        )
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": scratch,
            "XDG_RUNTIME_DIR": scratch,
            "DISPLAY": f":{int(screen.stdout.readline())}",
            "PULSE_SERVER": f"unix:{card}",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }

        def start(*command, output):
            file = stack.enter_context(output.open("ab"))
            stack.enter_context(_running(*command, env=environment, stdout=file))

        start(
            *("pulseaudio", "-n", "--exit-idle-time=-1"),
            f"--load=module-null-sink sink_name=ears norewinds=1 rate={RATE}",
            f"--load=module-native-protocol-unix socket={card}",
            output=scratch / "pulseaudio.txt",
        )
        until(card.exists, "the sound card")
        start(
            *("parec", "--device=ears.monitor", "--latency-msec=50"),
            *("--format=s16ne", "--channels=1", f"--rate={RATE}"),
            output=recording,
        )
        port = free_port()
        start("WebKitWebDriver", f"--port={port}", output=scratch / "driver.txt")

        driver = stack.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}/", timeout=_PATIENCE_SECONDS, trust_env=False)
        )
        until(lambda: _is_ready(driver), "WebKitWebDriver")
        wanted = {
            "pageLoadStrategy": "none",  # The driver sometimes misses the end of a load.
            "webkitgtk:browserOptions": {"binary": str(browser), "args": ["--automation"]},
        }
        opened = driver.post("session", json={"capabilities": {"alwaysMatch": wanted}})
        assert opened.is_success, opened.text
        session = driver.base_url.join(f"session/{opened.json()['value']['sessionId']}")
        stack.callback(driver.delete, session)
        driver.base_url = session
        yield WebKit(driver, recording)
