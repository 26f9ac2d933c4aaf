import av
import numpy as np
import pytest
import soundfile

from soundalike.stimuli import audio
from soundalike.stimuli.errors import InputError
from support.tones import tone

# ITU-R BS.1770: a full-scale sine at 997 Hz measures -3.01 LUFS, so -23 LUFS is an amplitude of 0.1.
AMPLITUDE_AT_MINUS_23 = 0.1


def write_m4a(path, stereo, rate):
    with av.open(path, "w") as media:
        stream = media.add_stream("aac", rate=rate)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(stereo.T), format="fltp", layout="stereo")
        frame.sample_rate = rate
        media.mux([*stream.encode(frame), *stream.encode()])


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".ogg", ".m4a"])
def test_every_format_becomes_mono_at_one_rate_and_level(tmp_path, suffix):
    path = tmp_path / f"录音{suffix}"
    left = tone(amplitude=0.6, seconds=1, rate=44100)
    (write_m4a if suffix == ".m4a" else soundfile.write)(path, np.column_stack([left, 0 * left]), 44100)
    samples = audio.standardise(path, sample_rate=16000, loudness=-23)
    assert samples.shape == (pytest.approx(16000, abs=800),)  # AAC pads its last frame.
    assert np.abs(np.fft.rfft(samples, 16000)).argmax() == 997
    assert samples[2000:14000].std() * 2**0.5 == pytest.approx(AMPLITUDE_AT_MINUS_23, rel=0.03)


def levelled(tmp_path, samples, loudness):
    soundfile.write(tmp_path / "in.wav", samples, 16000, subtype="FLOAT")
    return audio.standardise(tmp_path / "in.wav", sample_rate=16000, loudness=loudness)


@pytest.mark.parametrize(("seconds", "amplitude"), [(0.1, 0.9), (0.4, 0.003)])
def test_short_and_quiet_clips_reach_the_target(tmp_path, seconds, amplitude):
    samples = levelled(tmp_path, tone(seconds=seconds, amplitude=amplitude), -23)
    assert samples.max() == pytest.approx(AMPLITUDE_AT_MINUS_23, rel=0.02)


def test_a_peak_limits_the_gain_and_is_never_clipped(tmp_path):
    quiet = tone(amplitude=0.01)
    quiet[100] = 0.5
    quiet -= quiet.mean()
    expected = quiet * 10 ** (-1 / 20) / quiet.max()
    np.testing.assert_allclose(levelled(tmp_path, quiet, -14), expected, atol=1e-6)


def test_resampling_does_not_fold_high_tones_into_speech():
    assert audio.resample(tone(hertz=12000, rate=48000), 48000, 16000)[500:-500].std() < 1e-4


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(8000), np.full(8000, 0.3), tone(amplitude=1e-4)])
def test_silence_is_refused_and_not_amplified(tmp_path, samples):
    soundfile.write(tmp_path / "a.wav", samples, 16000)
    with pytest.raises(InputError, match="is silent"):
        audio.standardise(tmp_path / "a.wav", sample_rate=16000, loudness=-23)


@pytest.mark.parametrize(
    "content", [b"", b"RIFF", b"<html>Not found</html>", b"ffconcat version 1.0\nfile b.wav\n"]
)
def test_what_is_not_audio_is_refused_by_name(tmp_path, content):
    soundfile.write(tmp_path / "b.wav", tone(), 16000)
    (tmp_path / "a.m4a").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.m4a cannot be read as audio"):
        audio.read_audio(tmp_path / "a.m4a")


def test_an_mp3_of_varying_bit_rate_is_read_to_its_end_without_a_length_header(tmp_path):
    noise_then_tone = np.concatenate([np.random.default_rng(0).normal(0, 0.2, 8000), tone(seconds=2.5)])
    with av.open(tmp_path / "a.mp3", "w", options={"write_xing": "0"}) as media:
        stream = media.add_stream(
            "libmp3lame", rate=16000, layout="mono", bit_rate=64000, options={"abr": "1"}
        )
        frame = av.AudioFrame.from_ndarray(noise_then_tone[None].astype("f4"), format="fltp", layout="mono")
        frame.sample_rate = 16000
        media.mux([*stream.encode(frame), *stream.encode()])
    assert len(audio.read_audio(tmp_path / "a.mp3")[0]) >= 48000


def test_a_wav_file_cut_short_is_refused_but_a_streamed_one_is_read(tmp_path):
    data = audio.wav_bytes(tone(seconds=1), 16000)
    (tmp_path / "streamed.wav").write_bytes(data[:40] + b"\xff" * 4 + data[44:])
    assert len(audio.read_audio(tmp_path / "streamed.wav")[0]) == 16000
    (tmp_path / "cut.wav").write_bytes(data[:20000])
    with pytest.raises(InputError, match="cut short"):
        audio.read_audio(tmp_path / "cut.wav")


def test_a_written_file_holds_only_the_format_and_the_samples(tmp_path):
    audio.write_wav(tmp_path / "a.wav", np.array([0, 0.5, -1, 1]), 16000)
    assert (tmp_path / "a.wav").stat().st_size == 44 + 4 * 2
    assert soundfile.read(tmp_path / "a.wav", dtype="int16")[0].tolist() == [0, 16384, -32768, 32767]


@pytest.mark.parametrize("gain", [-1, -0.6])
def test_channels_that_are_out_of_phase_do_not_cancel(tmp_path, gain):
    hiss = np.random.default_rng(0).normal(0, 0.002, (9600, 2))
    samples = levelled(tmp_path, np.column_stack([tone(), gain * tone()]) + hiss, -23)
    assert np.corrcoef(samples, tone())[0, 1] > 0.999


def test_an_offset_leaves_no_click_after_resampling(tmp_path):
    soundfile.write(tmp_path / "a.wav", 0.4 + tone(amplitude=0.01, rate=48000), 48000)
    samples = audio.standardise(tmp_path / "a.wav", sample_rate=16000, loudness=-23)
    assert np.abs(samples).max() == pytest.approx(AMPLITUDE_AT_MINUS_23, rel=0.03)


def test_a_file_too_short_to_hold_speech_is_refused(tmp_path):
    with pytest.raises(InputError, match="lasts only 10 ms"):
        levelled(tmp_path, tone(seconds=0.01), -23)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.ogg", None, {}),
        ("a.flac", None, {}),
        ("a.mp3", None, {}),
        ("a.opus", "libopus", {}),
        ("headless.mp3", "libmp3lame", {"write_xing": "0"}),
        ("a.m4a", "aac", {"movflags": "faststart"}),
    ],
)
def test_a_compressed_file_that_is_cut_short_is_refused(tmp_path, name, codec, options):
    path, noise = tmp_path / name, np.random.default_rng(0).normal(0, 0.1, 48000).astype("f4")
    if codec:
        with av.open(path, "w", options=options) as media:
            stream = media.add_stream(codec, rate=24000, layout="mono")
            frame = av.AudioFrame.from_ndarray(noise[None], format="fltp", layout="mono")
            frame.sample_rate = 24000
            media.mux([*stream.encode(frame), *stream.encode()])
    else:
        soundfile.write(path, noise, 24000)
    assert len(audio.read_audio(path, 24000)[0]) == pytest.approx(48000, abs=2000)
    data = path.read_bytes()
    for share in (0.5, 0.73, 0.9):
        path.write_bytes(data[: int(len(data) * share)])
        with pytest.raises(InputError, match=r"cut short|cannot be read"):
            audio.read_audio(path)
