// Arriving: consent, who is at this browser, and the buttons that stand outside any step.
//
// An attempt belongs to the history entry at which its listener began it or took it up again. A reload keeps
// that entry, while a link that is opened afresh has none, and the server asks who is there.

import { Forbidden, request } from "./api.js";
import { Attempt } from "./attempt.js";
import { enableShortcuts } from "./shortcuts.js";
import { message, say, show } from "./view.js";

const localTime = new Intl.DateTimeFormat(document.documentElement.lang, {
  dateStyle: "medium",
  timeStyle: "medium",
});
let attempt;

/** Gives this history entry to an attempt, or with `null` to nobody. A `null` parameter is removed. */
function claim(key, parameters = {}) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(parameters)) {
    if (value === null) address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  // To open the very address that a tab shows is to reload it, so a claimed entry must differ from the link.
  address.hash = key ? "begun" : "";
  history.replaceState({ attempt: key }, "", address);
}

function reloadFor(key, parameters) {
  claim(key, parameters);
  location.reload();
}

function arrive(state) {
  if (state.key) {
    claim(state.key, { new: null });
    attempt = new Attempt(state);
    attempt.start();
    return;
  }
  claim(null);
  const page = show(state.page);
  for (const time of page.querySelectorAll("time")) time.textContent = localTime.format(new Date(time.dateTime));
  // Unless it is started, an attempt only sends the answers that were left waiting in this browser.
  for (const offered of state.offered) new Attempt(offered);
}

const actions = {
  async consent(button) {
    const shown = button.closest("[data-page]").dataset;
    const state = await request("POST", `consent${location.search}`, {
      agreed: button.value === "yes",
      language: shown.language,
      version: Number(shown.version),
      new: shown.new === "true",
      visit: shown.visit,
      touch_points: navigator.maxTouchPoints,
    });
    say(null);
    arrive(state);
  },
  resume: (button) => reloadFor(button.value, { language: button.dataset.language }),
  differentPerson: () => reloadFor(null, { new: "" }),
  nextListener: () => reloadFor(null, { new: "", language: null }),
  language: (button) => reloadFor(null, { language: button.value }),
  withdraw: () => attempt.withdraw(),
  headphonesOn: () => attempt.askAgainAboutHeadphones(),
  reload: () => location.reload(),
};

let isBusy = false;
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-action]");
  if (!button || isBusy) return;
  isBusy = true;
  button.setAttribute("aria-disabled", true);
  try {
    await actions[button.dataset.action](button);
  } catch (error) {
    if (error instanceof Forbidden) show(message("cookie"));
    else say("unreachable");
  }
  button.removeAttribute("aria-disabled");
  isBusy = false;
});

/** The attempt that the link names, or else this history entry's, or else what the server shows a visitor. */
async function firstState() {
  const served = JSON.parse(document.getElementById("state").textContent);
  const own = history.state?.attempt;
  if (served.key || !own) return served;
  const offered = served.offered.find(({ key }) => key === own);
  // Where several people have used the tab, Back may lead to the page that the last one left.
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") {
    return offered && !served.shared ? offered : served;
  }
  // A lab offers no attempt that has ended, but its end page outlasts a reload.
  return offered ?? request("GET", own).catch(() => served);
}

enableShortcuts();
firstState().then(arrive);
