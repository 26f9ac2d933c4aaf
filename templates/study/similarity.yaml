# Each clone beside its original, rated for intelligibility and similarity.

audio:
  sample_rate: 16000

blocks:  # each is a run of trials in random order
  - present: pairs  # an original and its clone; or recordings (one at a time), or system_pairs (two clones)
    questions:  # each takes its own `prompt`, and a scale its own `labels`, lowest first
      - type: intelligibility
      - type: similarity
    per_listener: all  # or a number, for a balanced subset of the least-rated stimuli
    practice: 1
    attention_checks: 0
    anchors: 0  # hidden pairs of each kind: one recording twice, and two different speakers
    break_every: 30
