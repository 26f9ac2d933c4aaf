"""The local cost of `clone` against stand-in vendors, and of choosing a dialect in a Common Voice table.

python benchmarks/cloning.py --speakers 20 --clips 200000
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from soundalike.app.speech.corpora import read_corpus
from soundalike.stimuli.accent.corpus import of_dialect
from soundalike.stimuli.audio import write_wav

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.command import run
from support.vendors import ElevenLabsStandIn

PROMPTS = 5


def command_seconds(*arguments):
    before = sum(os.times()[2:4])
    run(*arguments)
    return sum(os.times()[2:4]) - before


def clone(folder, speakers):
    random = np.random.default_rng(0)
    files = [f"{speaker}.wav" for speaker in range(speakers)]
    for file in files:
        write_wav(folder / file, random.normal(0, 0.1, 25 * 16_000), 16_000)
    voices = {
        "file": files,
        "speaker": range(speakers),
        "system": "original",
        "item": "a",
        "role": "enrolment",
    }
    pd.DataFrame(voices).to_csv(folder / "voices.csv", index=False)
    prompts = {"item": range(PROMPTS), "text": [f"Sentence {number}." for number in range(PROMPTS)]}
    pd.DataFrame(prompts).to_csv(folder / "prompts.csv", index=False)
    run("init", folder / "study", "--stimuli", folder / "voices.csv")
    with ElevenLabsStandIn() as vendor:
        os.environ.update(vendor.environment)
        arguments = ("clone", folder / "study", "--system", "elevenlabs", "--consented")
        first = command_seconds(*arguments, "--prompts", folder / "prompts.csv")
        again = command_seconds(*arguments)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{len(vendor.billed)} clones: {first:.1f} CPU s, repeated {again:.1f} CPU s, peak {peak:.0f} MB")


def choose_dialect(folder, clips):
    with (folder / "validated.tsv").open("w") as table:
        table.write("client_id\tpath\tsentence\taccents\n")
        for clip in range(clips):
            table.write(
                f"{clip // 50:0128x}\tclip_{clip}.mp3\tThis is sentence {clip}.\tAccent {clip % 300}\n"
            )
    start = time.process_time()
    kept = of_dialect(read_corpus(folder), ["Accent 7"], "corpus")
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(kept):,} of {clips:,} clips chosen in {seconds:.1f} CPU s, peak {peak:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speakers", type=int, default=20)
    parser.add_argument("--clips", type=int, default=200_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        clone(Path(name), options.speakers)
        choose_dialect(Path(name), options.clips)


if __name__ == "__main__":
    main()
