// Sounds that are heard in turn all go through one media element: Safari unlocks each element separately,
// an iPhone's silent switch mutes Web Audio, and one element cannot play two sounds at once.

import { changeSource, sourceOf } from "./sounds.js";

const PATIENCE_MS = 10000;
const audio = document.querySelector("audio");
let current = null;
let watchdog;

function finish(outcome) {
  if (!current) return;
  const { url, started, onFinish } = current;
  current = null;
  clearTimeout(watchdog);
  audio.pause();
  // Some in-app browsers cannot play from memory, and iOS may hang there.
  if (outcome === "error" || outcome === "stall") changeSource(url, audio.src);
  onFinish(outcome, started ? 1000 * audio.currentTime : 0);
}

function expectProgress() {
  clearTimeout(watchdog);
  if (current) watchdog = setTimeout(() => finish("stall"), PATIENCE_MS);
}

function follow(playing) {
  if (playing !== current) return;
  playing.onProgress(audio.currentTime / audio.duration);
  requestAnimationFrame(() => follow(playing));
}

audio.addEventListener("playing", () => {
  // A headset's button must not resume a sound from the middle.
  if (!current) return audio.pause();
  if (current.started) return;
  current.started = true;
  current.onStart();
  follow(current);
});
audio.addEventListener("timeupdate", expectProgress);
audio.addEventListener("waiting", () => current?.started && audio.currentTime > 0 && current.onStall());
audio.addEventListener("pause", () => audio.paused && !audio.ended && stop());
audio.addEventListener("ended", () => finish("heard"));
audio.addEventListener("error", () => finish("error"));

export function stop() {
  finish("stopped");
}

/**
 * Plays a sound from its start. Browsers allow this only during a tap or a key press.
 *
 * `handlers` has onStart(), onProgress(fraction), onStall() and onFinish(outcome, milliseconds played).
 * The outcome is "heard", "stopped", or the fault: "blocked", "error" or "stall".
 */
export function play(url, handlers) {
  stop();
  const playing = (current = { url, started: false, ...handlers });
  audio.src = sourceOf(url);
  expectProgress();
  audio.play().catch((error) => {
    if (playing === current) finish(error.name === "NotAllowedError" ? "blocked" : "error");
  });
}
