# Same or different: whether listeners take a clone and a real recording for the same speaker.

blocks:  # each is a run of trials in random order
  - name: same_different
    present: speaker_pairs  # half are of one speaker, and half of two
    questions:
      - type: same_different
        confidence: false  # true asks “sure” or “not sure” with each answer
    max_trials: 60  # for each listener; of more stimuli, each gets a balanced subset
    practice: 2
    attention_checks: 0
    break_every: 30
