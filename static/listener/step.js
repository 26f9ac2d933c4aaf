// The step on the screen: everything done on it goes into its draft, until it is submitted.

import {
  goTo,
  isRequired,
  markTouched,
  markUnanswered,
  outstanding,
  readValues,
  restoreValues,
  unmark,
} from "./form.js";
import { addFault, openPlayers } from "./players.js";
import { openSwitcher } from "./switcher.js";

/** Returns a function that leaves the step. */
export function openStep(root, { position, audio }, drafts, onSubmitted) {
  let isOpen = true;
  let clock = performance.now();

  // Time is added with every change, so whatever was heard before a reload keeps the time that it took.
  const draft = {
    get: () => drafts.get(position),
    change(edit) {
      if (!isOpen || draft.get().submitted) return;
      const now = performance.now();
      drafts.change(position, (changed) => {
        changed.answer.elapsed_ms += now - clock;
        edit(changed);
      });
      clock = now;
    },
  };

  const report = root.querySelector(".report");
  const open = root.querySelector("[data-switching]") ? openSwitcher : openPlayers;
  const players = open(root, audio, draft);
  restoreValues(root, draft.get().answer.values);

  function submit(skipped) {
    if (!isOpen) return;
    players.stop();
    draft.change((changed) => {
      if (skipped || report?.checked) addFault(changed, "reported");
      Object.assign(changed.answer, { values: readValues(root), skipped });
      changed.submitted = true;
    });
    onSubmitted();
  }

  root.addEventListener("input", ({ target }) => {
    const question = target.closest(".question");
    if (question) unmark(question);
    markTouched(target);
    draft.change(({ answer }) => (answer.values = readValues(root)));
  });

  // A click on the very value that an untouched slider holds changes nothing, and so is no "input".
  root.addEventListener("click", ({ target }) => {
    if (target.matches("[data-untouched]")) target.dispatchEvent(new Event("input", { bubbles: true }));
  });

  root.addEventListener("submit", (event) => {
    event.preventDefault();
    const missing = outstanding(root).filter(isRequired);
    if (!missing.length) return submit(false);
    for (const part of missing) {
      if (part.matches(".sound")) players.remind(part);
      else markUnanswered(part);
    }
    goTo(missing[0]);
  });

  root.querySelector(".skip")?.addEventListener("click", () => submit(true));
  window.onpagehide = () => {
    players.stop();
    draft.change(() => {});
  };
  root.dataset.position = position;

  return () => {
    isOpen = false;
    players.stop();
    root.inert = true;
  };
}
