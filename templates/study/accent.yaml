# One recording at a time: which accent it has, how strong, and how natural it sounds.

audio:
  sample_rate: 16000

screening:
  eligibility: [adult, fluent, normal_hearing, disorder]  # fluent in the language, though not native

blocks:  # each is a run of trials in random order
  - present: recordings  # one at a time; or pairs (original and clone), or system_pairs (two clones)
    questions:
      # The right answer is the `accent` column of stimuli.csv. A mix, such as Spanish+British, is not scored.
      - type: accent_identification
        # options: [American, British, Spanish, Hindi, German, French, Mandarin]
      - type: accent_strength
      - type: naturalness
    per_listener: all  # or a number, for a balanced subset of the least-rated stimuli
    practice: 1
    attention_checks: 0
    anchors: 0  # hidden pairs of each kind: one recording twice, and two different speakers
    break_every: 30
