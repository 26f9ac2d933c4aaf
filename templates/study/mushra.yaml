# MUSHRA: every system on one page with a hidden reference and anchors, each scored from 0 to 100.

blocks:  # each is a run of trials in random order
  - name: mushra
    present: mushra
    reference: true  # false hides the labelled reference, and with it the standard's screening
    low_pass_anchors: [3500, 7000]  # in Hz; either, both or []
    sentences: any  # or same, for only the sentences that the original says too
    questions:
      - type: mushra
    max_trials: 12  # for each listener; of more stimuli, each gets a balanced subset
    practice: 1
    attention_checks: 0
    break_every: 6

analysis:
  margin:  # in scale points, such as 5: tests whether a system is as good as real speech, within this
