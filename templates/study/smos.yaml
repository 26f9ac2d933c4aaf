# SMOS: how much a recording sounds like the real speaker, who is heard first as the reference.

blocks:  # each is a run of trials in random order
  - name: smos
    present: with_reference  # a second real recording of each speaker gives the ceiling
    questions:
      - type: similarity
    anchors: 0  # hidden pairs of each kind: one recording twice, and two different speakers
    max_trials: 50  # for each listener; of more stimuli, each gets a balanced subset
    practice: 3
    attention_checks: 0
    break_every: 30

analysis:
  margin:  # in scale points, such as 0.2: tests whether a system is as good as real speech, within this
