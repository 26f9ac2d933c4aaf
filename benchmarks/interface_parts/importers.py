"""Each importer, on the answers of the paired study."""

from pathlib import Path

import pandas as pd

from support.command import run

MAPPINGS = {
    "table": "listener: listener\nanswers: [{column: rating, question: similarity, stimulus: '{stimulus}'}]",
    "jspsych": "listener: listener\nanswers: [{column: response, question: similarity, stimulus: '{pair}'}]",
    "qualtrics": "answers: [{column: 'Q*', heading: '{stimulus} - *', question: similarity}]",
}


def time_imports(timings, ratings):
    long = ratings[["listener", "stimulus", "rating"]]
    long.to_csv("table.csv", index=False)
    events = long.rename(columns={"stimulus": "pair", "rating": "response"})
    events = events.assign(
        trial_type="audio-button-response", trial_index=long.groupby("listener").cumcount()
    )
    events.to_csv("jspsych.csv", index=False)
    wide = long.pivot_table("rating", "listener", "stimulus").astype("Int64")
    names = [f"Q{number}" for number in range(wide.shape[1])]
    header = [
        ["ResponseId", *names],
        ["Response ID", *(f"{pair} - How similar?" for pair in wide.columns)],
        [f'{{"ImportId":"{name}"}}' for name in ("_recordId", *names)],
    ]
    wide.reset_index().set_axis(header, axis=1).to_csv("qualtrics.csv", index=False)
    for tool, mapping in MAPPINGS.items():
        Path(tool).mkdir()
        Path(tool, "mapping.yaml").write_text(mapping + "\nquestions: {similarity: {scale: [1, 2, 3, 4, 5]}}")
        timings.command(f"import {tool}", "import", tool, f"{tool}.csv", "--out", tool)


def other_tools(ratings):
    """The same answers as each tool would have saved them."""
    page = ratings["speaker"].astype(str) + "_" + ratings["item"].astype(str)
    sliders = pd.DataFrame({"session_test_id": "test", "session_uuid": ratings["listener"], "trial_id": page})
    references = sliders.drop_duplicates().assign(rating_stimulus="reference", rating_score=100)
    sliders = sliders.assign(rating_stimulus=ratings["system"], rating_score=17 * ratings["rating"])
    return {
        "webmushra": pd.concat([sliders, references]),
        "mturk": {
            "AssignmentId": ratings.index,
            "WorkerId": ratings["listener"],
            "AssignmentStatus": "Approved",
            "Input.url": "https://example.org/" + ratings["system"].astype(str) + "/" + page + ".wav",
            "Answer.mos": ratings["rating"],
        },
        "praat": {
            "subject": ratings["listener"],
            "stimulus": ratings["stimulus"],
            "response": ratings["rating"],
        },
    }


def time_drafted_imports(timings, ratings):
    for tool, columns in other_tools(ratings).items():
        saved = pd.DataFrame(columns)
        saved.to_csv(f"{tool}.csv", index=False)
        for stage in ("drafting the mapping", "converting"):
            with timings.of(f"`import {tool}`, {stage}"):
                run("import", tool, f"{tool}.csv", "--out", tool)
        assert len(pd.read_csv(Path(tool, "trials.csv"))) == len(saved)
