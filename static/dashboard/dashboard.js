// Buttons that need a script. The pages' forms and links work without one.

import { keepUpToDate, notify } from "./live.js";

const SENT_FORM_MS = 3000;
const player = new Audio();

function markPlaying(button) {
  document.querySelector(".playing")?.classList.remove("playing");
  button?.classList.add("playing");
}

/** One recording at a time, always from its start. A second click stops it. */
async function play(button) {
  const stop = button.classList.contains("playing");
  player.pause();
  markPlaying(stop ? null : button);
  if (stop) return;
  player.src = button.dataset.play;
  try {
    await player.play();
  } catch (error) {
    if (error.name === "AbortError") return;
    markPlaying(null);
    notify("The recording could not be played.");
  }
}

/** Plain http has no clipboard API, so the link is selected for copying by hand. */
async function copy(button) {
  const link = button.previousElementSibling;
  getSelection().selectAllChildren(link);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(link.textContent);
  button.firstChild.textContent = "Copied";
}

player.addEventListener("ended", () => markPlaying(null));

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if ("confirm" in button.dataset && !confirm(button.dataset.confirm)) event.preventDefault();
  if ("play" in button.dataset) play(button);
  if ("copy" in button.dataset) copy(button);
  if ("back" in button.dataset) history.back();
});

// A form is sent once, however often its button is pressed while the reply is on its way.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if ("sent" in form.dataset) return event.preventDefault();
  form.dataset.sent = "";
  setTimeout(() => delete form.dataset.sent, SENT_FORM_MS);
});

document.querySelector("[data-back]")?.removeAttribute("hidden");
keepUpToDate();
