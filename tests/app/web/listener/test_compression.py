import io

import av
import numpy as np
import pytest
import soundfile

from soundalike.app.study.folder import StudyFolder
from soundalike.app.web.listener import compression
from soundalike.app.web.listener.compression import flac_on_page


def test_a_recording_travels_sample_for_sample_without_its_tags_even_if_nothing_can_be_kept(tmp_path):
    folder = StudyFolder(tmp_path)
    samples = np.random.default_rng(1).integers(-32768, 32768, 4800).astype(np.int16)
    folder.played("abc").parent.mkdir(parents=True)
    with soundfile.SoundFile(folder.played("abc"), "w", 48000, 1) as file:
        file.artist = "alder"
        file.write(samples)
    folder.cache.write_text("not a folder")
    sent = flac_on_page(folder, [("abc", "test")], 0)
    received, rate = soundfile.read(io.BytesIO(sent), dtype="int16")
    assert (received.tolist(), rate) == (samples.tolist(), 48000)
    assert b"alder" not in sent


@pytest.mark.parametrize("most_block_bytes", [2**24 - 1, 1000])
def test_the_files_of_a_page_are_of_one_size_and_all_differ(tmp_path, monkeypatch, most_block_bytes):
    monkeypatch.setattr(compression, "_MOST_BLOCK_BYTES", most_block_bytes)
    folder, random = StudyFolder(tmp_path), np.random.default_rng(2)
    recordings = {
        "loud": random.integers(-9000, 9000, 9600).astype(np.int16),
        "faint": random.integers(-9, 9, 4800).astype(np.int16),
    }
    folder.played_audio.mkdir(parents=True)
    for name, samples in recordings.items():
        soundfile.write(folder.played(name), samples, 48000)
    page = [("loud", "reference"), ("faint", "test"), ("loud", "hidden_reference"), ("loud", "low_anchor")]
    files = [flac_on_page(folder, page, slot) for slot in range(len(page))]
    assert len(set(map(len, files))) == 1
    assert len(set(files)) == len(page)
    assert len(files[0]) < 1.01 * len(flac_on_page(folder, page[:1], 0))
    for (name, _), file in zip(page[:3], files, strict=False):
        with av.open(io.BytesIO(file)) as decoder:  # FFmpeg, as in Chromium.
            heard = np.concatenate([frame.to_ndarray()[0] for frame in decoder.decode(audio=0)])
        assert heard.tolist() == recordings[name].tolist()
