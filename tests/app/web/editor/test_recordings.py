import io
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from soundalike.app.exchange.tables import read_table
from soundalike.app.workspace import incoming
from soundalike.app.workspace.label_table import LabelTable
from support.dashboard import text_of
from support.studies import tone_table


@pytest.fixture(scope="module")
def tones(tmp_path_factory):
    """The bytes of each file, by a path that names its speaker and system."""
    table = tone_table(tmp_path_factory.mktemp("tones"), systems=["alder"])
    paths = "demo/" + table["speaker"] + "/" + table["system"].replace("original", "studio") + "/ferry.wav"
    return {path: Path(file).read_bytes() for path, file in zip(paths, table["file"], strict=True)}


def zipped(files):
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def send(editor, files):
    for name, content in files.items():
        assert editor.upload("/edit/uploads", content, name=name).status_code == 200
    return editor.post("/edit/uploads/label")


def correct(editor, **form):
    return editor.post("/edit/recordings", revision=LabelTable.of(editor.folder).revision, **form)


def test_a_zip_is_labelled_corrected_heard_and_added_and_can_be_corrected_again(editor, tones):
    litter = {"__MACOSX/demo/._ferry.wav": b"x", "demo/notes.html": b"<script>", "demo/Icon\r": b""}
    send(editor, {"voices.zip": zipped(tones | litter)})
    assert list(editor.get("/edit/uploads").json()) == sorted(tones)
    editor.do("/edit/uploads/label", patterns="{speaker}/{system}/{item}.wav")
    assert "None of these is real speech" in editor.text("/edit/recordings")
    sound = editor.get("/edit/recordings/2")
    assert (sound.content, sound.headers["content-type"]) == (tones[min(tones)], "audio/wav")

    page = correct(editor, row="2", speaker="", add=True)
    assert page.status_code == 422
    assert "The labels, row 2" in text_of(page)
    assert str(editor.folder.root) not in page.text
    correct(
        editor, row="2", speaker="spk0", where="system", equals="studio", column="system", value="original"
    )
    assert correct(editor, add=True).status_code == 303
    assert "The study has 4 recordings" in text_of(editor.wait("/edit/recordings"))
    assert not incoming.Incoming(editor.folder).root.exists()
    assert editor.get("/edit/recordings/2").headers["content-type"] == "audio/wav"

    stale = LabelTable.of(editor.folder).revision
    correct(editor, where="speaker", equals="spk1", column="speaker_set", value="=accented", without="2")
    assert read_table(editor.folder.stimuli)["speaker_set"].tolist() == ["", "=accented", "=accented"]
    assert "Put this right first" in editor.text("/edit/recordings")
    before = editor.folder.stimuli.read_bytes()
    assert "changed meanwhile" in text_of(editor.post("/edit/recordings", revision=stale, row="2", item="x"))
    correct(editor, where="speaker", equals="spk1", column="file", value="/etc/hostname")
    assert editor.folder.stimuli.read_bytes() == before


def test_a_table_labels_the_uploads_however_it_spells_their_paths(editor, tones):
    table = (
        "Recordings\n\nFile;Speaker;System;Item;Reference\n"
        "C:\\Users\\ana\\demo\\spk0\\studio\\ferry.wav;Müller;original;ferry;\n"
        "./spk0/Alder/ferry.WAV;Müller;alder;ferry;C:\\Users\\ana\\demo\\spk0\\studio\\ferry.wav\n"
    )
    others = {"demo/ratings.csv": b"listener,rating\na,1\n", "demo/list.csv": table.encode("windows-1252")}
    assert "windows-1252" in text_of(send(editor, tones | others))
    editor.do("/edit/uploads/label", encoding="windows-1252")
    assert "labelled by demo/list.csv. Left out: 2 files" in editor.text("/edit/recordings")
    assert LabelTable.of(editor.folder).read()[["file", "speaker", "reference"]].to_numpy().tolist() == [
        ["demo/spk0/studio/ferry.wav", "Müller", ""],
        ["demo/spk0/alder/ferry.wav", "Müller", "demo/spk0/studio/ferry.wav"],
    ]


def test_a_table_cannot_name_audio_elsewhere_on_the_server(editor, tones, tmp_path):
    (tmp_path / "private.wav").write_bytes(tones[min(tones)])
    for file in (tmp_path / "private.wav", "../../../../private.wav", "spk9/alder/ferry.wav", "ferry.wav"):
        page = send(editor, tones | {"stimuli.csv": f"file,speaker,system,item\n{file},a,original,b\n"})
        assert "names audio that was not sent" in text_of(page)
        assert LabelTable.of(editor.folder) is None


@pytest.mark.parametrize(
    "name",
    ["../x.wav", "/tmp/x.wav", "a/../../x.wav", "..\\x.wav", "C:/x.wav", "nul.wav", "a/" * 20 + "x.wav"],
)
def test_no_upload_or_archive_writes_outside_its_place(editor, tmp_path, name):
    assert "cannot be taken" in editor.upload("/edit/uploads", b"x", name=name).json()["detail"]
    reply = editor.upload("/edit/uploads", zipped({"fine.wav": b"x", name: b"x"}), name="a.zip")
    assert "cannot be taken" in reply.json()["detail"]
    assert list(tmp_path.rglob("*.wav")) == []


def test_what_is_past_a_limit_or_no_recording_is_refused(editor, monkeypatch):
    def refusal(name, content):
        reply = editor.upload("/edit/uploads", content, name=name)
        assert reply.status_code == 422
        return reply.json()["detail"]

    monkeypatch.setattr(incoming, "MOST_FILES", 2)
    monkeypatch.setattr(incoming, "MOST_UNPACKED_BYTES", 10**6)
    assert "not audio" in refusal("page.html", b"<script>")
    assert "not audio" in refusal(".labels.csv", b"file\n/etc/hostname")
    assert "cannot be unpacked" in refusal("cut.zip", zipped({"a.wav": b"x"})[:30])
    assert "unpacks to more" in refusal("bomb.zip", zipped({"a.wav": bytes(2 * 10**6)}))
    assert "limit of 2 files" in refusal("many.zip", zipped({f"{n}.wav": b"x" for n in range(3)}))
    for name in ("a.wav", "a.wav", "b.wav"):
        assert editor.upload("/edit/uploads", b"x", name=name).status_code == 200
    assert "limit of 2 files" in refusal("c.wav", b"x")
    editor.do("/edit/uploads/discard")
    assert editor.get("/edit/uploads").json() == {}


def test_distances_are_checked_and_put_where_the_report_finds_them(editor):
    def upload(content):
        return editor.upload("/edit/measurements", content, table="distances", name="mine.csv")

    assert "with 1 row." in upload("Speaker;System;d_oo;d_oc\nspk0;alder;0,2;0,35\n").json()["message"]
    assert re.match(
        r"mine\.csv, row 2", upload("speaker,system,d_oo,d_oc\nspk0,alder,0.2,35\n").json()["detail"]
    )
    assert read_table(editor.folder.distances)["d_oc"].tolist() == ["0.35"]
    assert editor.upload("/edit/measurements", "a", table="settings", name="mine.csv").status_code == 422
    assert list(editor.folder.root.glob(".receiving*")) == []
