# ABX: whether listeners can tell two systems apart, by saying if X belongs with A or with B.

blocks:  # each is a run of trials in random order
  - name: abx
    present: abx
    baseline:  # the system that every other is compared with, such as original; if empty, all pairs
    real_speech: true  # whether the original is one of the systems
    sentences: any  # or same, to leave out systems that do not say the same sentences
    questions:
      - type: abx
    max_trials: 40  # for each listener; of more stimuli, each gets a balanced subset
    practice: 2
    attention_checks: 0
    break_every: 30
