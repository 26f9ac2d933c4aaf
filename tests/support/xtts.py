"""An XTTS with random weights, saved in the layout of the published XTTS-v2."""

import string
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import soundfile

import soundalike.stimuli

LANGUAGES = ("en", "es", "de", "zh-cn", "hi")
TINY = {"gpt_layers": 2, "gpt_n_model_channels": 64, "gpt_n_heads": 2, "gpt_max_audio_tokens": 32}


def save_xtts(folder, *, full_size=False, seed=0):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from TTS.tts.configs.xtts_config import XttsArgs, XttsAudioConfig, XttsConfig
    from TTS.tts.layers.xtts.dvae import DiscreteVAE
    from TTS.tts.layers.xtts.tokenizer import VoiceBpeTokenizer
    from TTS.tts.models.xtts import Xtts

    torch.manual_seed(seed)
    folder.mkdir(parents=True)
    special = ["[STOP]", "[UNK]", "[SPACE]", "[START]", *(f"[{language}]" for language in LANGUAGES)]
    symbols = [*special, *string.ascii_lowercase, *string.digits, *".,!?'-áéíñóú"]
    symbols += map(chr, range(0x900, 0x966))  # Devanagari, without its digits.
    symbols += [f"unused{number}" for number in range(6681 - len(symbols) if full_size else 0)]
    vocabulary = Tokenizer(models.BPE({symbol: n for n, symbol in enumerate(symbols)}, [], unk_token="[UNK]"))
    vocabulary.pre_tokenizer = pre_tokenizers.Whitespace()
    vocabulary.add_special_tokens(special)
    vocabulary.save(str(folder / "vocab.json"))

    codes, width = (1024, 512) if full_size else (64, 16)
    arguments = XttsArgs(
        gpt_num_audio_tokens=codes + 2,
        gpt_start_audio_token=codes,
        gpt_stop_audio_token=codes + 1,
        gpt_use_perceiver_resampler=True,
        **({} if full_size else TINY | {"decoder_input_dim": 64}),
    )
    config = XttsConfig(model_args=arguments, languages=list(LANGUAGES))
    model = Xtts(config)
    model.tokenizer = VoiceBpeTokenizer(folder / "vocab.json")
    model.init_models()
    config.save_json(str(folder / "config.json"))
    # The published file pickles its settings, under the module that once held their classes.
    with (
        patch.object(XttsArgs, "__module__", Xtts.__module__),
        patch.object(XttsAudioConfig, "__module__", Xtts.__module__),
    ):
        torch.save({"config": config, "model": model.state_dict()}, folder / "model.pth")

    quantiser = DiscreteVAE(
        channels=80,
        positional_dims=1,
        num_tokens=codes,
        codebook_dim=width,
        hidden_dim=width,
        num_resnet_blocks=3,
        kernel_size=3,
        num_layers=2,
        use_transposed_convs=False,
    )
    # Entries drawn from the encoder's own outputs, so that different sounds get different codes.
    outputs = quantiser.encoder(torch.randn(1, 80, 4 * codes) * 3 - 5)[0]
    quantiser.codebook.embed.copy_(outputs.detach())
    torch.save(quantiser.state_dict(), folder / "dvae.pth")
    torch.save(torch.ones(80), folder / "mel_stats.pth")
    return folder


def save_clips(folder, *, speaker_set, seconds=1.1):
    """A corpus table of four clips by two of the demo's speakers, short enough for the tiny model."""
    demo = Path(soundalike.stimuli.__file__).parent / "demo"
    rows = pd.read_csv(demo / "stimuli.csv").query("system == 'original' and role == 'test'")
    rows = rows[rows["speaker_set"] == speaker_set].head(4)
    folder.mkdir(parents=True, exist_ok=True)
    clips = []
    for number, (file, speaker, text) in enumerate(rows[["file", "speaker", "text"]].to_numpy()):
        samples, rate = soundfile.read(demo / file)
        path = folder / f"{number}.wav"
        soundfile.write(path, samples[: int((seconds + number / 20) * rate)], rate)
        clips.append({"file": path.name, "path": path, "speaker": speaker, "text": text[: 14 + number]})
    clips = pd.DataFrame(clips)
    clips.drop(columns="path").to_csv(folder / "clips.csv", index=False)
    return clips
