"""The path from files to tables, with an encoder that needs no weights: the token's spectrum."""

import hashlib
import math

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.spatial.distance import cdist, cosine, pdist

from soundalike.analysis.acoustics.cache import Cache
from soundalike.analysis.acoustics.encoders.base import Encoder
from soundalike.analysis.acoustics.pairs import pair_distances, speaker_similarity
from soundalike.analysis.acoustics.speakers import TokenSampling, speaker_distances
from soundalike.analysis.acoustics.tokens import Tokeniser
from soundalike.stimuli.errors import UnavailableError
from soundalike.stimuli.progress import silent
from support.checkpoints import NEEDS_SPEECH

pytestmark = NEEDS_SPEECH
RATE = 16_000


def spectrum(waveforms):
    return np.abs(np.fft.rfft(waveforms))[..., :16]


class Bench:
    def __init__(self, folder):
        self.folder, self.rows, self.audio, self.heard = folder, [], {}, 0
        self.cache = Cache(folder / "cache", silent)
        self.encoder = Encoder("spectrum", "spectrum@1", lambda: self.embed)

    def embed(self, waveforms):
        self.heard += len(waveforms)
        return spectrum(waveforms)

    def add(self, name, seconds, system="original", role="test", rate=RATE):
        path = self.folder / f"{name}.wav"
        noise = np.random.default_rng(len(self.rows)).uniform(-0.5, 0.5, round(seconds * rate))
        soundfile.write(path, noise, rate)
        self.audio[name] = soundfile.read(path)[0]
        sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        self.rows.append((name, "ann", "set", system, role, str(path), sha256, len(noise) / rate))

    @property
    def recordings(self):
        columns = ["recording", "speaker", "speaker_set", "system", "role", "path", "sha256", "seconds"]
        return pd.DataFrame(self.rows, columns=columns)

    def measure(self, **sampling):
        return speaker_distances(self.recordings, self.encoder, TokenSampling(**sampling), self.cache).iloc[0]

    def tokens(self, *names):
        samples = np.concatenate([self.audio[name] for name in names])
        return spectrum(np.lib.stride_tricks.sliding_window_view(samples, 48_000)[::24_000])


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    bench.add("clone", 6, "system")
    return bench


def test_distances_follow_the_papers_definitions(bench):
    bench.add("a", 6)
    bench.add("b", 4.5)
    bench.add("short", 2)
    bench.add("enrolment", 6, role="enrolment")
    row, a, b, clone = bench.measure(), bench.tokens("a"), bench.tokens("b"), bench.tokens("clone")
    d_oo, d_oc = pdist([*a, *b], "cosine").mean(), cdist([*a, *b], clone, "cosine").mean()
    expected = [d_oo, d_oc, d_oc - d_oo, pdist(clone, "cosine").mean(), cdist(a, b, "cosine").mean()]
    assert row[["d_oo", "d_oc", "divergence", "d_cc", "d_oo_disjoint"]].tolist() == pytest.approx(
        expected, abs=1e-6
    )
    assert row[["original_tokens", "original_recordings", "baseline"]].tolist() == [5, 2, "recordings"]


def test_one_recording_gives_a_baseline_from_tokens_that_do_not_overlap(bench):
    bench.add("a", 6)
    bench.rows.append(("the same file again", *bench.rows[-1][1:]))
    row, (first, _, last) = bench.measure(), bench.tokens("a")
    assert (row["baseline"], row["d_oo_disjoint"]) == (
        "windows",
        pytest.approx(cosine(first, last), abs=1e-6),
    )


def test_an_undefined_baseline_stays_empty(bench):
    bench.add("a", 4.5)
    row = bench.measure()
    assert row["d_oo"] > 0
    assert math.isnan(row["d_oo_disjoint"])


def test_joining_lets_short_recordings_count(bench):
    for name in "abc":
        bench.add(name, 2.5)
    assert math.isnan(bench.measure()["d_oc"])
    row, tokens = bench.measure(join=True), bench.tokens(*"abc")
    assert row["d_oc"] == pytest.approx(cdist(tokens, bench.tokens("clone"), "cosine").mean(), abs=1e-6)
    assert (row["original_recordings"], row["baseline"]) == (3, "windows")


def test_another_sample_rate_is_resampled(bench):
    bench.add("a", 4.50002, rate=44_100)
    bench.add("b", 3, rate=44_100)
    assert bench.measure()[["original_tokens", "baseline"]].tolist() == [3, "recordings"]


def test_the_cap_is_drawn_by_seed_whatever_the_order_of_rows(bench):
    bench.add("a", 100)
    bench.add("b", 100)
    row = bench.measure()
    bench.rows.reverse()
    assert row["original_tokens"] == 120
    assert row["d_oo"] == bench.measure()["d_oo"] != bench.measure(seed=1)["d_oo"]


def test_only_new_audio_settings_or_weights_cost_anything(bench):
    def cost(**sampling):
        bench.heard = 0
        bench.measure(**sampling)
        return bench.heard

    bench.add("a", 6)
    assert [cost(), cost(), cost(seed=1, max_tokens=2)] == [6, 0, 0]
    bench.add("b", 4.5)
    assert cost() == 2
    for file in bench.cache.folder.rglob("*.npz"):
        file.write_bytes(file.read_bytes()[:100])
    assert cost() == 8
    assert cost(tokeniser=Tokeniser(hop_seconds=3)) == 5
    bench.encoder = Encoder("spectrum", "spectrum@2", bench.encoder.load)
    assert cost() == 8


def test_vectors_that_are_not_numbers_are_refused(bench):
    bench.encoder = Encoder("broken", "broken", lambda: lambda waveforms: spectrum(waveforms) * np.nan)
    with pytest.raises(UnavailableError, match="broken gives no usable vectors"):
        bench.measure()


def test_a_pair_is_measured_on_its_tokens_or_else_whole(bench):
    bench.add("long", 6, role="enrolment")
    bench.add("short", 2)
    pairs = pd.DataFrame({"stimulus": ["x", "y"], "original": ["long", "short"], "clone": "clone"})
    table = pair_distances(bench.recordings, pairs, bench.encoder, Tokeniser(), bench.cache)
    originals = bench.tokens("long"), [spectrum(bench.audio["short"])]
    expected = [cdist(original, bench.tokens("clone"), "cosine").mean() for original in originals]
    assert table["distance"].tolist() == pytest.approx(expected, abs=1e-6)
    similarity = speaker_similarity(bench.recordings, pairs[:1], bench.encoder, bench.cache).columns
    whole = cosine(spectrum(bench.audio["long"]), spectrum(bench.audio["clone"]))
    assert similarity.loc["clone", "speaker_similarity"] == pytest.approx(1 - whole, abs=1e-6)
