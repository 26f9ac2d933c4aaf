# MOS: one recording at a time, rated from 1 to 5, with real speech as one more system.

blocks:  # each is a run of trials in random order
  - name: mos
    present: recordings
    questions:
      - type: quality  # or naturalness; each takes its own `prompt` and `labels`
    gold: 0  # recordings with the role `gold` and a known `answer`, to screen listeners with
    max_trials: 80  # for each listener; of more stimuli, each gets a balanced subset
    practice: 5
    attention_checks: 0
    break_every: 30

analysis:
  margin:  # in scale points, such as 0.2: tests whether a system is as good as real speech, within this
