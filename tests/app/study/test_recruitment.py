import pytest
from pydantic import ValidationError

from soundalike.app.study.recruitment import Identity, Receipt, Recruitment

CODES = {"completed": "DONE", "screened_out": "OUT", "no_consent": "NO", "incompatible_device": "EARS"}
PROLIFIC = Recruitment(mode="prolific", codes=CODES)
SONA = Recruitment(
    mode="sona",
    sona_url="https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code=XXXX",
)


@pytest.mark.parametrize(
    ("outcome", "reasons", "code"),
    [
        ("completed", ["timing"], "DONE"),
        ("screened_out", ["ineligible"], "OUT"),
        ("screened_out", ["headphone_test"], "EARS"),
        ("unheard", ["incomplete"], "EARS"),
        ("declined", [], "NO"),
        ("withdrawn", ["withdrawn"], "NO"),
    ],
)
def test_prolific_gets_the_code_of_the_outcome(outcome, reasons, code):
    assert (
        PROLIFIC.receipt(outcome, reasons, "p").url
        == f"https://app.prolific.com/submissions/complete?cc={code}"
    )


@pytest.mark.parametrize("ending", ["stopped", "unheard", "declined", "withdrawn", "closed"])
def test_without_a_fitting_code_prolific_listeners_are_asked_to_return_the_submission(ending):
    least = Recruitment(mode="prolific", codes={"completed": "DONE", "screened_out": "OUT"})
    assert least.receipt(ending, ["attention"], "p") == Receipt(
        None, "https://app.prolific.com/submissions", True
    )


def test_outside_prolific_the_screened_out_code_serves_for_any_early_end():
    assert Recruitment(codes=CODES).receipt("stopped", ["attention"]) == Receipt("OUT")


@pytest.mark.parametrize("after", ["。", ".", ").", "，谢谢", "）。请戴耳机"])
def test_the_sentence_around_a_link_is_no_part_of_its_last_id(after):
    assert PROLIFIC.identify({"PROLIFIC_PID": "被试.1", "SESSION_ID": f"s1{after}"}) == Identity(
        "被试.1", "s1"
    )


def test_sona_credit_is_withheld_until_completion_and_its_code_stays_text():
    assert SONA.receipt("screened_out", [], "77").url is None
    assert SONA.receipt("completed", [], "7&experiment_id=2").url.endswith(
        "?experiment_id=1&credit_token=t&survey_code=7%26experiment_id%3D2"
    )


def test_an_unfilled_placeholder_is_nobodys_id():
    identity = PROLIFIC.identify({"PROLIFIC_PID": "{{%PROLIFIC_PID%}}", "SESSION_ID": ""})
    assert identity == Identity()
    assert not PROLIFIC.admits(identity)
    assert PROLIFIC.identify({"prolific_pid": " abc ", "SESSION_ID": "s"}) == Identity("abc", "s")


def test_the_completion_code_cannot_also_be_given_for_being_screened_out():
    with pytest.raises(ValidationError, match="unearned"):
        Recruitment(codes={"completed": "SAME", "screened_out": "SAME"})
