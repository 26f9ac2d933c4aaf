import io

import numpy as np
import soundfile

from soundalike.app.study.folder import StudyFolder
from soundalike.app.web.listener.compression import flac_of


def test_a_recording_travels_sample_for_sample_without_its_tags_even_if_nothing_can_be_kept(tmp_path):
    folder = StudyFolder(tmp_path)
    samples = np.random.default_rng(1).integers(-32768, 32768, 4800).astype(np.int16)
    folder.played("abc").parent.mkdir(parents=True)
    with soundfile.SoundFile(folder.played("abc"), "w", 48000, 1) as file:
        file.artist = "alder"
        file.write(samples)
    folder.cache.write_text("not a folder")
    sent = flac_of(folder, "abc", "test")
    received, rate = soundfile.read(io.BytesIO(sent), dtype="int16")
    assert (received.tolist(), rate) == (samples.tolist(), 48000)
    assert b"alder" not in sent
