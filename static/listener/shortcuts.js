// Single-key shortcuts. They can be turned off, as they get in the way of speech input.

import { goTo, isTyped, outstanding } from "./form.js";
import { inBrowser } from "./storage.js";

const toggle = document.querySelector("#shortcuts input");

function playSound(root, key) {
  const unheard = key === "P" && root.querySelector(".sound:not([data-heard]) .play");
  const button = unheard || root.querySelector(`.play[data-key="${key}"]`);
  const sound = button?.closest(".sound");
  (sound?.querySelector("[type=range]") ?? sound)?.focus();
  button?.click();
  return Boolean(button);
}

function choose(root, digit) {
  const question =
    document.activeElement.closest(".question") ??
    outstanding(root).find((part) => part.matches(".question"));
  const option = question?.querySelector(`.option[data-key="${digit}"] input`);
  if (!option) return false;
  option.click();
  if (option.type === "checkbox") return true;
  const [next] = outstanding(root);
  if (next) goTo(next);
  else root.querySelector("[type=submit]").focus();
  return true;
}

/** Returns whether the key did anything. */
function act(root, { key, code, target }) {
  // On an Arabic, Hebrew or Russian layout, a key counts as the Latin letter or digit in its place.
  if (/^[^\p{Script=Latin}\p{ASCII}]$/u.test(key)) key = code.replace(/^(Key|Digit)/, "");
  if (/^[a-z]$/i.test(key)) return playSound(root, key.toUpperCase());
  if (/^[0-9]$/.test(key)) return choose(root, key);
  if (key !== "Enter" || target.matches("a, button, summary, input:not([type=range])")) return false;
  root.querySelector("[type=submit]").click();
  return true;
}

function onKey(event) {
  const root = document.querySelector("[data-page=step]");
  const isCommand = event.ctrlKey || event.metaKey || event.altKey;
  if (!root || root.inert || isCommand || isTyped(event.target)) return;
  // A key held down must not run on through the next question or page.
  if (event.repeat) {
    if (event.key === "Enter") event.preventDefault();
  } else if (toggle.checked && act(root, event)) event.preventDefault();
}

export function enableShortcuts() {
  const showHints = () => document.body.classList.toggle("key-hints", toggle.checked);
  toggle.checked = inBrowser.get("shortcuts") ?? true;
  showHints();
  toggle.addEventListener("change", () => {
    inBrowser.set("shortcuts", toggle.checked);
    showHints();
  });
  document.addEventListener("keydown", onKey);
}
