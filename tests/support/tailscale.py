"""A stand-in for the `tailscale` program, which reaches no network."""

import json
import sys

HOST = "laptop.example.ts.net"
_PROGRAM = f"""#!{sys.executable}
import json, pathlib, signal, sys, time
here = pathlib.Path(__file__).parent
state, words, funnel = json.loads((here / "state.json").read_text()), sys.argv[1:], here / "funnel.json"
if state.get("error"):
    sys.exit(state["error"])
if words == ["status", "--json"]:
    print(json.dumps({{"BackendState": state["backend"], "Self": {{"DNSName": state["name"]}}}}))
elif words == ["funnel", "status", "--json"]:
    print(funnel.read_text() if funnel.exists() else "{{}}")
elif state.get("refusal"):
    sys.exit(state["refusal"])
else:
    address, handler = "{HOST}:443", {{"Proxy": f"http://127.0.0.1:{{int(words[1])}}"}}
    session = {{"Web": {{address: {{"Handlers": {{"/": handler}}}}}}, "AllowFunnel": {{address: True}}}}
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        (here / "new").write_text(json.dumps({{"Foreground": {{"1": session}}}}))
        (here / "new").rename(funnel)
        print("Available on the internet:", flush=True)
        time.sleep(300)
    finally:
        funnel.unlink()
"""


def install(folder, **state):
    """Returns the file that exists while the public link is open."""
    folder.mkdir()
    (folder / "tailscale").write_text(_PROGRAM)
    (folder / "tailscale").chmod(0o755)
    (folder / "state.json").write_text(json.dumps({"backend": "Running", "name": f"{HOST}.", **state}))
    return folder / "funnel.json"
