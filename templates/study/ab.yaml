# AB preference: which of two systems is preferred, with “no preference” and a reference if wanted.

blocks:  # each is a run of trials in random order
  - name: ab
    present: system_pairs
    baseline:  # the system that every other is compared with, such as original; if empty, all pairs
    real_speech: true  # whether the original is one of the systems
    sentences: any  # or same, to leave out systems that do not say the same sentences
    reference: false  # true plays a real recording of the speaker first (XAB); reword `prompt` to suit
    questions:
      - type: preference
        ties: true  # whether “No preference” is offered
    max_trials: 50  # for each listener; of more stimuli, each gets a balanced subset
    practice: 2
    attention_checks: 0
    break_every: 30
