// The settings form sends only what was changed, and warns before unsaved changes are left behind.

const form = document.querySelector("form.form");
let isUnsaved = Boolean(form?.querySelector("[data-unsaved]:not([name^='new:'])"));

function isChanged(input) {
  if (input.matches("select")) return !input.selectedOptions[0].defaultSelected;
  return input.value !== input.defaultValue;
}

form?.addEventListener("input", () => (isUnsaved = true));
form?.addEventListener("submit", () => (isUnsaved = false));
// A large study has more inputs than a server takes in one form.
form?.addEventListener("formdata", ({ formData }) => {
  for (const input of form.querySelectorAll(".control label > :is(input:not([type=checkbox]), select, textarea)")) {
    if (!isChanged(input) && !("unsaved" in input.dataset)) formData.delete(input.name);
  }
});
window.addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
