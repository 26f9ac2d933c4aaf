"""Use the dashboard as a browser would, through any httpx client."""

import html
import re
import time
from urllib.parse import parse_qs, urlsplit

from fastapi.testclient import TestClient

from soundalike.app.store.dashboard.accounts import sign_in_token
from soundalike.app.web.lab.application import LabApplication
from soundalike.app.web.server import create_app

PASSWORD = "a long enough password"


def text_of(response):
    """A page's words, with single spaces between them."""
    assert response.status_code < 500, response.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


class Dashboard:
    """Paths are those after `/dashboard`."""

    def __init__(self, client, prefix="", lab=None):
        self.client, self.prefix, self.root = client, prefix, f"{prefix}/dashboard"
        self.lab = lab

    def study(self, name):
        """The same browser, at a study of this lab."""
        return Dashboard(self.client, f"{self.prefix}/s/{name}", self)

    def get(self, path="", **query):
        return self.client.get(self.root + path, params=query or None, follow_redirects=False)

    def text(self, path="", **query):
        response = self.get(path, **query)
        assert response.status_code == 200, response.text
        return text_of(response)

    @property
    def csrf(self):
        if self.lab:
            return self.lab.csrf
        page = self.get("/accounts")
        page = page if page.status_code == 200 else self.get("/sign-in")
        return re.search(r'name="csrf" value="(\w+)"', page.text)[1]

    @property
    def signed_in(self):
        return self.get("/accounts").status_code == 200

    def post(self, path, **form):
        return self.client.post(self.root + path, data={"csrf": self.csrf, **form}, follow_redirects=False)

    def do(self, path, **form):
        response = self.post(path, **form)
        assert response.status_code == 303, text_of(response)
        return self

    def use_link(self, link):
        return self.do("/sign-in/link", token=parse_qs(urlsplit(link).query)["token"][0])

    def publish(self, **choices):
        """Each choice is `kind_subject="correction"` or `"new"`."""
        fingerprint = re.search(r'name="fingerprint" value="(\w+)"', self.get("/publish").text)[1]
        choices = {key.replace("_", ":", 1): choice for key, choice in choices.items()}
        return self.post("/publish", fingerprint=fingerprint, **choices)

    def upload(self, path, content, **query):
        headers = {"x-csrf-token": self.csrf}
        return self.client.put(self.root + path, content=content, params=query, headers=headers)

    def wait_for_job(self, seconds=180):
        deadline = time.monotonic() + seconds
        while "data-busy" in self.get("/downloads", reveal=1).text:
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def make(self, job):
        """`csv`, `excel` or `report`."""
        self.do(f"/downloads/{job}").wait_for_job()


class Served:
    """A study served in this process. `lab` takes it as listeners, and `owner` used the sign-in link."""

    def __init__(self, lab, public_url=None):
        self.lab, self.store, self.folder = lab, lab.store, lab.store.folder
        self.app = create_app(lab.store, public_url)
        self.owner = self.browser().do("/sign-in/link", token=sign_in_token(lab.store))

    def browser(self, address="visitor"):
        site = self.app.state.hosted.site
        origin = (site.public_url or "http://testserver").removesuffix(site.prefix)
        return Dashboard(TestClient(self.app, base_url=origin, client=(address, 1)), site.prefix)

    def account(self, name, role):
        """A browser signed in to a new account."""
        self.owner.do("/accounts", name=name, password=PASSWORD, role=role)
        return self.browser().do("/sign-in", name=name, password=PASSWORD)


class ServedLab:
    """A lab served in this process. `admin` has made the first account."""

    def __init__(self, lab):
        self.lab, self.app = lab, LabApplication(lab)
        token = sign_in_token(lab.store)
        self.admin = self.browser().do("/sign-in/first", token=token, name="admin", password=PASSWORD)

    def browser(self):
        site = self.lab.own.site
        origin = (site.public_url or "http://testserver").removesuffix(site.prefix)
        return Dashboard(TestClient(self.app, base_url=origin), site.prefix)

    def account(self, name):
        self.admin.do("/accounts", name=name, password=PASSWORD, role="member")
        return self.browser().do("/sign-in", name=name, password=PASSWORD)
