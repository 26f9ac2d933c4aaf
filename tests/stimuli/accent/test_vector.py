"""From audio files through XTTS's own tokenisers to a waveform, on a tiny XTTS with random weights."""

import shutil

import numpy as np
import pytest

pytest.importorskip("TTS", reason="the accent extra is not installed")

import torch
from peft.tuners.lora import LoraLayer
from safetensors import safe_open

from soundalike.stimuli.accent.examples import loss, tokenise
from soundalike.stimuli.accent.training import Trainer
from soundalike.stimuli.accent.vector import Mixer, Origin, load_vector
from soundalike.stimuli.accent.xtts import Synthesiser
from soundalike.stimuli.errors import InputError
from soundalike.stimuli.progress import silent
from support.xtts import save_clips, save_xtts

pytestmark = pytest.mark.accent


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_xtts(tmp_path_factory.mktemp("xtts") / "model")


@pytest.fixture(scope="module")
def base(folder):
    return Synthesiser(folder)


@pytest.fixture(scope="module")
def clips(folder):
    return save_clips(folder.parent / "clips", speaker_set="accented")


@pytest.fixture(scope="module")
def examples(base, clips):
    return tokenise(base, clips, "es", "en")


def trainer_for(folder, **changes):
    model = Synthesiser(folder)
    settings = {"accent": "Spanish", "language": "en", "speech_language": "es", "corpus_sha256": ""}
    settings |= {"base_sha256": model.sha256, "batch_size": 3, "learning_rate": 2e-3, "seed": 0}
    return Trainer(model, Origin(**settings | changes))


def weights(model):
    """By the names that they have without LoRA."""
    named = model.xtts.gpt.named_parameters()
    return {name.replace(".base_layer", ""): w.detach().clone() for name, w in named if "lora_" not in name}


@pytest.fixture(scope="module")
def tuned(folder, examples):
    """Two vectors as read from their files, each with its fine-tuned weights as peft merges them."""
    results = []
    for seed, steps in enumerate((20, 4)):
        trainer, file = trainer_for(folder, seed=seed), folder.parent / f"{seed}.safetensors"
        for _ in range(steps):
            trainer.step(examples)
        trainer.vector().save(file)
        for layer in trainer.model.encoder.modules():
            if isinstance(layer, LoraLayer):
                layer.merge()
        results.append((load_vector(file), weights(trainer.model)))
    return results


@pytest.fixture
def mixer(base, tuned):
    mixer = Mixer(base.encoder, [vector for vector, _ in tuned])
    yield mixer
    mixer.apply([0, 0])


def test_the_vector_is_fine_tuned_minus_base_in_the_encoders_linear_layers_alone(base, tuned):
    (vector, after), before = tuned[0], weights(base)
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    linear = ("attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.c_proj")
    assert changed == {f"gpt.h.{block}.{layer}.weight" for block in (0, 1) for layer in linear}
    assert len(vector.layers) == len(changed)
    for layer in vector.layers:
        difference = (after[f"gpt.{layer}.weight"] - before[f"gpt.{layer}.weight"]).cpu()
        assert difference.abs().max() > 1e-3
        torch.testing.assert_close(vector.difference(layer), difference, atol=1e-6, rtol=0)


def test_the_file_holds_rank_16_factors_and_names_its_base(base, tuned, folder):
    with safe_open(folder.parent / "0.safetensors", "pt") as file:
        assert file.metadata()["base_sha256"] == base.sha256
        # In each block of width w: w to 3w, w to w, w to 4w and 4w to w, so 16w rows and columns.
        assert sum(file.get_tensor(name).numel() for name in file.keys()) == 2 * 16 * 16 * 64  # noqa: SIM118


def test_a_mix_is_the_weighted_sum_of_its_vectors(base, tuned, mixer):
    before = weights(base)
    mixer.apply([1, 0])
    mixer.apply([0.3, 0.7])
    for name, mixed in weights(base).items():
        first, second = (after[name] - before[name] for _, after in tuned)
        torch.testing.assert_close(mixed, before[name] + 0.3 * first + 0.7 * second, atol=1e-6, rtol=0)


def test_alpha_zero_gives_the_bases_waveform_exactly_even_after_other_mixes(base, clips, mixer):
    voice = base.voice(clips["path"][0])
    plain = base.speak("Hello there.", "en", voice, seed=1)
    mixer.apply([1, 0.5])
    accented = base.speak("Hello there.", "en", voice, seed=1)
    mixer.apply([0, 0])
    assert np.array_equal(base.speak("Hello there.", "en", voice, seed=1), plain)
    assert not np.array_equal(accented, plain)
    assert plain.std() > 0


def test_loss_on_the_training_speech_falls_as_alpha_rises(base, examples, mixer):
    losses = []
    for alpha in (0, 0.2, 0.4, 0.6, 0.8, 1):
        mixer.apply([alpha, 0])
        losses.append(loss(base, examples, np.random.default_rng(0)).item())
    assert (np.diff(losses) < 0).all(), losses
    assert losses[-1] < losses[0] - 0.3


def test_audio_becomes_one_code_for_every_1024_samples(examples):
    assert [len(example.codes) for example in examples] == [24, 25, 26, 27]  # 1.1 to 1.25 s at 22,050 Hz
    assert len(torch.cat([example.codes for example in examples]).unique()) > 5


def test_a_clip_is_conditioned_on_another_by_its_speaker(examples):
    random = np.random.default_rng(0)
    for example, partner in zip(examples, (1, 0, 3, 2), strict=True):
        assert example.reference(random) is examples[partner].references[partner]


@pytest.mark.parametrize(
    ("text", "language", "spelt"), [("Hay 2", "es", "[en]hay dos"), ("你好", "zh-cn", "[en]ni3hao3")]
)
def test_text_is_spelt_in_its_own_language_under_the_base_languages_token(base, text, language, spelt):
    assert base.xtts.tokenizer.decode(base.text_tokens(text, language, "en")) == spelt


def test_speaking_and_training_tokenise_text_alike(base):
    text = 'Dr. Lee\'s "2" cats.'
    assert base.text_tokens(text, "en", "en") == base.xtts.tokenizer.encode(text, "en")


def test_clips_that_the_model_cannot_take_are_left_out(base, clips, tmp_path):
    too_long = save_clips(tmp_path, speaker_set="standard", seconds=2)
    assert tokenise(base, too_long, "es", "en") == []
    assert len(tokenise(base, clips.assign(text=["sí", "☃", "no", "a" * 500]), "es", "en")) == 2


def test_a_resumed_run_gives_the_vector_of_an_unbroken_one(folder, examples, tuned, tmp_path):
    checkpoint = tmp_path / "run.checkpoint"
    next(trainer_for(folder, seed=1).run(examples, 4, checkpoint, 3, silent))
    resumed = trainer_for(folder, seed=1)
    resumed.resume(checkpoint)
    assert resumed.steps == 3
    assert len(list(resumed.run(examples, 4, checkpoint, 3, silent))) == 1
    torch.testing.assert_close(resumed.vector().factors, tuned[1][0].factors, atol=1e-6, rtol=0)

    resumed.origin = resumed.origin.model_copy(update={"corpus_sha256": "other", "batch_size": 9})
    with pytest.raises(InputError, match="another corpus, batch size"):
        resumed.resume(checkpoint)
    checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    with pytest.raises(InputError, match="damaged"):
        resumed.resume(checkpoint)


def test_a_step_that_diverges_stops_the_run(folder, examples):
    trainer = trainer_for(folder)
    trainer.parameters[0].data.fill_(float("nan"))
    with pytest.raises(InputError, match="diverged at step 1"):
        trainer.step(examples)


def test_the_hash_follows_the_weights_and_not_their_file(base, folder, tmp_path):
    """coqui-tts rewrites model.pth the first time it loads it. Soundalike leaves it as it is."""
    copy = shutil.copytree(folder, tmp_path / "copy")
    with pytest.raises(Exception, match="Weights only load failed"):
        torch.load(copy / "model.pth", weights_only=True)
    state = torch.load(folder / "model.pth", weights_only=False)["model"]
    torch.save({"model": state}, copy / "model.pth")
    assert Synthesiser(copy).sha256 == base.sha256
    state["gpt.gpt.h.1.mlp.c_fc.weight"][0, 0] += 1e-3
    torch.save({"model": state}, copy / "model.pth")
    assert Synthesiser(copy).sha256 != base.sha256


def test_wrong_files_and_languages_are_named(base, folder, tmp_path):
    with pytest.raises(InputError, match=r"lacks config\.json, vocab\.json, model\.pth"):
        Synthesiser(tmp_path)
    for name in ("config.json", "vocab.json"):
        shutil.copy(folder / name, tmp_path)
    (tmp_path / "model.pth").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(InputError, match="damaged"):
        Synthesiser(tmp_path)
    with pytest.raises(InputError, match="not an accent vector"):
        load_vector(tmp_path / "model.pth")
    with pytest.raises(InputError, match="has no language Spanish"):
        base.check_language("Spanish")
    assert (base.check_language("en_GB"), base.check_language("zh")) == ("en", "zh-cn")


@pytest.mark.parametrize(
    ("digits", "words"),
    [("50 सैनिक", "पचास सैनिक"), ("५० सैनिक", "पचास सैनिक"), ("1,00,000", "एक लाख"), ("2.5", "दो दशमलव पाँच")],
)
def test_hindi_numbers_are_spelt_out(base, digits, words):
    assert base.text_tokens(digits, "hi", "en") == base.text_tokens(words, "hi", "en") is not None


def test_hindi_with_a_digit_is_spoken(base, clips):
    voice = base.voice(clips["path"].iloc[0])
    assert np.array_equal(base.speak("50", "hi", voice, 0), base.speak("पचास", "hi", voice, 0))


@pytest.mark.parametrize("language", ["en", "es", "de", "cs", "ar", "ru", "tr", "hu", "pl", "nl", "hi"])
def test_a_number_that_cannot_be_spelt_out_is_no_crash(base, language):
    for text in ("9" * 700, "1. a", "1st 1º 1e 1-й", "0,5 1.5", "$3"):
        tokens = base.text_tokens(text, language, "en")
        assert tokens is None or len(tokens) > 1
