# CMOS: two systems in balanced order, compared from −3 (much worse) to +3 (much better).

blocks:  # each is a run of trials in random order
  - name: cmos
    present: system_pairs
    baseline:  # the system that every other is compared with, such as original; if empty, all pairs
    real_speech: true  # whether the original is one of the systems
    sentences: any  # or same, to leave out systems that do not say the same sentences
    questions:
      - type: comparison  # exported so that a positive value favours the tested system, whichever came first
    max_trials: 50  # for each listener; of more stimuli, each gets a balanced subset
    practice: 3
    attention_checks: 0
    break_every: 30
