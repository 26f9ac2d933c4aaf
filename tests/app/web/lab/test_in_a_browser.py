from playwright.sync_api import expect

from soundalike.app.workspace.lab_folder import LabFolder
from support.browser import DESKTOP, PHONE, take_study, violations
from support.dashboard import PASSWORD
from support.server import LabServer
from support.studies import NO_SCREENING, write_settings

HOSTILE = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"


def settings(*labels):
    question = {"type": "similarity", "labels": labels}
    blocks = [{"questions": [question], "per_listener": 1, "practice": 0}]
    wording = {"consent": f"{HOSTILE} [link](javascript:alert(1))"}
    return {"title": HOSTILE, "wording": wording, "blocks": blocks, "screening": NO_SCREENING}


def test_a_lab_is_run_by_keyboard_from_its_printed_link(put_study, new_page, tmp_path):
    lab = LabFolder(tmp_path / "lab")
    put_study("moved-in", **settings("Low", "Hihg"))
    with LabServer(lab) as server:
        page = new_page(**DESKTOP)

        def press(name, role="button"):
            page.get_by_role(role, name=name, exact=True).press("Enter")

        def check_page(heading):
            expect(page.get_by_role("heading", level=1)).to_have_text(heading)
            page.set_viewport_size(PHONE["viewport"])
            assert not violations(page), heading
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, heading
            assert page.title() != "ran"
            page.set_viewport_size(DESKTOP["viewport"])

        page.goto(server.sign_in_link)
        check_page("Welcome to your lab")
        page.get_by_label("Name").fill("ana")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Make the account").dblclick()
        press("Take on moved-in")
        page.get_by_label("Name of the copy").fill("pilot")
        page.get_by_label("A rehearsal").last.check()
        press("Copy the study")
        page.goto(f"{server.url}s/pilot/dashboard/publish")
        check_page("Publish")

        server.folder, server.url = lab.study("pilot"), f"{server.url}s/pilot/"
        listener = new_page()
        listener.goto(server.url)
        expect(listener.get_by_role("heading")).to_have_text("This study is not open yet.")
        assert not violations(listener)
        draft = page.request.get(f"{server.url}dashboard/publish/preview").url
        take_study(new_page(), server, link=draft)
        press("Publish")
        check_page("Ready to recruit?")
        listener.reload()
        expect(listener.locator("#stage")).to_contain_text(HOSTILE)
        expect(listener.locator("#stage a[href^=javascript], #stage img")).to_have_count(0)
        take_study(listener, server, link=server.url)

        write_settings(server.folder, **settings("Low", "High"))
        press("Publish", "link")
        page.get_by_label("A correction").press("Space")
        check_page("Publish")
        press("Publish")
        expect(page.get_by_text("New listeners get version 2")).to_be_visible()
        press("Members", "link")
        check_page("Members")

        press("All studies", "link")
        press("Back up pilot")
        with page.expect_download() as download:
            press("backup.zip", "link")
        check_page("Downloads")
        press("All studies", "link")
        page.get_by_label("Backup").set_input_files(download.value.path())
        for name in ("pilot", "restored"):
            page.get_by_label("Name of the restored study").fill(name)
            press("Restore the backup")
            if name == "pilot":
                expect(page.locator("#restore [role=status]")).to_contain_text("The name pilot is taken")
        expect(page.locator(".figures")).to_contain_text("Retained 1", use_inner_text=True)

        press("All studies", "link")
        page.once("dialog", lambda dialog: dialog.accept())
        press("Archive pilot")
        expect(page.get_by_role("button", name="Bring back pilot")).to_be_visible()
        check_page("Studies")
    assert server.log == ""
