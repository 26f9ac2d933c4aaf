"""`--share`, against a stand-in for Tailscale. No request leaves loopback."""

import json
import signal
from functools import partial

import httpx
import pytest

from soundalike.app.store.store import Store
from soundalike.app.store.tables import listeners
from soundalike.app.study.settings import Settings
from soundalike.app.web import sharing
from soundalike.app.web.launch import announcement
from soundalike.app.workspace.lab_folder import LabFolder
from soundalike.stimuli.errors import InputError, UnavailableError
from support import tailscale
from support.inline import command
from support.server import LabServer, Server
from support.studies import NO_SCREENING, PAPER_BLOCK, tone_study

PUBLIC = f"https://{tailscale.HOST}/"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Nothing but the stand-in can be found, even on a computer that has Tailscale."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(sharing, "_MAC_APP", tmp_path / "no app")
    return lambda **state: tailscale.install(tmp_path / "bin", **state)


def test_a_shared_study_has_a_public_link_keeps_visitors_apart_and_closes_the_link(install, tmp_path):
    funnel = install()
    with Server(tone_study(tmp_path, screening=NO_SCREENING), "--share") as server:
        assert server.listener_link == PUBLIC
        assert server.sign_in_link.startswith(f"{PUBLIC}dashboard/sign-in?token=")
        assert f"http://127.0.0.1:{server.port}" in funnel.read_text()
        for address in ("192.0.2.1", "192.0.2.2"):  # Reserved for documentation, and only ever a header.
            relayed = {"host": tailscale.HOST, "x-forwarded-for": address, "x-forwarded-proto": "https"}
            cookie = httpx.get(server.url, headers=relayed).headers["set-cookie"]
            assert "Secure" in cookie
            consent = {"agreed": True, "language": "en", "version": 1}
            relayed["cookie"] = cookie.partition(";")[0]
            httpx.post(f"{server.url}api/consent", headers=relayed, json=consent).raise_for_status()
        assert httpx.get(f"{server.url}dashboard").status_code == 303, "loopback has no privileges"
    assert not funnel.exists()
    with Store(server.folder) as store, store.read() as transaction:
        assert len({row.address for row in transaction.execute(listeners.select())}) == 2


def test_a_shared_lab_closes_its_link_with_its_terminal(install, tmp_path):
    funnel = install()
    in_a_terminal = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with LabServer(LabFolder(tmp_path / "lab"), "--share", preexec_fn=in_a_terminal) as server:
        assert server.listener_link == f"{PUBLIC}s/NAME/"
        server.process.send_signal(signal.SIGHUP)
        server.process.communicate(timeout=30)
    assert not funnel.exists()
    assert "Traceback" not in server.log


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (None, "is not installed"),
        ({"error": "failed to connect to local tailscaled"}, "Start its app.*failed to connect"),
        ({"backend": "NeedsLogin"}, "not signed in"),
        ({"backend": "Stopped"}, "turned off"),
        ({"name": ""}, "MagicDNS"),
        ({"refusal": "Funnel not available"}, "Funnel and HTTPS must be allowed"),
    ],
)
def test_each_missing_step_is_explained(install, capfd, state, message):
    if state:
        install(**state)
    with pytest.raises(UnavailableError, match=message), sharing.shared(8000):
        pass
    assert ("Funnel not available" in capfd.readouterr().err) == ("refusal" in (state or ()))


def test_what_tailscale_already_serves_is_left_alone(install):
    funnel = install()
    funnel.write_text(json.dumps({"Web": {f"{tailscale.HOST}:443": {"Handlers": {}}}}))
    with pytest.raises(UnavailableError, match="already serves"), sharing.shared(8000):
        pass
    assert funnel.exists()


def test_a_prolific_study_gets_no_link_that_only_this_computer_can_open():
    recruitment = {"mode": "prolific", "codes": {"completed": "DONE", "screened_out": "OUT"}}
    settings = Settings(blocks=[PAPER_BLOCK], recruitment=recruitment)
    link, _, why = announcement(settings, "http://127.0.0.1:8000", "token")
    assert link == "Listeners: http://127.0.0.1:8000/"
    assert why.startswith("There is no link for Prolific yet. Only this computer")
    link, _ = announcement(settings, PUBLIC.rstrip("/"), "token")
    assert link.startswith(f"Listeners: {PUBLIC}?PROLIFIC_PID=")


def test_a_real_study_with_the_placeholder_consent_is_not_shared(install, tmp_path):
    funnel = install()
    with pytest.raises(InputError, match="still the placeholder"):
        command("serve", tone_study(tmp_path, rehearsal=False).root, "--share", "--port", 0)
    assert not funnel.exists()
