// A step's questions. Nothing here knows a question's type: any named input will do.

import { message } from "./view.js";

const inputsOf = (element) => [...element.querySelectorAll("[name]")];
const isTickable = (input) => input.type === "radio" || input.type === "checkbox";

/** A slider always has a value, so its template marks it `data-untouched` until the listener sets it. */
function isFilled(input) {
  if (isTickable(input)) return input.checked;
  return input.value.trim() !== "" && !input.hasAttribute("data-untouched");
}

export const isAnswered = (question) => inputsOf(question).some(isFilled);
export const isTyped = (input) =>
  input.matches("textarea, select, input:not([type=radio]):not([type=checkbox]):not([type=range])");

/** Tick boxes that share a name give their values joined by commas. */
export function readValues(root) {
  const values = new Map();
  for (const { name, value } of inputsOf(root).filter(isFilled)) {
    values.set(name, values.has(name) ? `${values.get(name)},${value}` : value);
  }
  return Object.fromEntries(values);
}

export function restoreValues(root, values) {
  const given = new Map(Object.entries(values));
  for (const input of inputsOf(root).filter(({ name }) => given.has(name))) {
    if (isTickable(input)) input.checked = given.get(input.name).split(",").includes(input.value);
    else input.value = given.get(input.name);
    markTouched(input);
  }
}

export function markTouched(input) {
  if (input.type !== "range") return;
  input.removeAttribute("data-untouched");
  input.removeAttribute("aria-valuetext");
  input.closest(".slider").querySelector(".score").textContent = input.value;
}

/** The sounds not yet heard and the questions not yet answered, from the top of the page. */
export function outstanding(root) {
  return [...root.querySelectorAll(".sound, .question")].filter((part) =>
    part.matches(".sound") ? !part.hasAttribute("data-heard") : !part.disabled && !isAnswered(part),
  );
}

export const isRequired = (part) => part.matches(".sound") || part.querySelector("[required]") !== null;

/** Puts the focus on the control of a sound or a question, and the whole of it in view. */
export function goTo(part) {
  part.querySelector(".play, [name]").focus({ preventScroll: true });
  part.scrollIntoView({ block: "nearest" });
}

export function markUnanswered(question) {
  if (question.querySelector(".problem")) return;
  const legend = question.querySelector("legend");
  legend.insertAdjacentHTML("afterend", message("unanswered"));
  legend.nextElementSibling.id = `${legend.id}-problem`;
  for (const input of inputsOf(question)) input.setAttribute("aria-describedby", `${legend.id}-problem`);
}

export function unmark(question) {
  question.querySelector(".problem")?.remove();
  for (const input of inputsOf(question)) input.removeAttribute("aria-describedby");
}
