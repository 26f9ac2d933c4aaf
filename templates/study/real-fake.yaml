# Real or fake: whether listeners can tell clones from real speech, one recording at a time.

blocks:  # each is a run of trials in random order
  - name: real_fake
    present: recordings
    questions:
      - type: real_fake
        confidence: false  # true asks “sure” or “not sure” with each answer
    gold: 0  # recordings with the role `gold` and a known `answer`, to screen listeners with
    max_trials: 80  # for each listener; of more stimuli, each gets a balanced subset
    practice: 2
    attention_checks: 0
    break_every: 30
