# Soundalike study settings. Run `soundalike check` after each edit.
# Any wording may be one string, or one per language: {en: Hello, zh: 你好}.
# Edits apply when you publish them, or next run serve. Listeners finish the version that they began.

{% if to_translate %}
# title: The stock title is translated in the folder `locale`. To have another, write it here.
{% else %}
title: {{ inline(title) }}
{% endif %}
languages: [{{ languages | join(", ") }}]  # the first is the default; any but en, zh, zh-Hant, es and ja needs translating
rehearsal: {{ rehearsal | lower }}  # fixed for good: only a rehearsal takes simulated listeners

audio:  # what the files in audio/ were standardised to
  sample_rate: highest  # in Hz; `highest` becomes that of the first recordings, up to 48000
  loudness: -26  # LUFS

{% if to_translate %}
# wording:  # Markdown. You can also set `completed` and `screened_out`.
#   consent: Write the text that your ethics board approved, and say how to reach you.
{% else %}
wording:  # Markdown. You can also set `completed` and `screened_out`.
  # Replace this with the text that your ethics board approved, and say how to reach you.
  consent:
{% for language in languages %}
    {{ language }}: |
      {{ consent[language] | indent(6) }}
{% endfor %}
{% endif %}

screening:
  # Unless `eligibility` says otherwise, listeners must be adults with normal hearing and no speech or hearing
  # disorder, whose native and daily language is this one. `demographics` sets what else they are asked.
  language: {{ inline(spoken) }}
  headphone_tests: [huggins]  # huggins, antiphase, both, or [] for none
  attempts: 2

blocks: []

# questionnaires:
#   - when: after
#     questions:
#       - {type: choice, name: dialect, prompt: Which dialect did you grow up with?, options: [Northern, Southern]}
#       - type: comment

exclusions:  # screen_out at once, exclude afterwards, or only flag. Unfinished listeners are excluded.
{% for rule, action in exclusions if action is string %}
  {{ rule }}: {{ action }}
{% endfor %}

recruitment:
  mode: open  # open, lab, invitation, prolific or sona
  target:  # the study closes to newcomers at this many retained listeners
  # codes: {completed: C1A2B3, screened_out: S4D5E6}

analysis:
  terms: []  # further columns of stimuli.csv, or questions about the listener, to add to the models
