from support.listening import good_values, on

CHECKED = [{"questions": ["similarity"], "attention_checks": 1}]


def wrong_in(kind, name):
    return lambda step: {"values": {name: str(step.expected % 3 + 1)}} if step.kind == kind else {}


def test_the_overview_accounts_for_every_listener_and_for_no_preview(serve, database):
    served = serve(screening={}, blocks=CHECKED, recruitment={"target": 5})
    lab = served.lab
    lab.take(lab.join(preview=True, device="phone"), behave=on("volume", faults=["stall"]))
    lab.take(lab.join(device="phone"), behave=on("volume", faults=["stall", "stall"]))
    lab.take(lab.join(device="computer"), behave=on("about", values={"age_group": "3"}))
    lab.take(lab.join(device="phone"), behave=wrong_in("headphone_test", "interval"))
    lab.finished(behave=on("eligibility", values={"adult": "2"}))
    careless = wrong_in("attention", "attention")
    lab.finished(behave=lambda step: {**careless(step), "listened_ms": 0})
    lab.finished(until="volume")
    lab.finished(until="test")
    lab.now += 2 * 3600
    lab.take(lab.join(device="tablet"), until="test")
    lab.join(preview=True)

    page = served.owner.text()
    assert "Retained 2 of 5 Underway 1 Excluded 5 Erased 0" in page
    assert "8 listeners began; at most 7 in ten minutes" in page
    assert "1 unfinished listener answered" in page
    assert "L0009 tablet Trial, 1 of 5" in page
    assert (
        "Began 8 Still underway −1 7 Not eligible −1 1 6 Failed the headphone test −1 1 5 "
        "Did not finish −2 2 3 Failed attention checks −1 1 2 Answered impossibly fast 1 2 Retained 2"
    ) in page
    assert "Volume 1 50% Trials, first quarter 1 50%" in page
    assert "Computer 1 1 100% Phone 2 1 50% Tablet 1 1 100%" in page
    assert "1 of 2 on a phone" in page
    assert "Volume stalled 1" in page
    assert "18-38 1 50% 39-59 0 0% 60+ 1 50%" in page
    assert "accented alder 1 2 2 accented birch 1 2 2 standard alder 1 2 2" in page
    assert "simulated rehearsal data" in page


def test_every_page_opens_before_anyone_has_come(serve):
    owner = serve(rehearsal=False).owner
    for path in (
        "",
        "/listeners",
        "/stimuli",
        "/results",
        "/recruitment",
        "/payments",
        "/downloads",
        "/audit",
    ):
        assert "simulated" not in owner.text(path, reveal=1, page=7)


def test_pausing_stops_newcomers_and_closing_still_takes_the_trial_issued(serve, database):
    served = serve()
    lab, owner = served.lab, served.owner
    underway = lab.finished(until="test")
    owner.do("/state", state="paused")
    assert lab.join() == "paused"
    position = lab.place(underway).position

    owner.do("/state", state="closed").do("/state", state="closed")
    ratings = {"intelligibility.0": "1", "intelligibility.1": "1", "similarity": "1"}
    assert lab.send(underway, position, values=ratings).ending == "closed"
    assert lab.row(underway).position == position + 1

    owner.do("/state", state="open")
    assert lab.take(underway).ending == "completed"
    assert "3 entries" in owner.text("/audit")


def test_a_preview_opens_even_a_closed_study(serve):
    owner = serve().owner.do("/state", state="closed")
    assert "You will listen" not in owner.client.get("/").text
    assert "You will listen" in owner.client.get(owner.get("/preview").headers["location"]).text


def test_someone_who_has_failed_a_rule_is_underway_while_they_answer(serve):
    served = serve()
    listener = served.lab.finished(until="practice")
    for _ in range(2):
        place = served.lab.place(listener)
        served.lab.send(
            listener, place.position, values=good_values(place.design, place.steps[0][0]), listened_ms=0
        )
    assert "timing" in served.lab.row(listener).reasons
    assert "Underway 1 Excluded 0" in served.owner.text()
    served.lab.now += 3600
    assert "Underway 0 Excluded 1" in served.owner.text()
