// Fetches the page again and replaces each [data-live] part that has changed.

const USUAL_MS = 5000;
const BUSY_MS = 1000;
const FOCUSABLE = "a, button, summary, [tabindex]";
const TEXT_BOXES = "input:not([type=hidden]), textarea";
const localTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const switchBox = document.querySelector("#updating input");
/** Each part's HTML as the server last sent it. */
const served = new Map();

export function notify(message) {
  const line = document.querySelector("#connection");
  if (line.textContent !== message) line.textContent = message;
  line.className = message ? "caution" : "";
}

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

/** Whether replacing it would stop a sound, or lose a selection or what is being typed. */
function inUse(part) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && part.contains(selection.anchorNode);
  const isTypedIn = [...part.querySelectorAll(TEXT_BOXES)].some(
    (box) => box === document.activeElement || box.value !== box.defaultValue,
  );
  return part.querySelector(".playing") || isSelected || isTypedIn;
}

/** Notes a property of each matching element. Returns a function that gives it to their replacements. */
function remember(part, selector, property) {
  const values = [...part.querySelectorAll(selector)].map((element) => element[property]);
  return () => {
    part.querySelectorAll(selector).forEach((element, index) => {
      if (index < values.length) element[property] = values[index];
    });
  };
}

/** The keyboard's place, what is unfolded and each table's sideways scroll stay as they were. */
function replace(part, fresh) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const place = [...part.querySelectorAll(FOCUSABLE)].indexOf(focused);
  const restorers = [remember(part, "details", "open"), remember(part, ".scroll", "scrollLeft")];
  served.set(part.id, fresh.innerHTML);
  showLocalTimes(fresh);
  part.replaceChildren(...fresh.childNodes);
  for (const restore of restorers) restore();
  if (!focused) return;
  // A summary or a table is the same control though its text has changed; a button is not.
  const controls = [...part.querySelectorAll(FOCUSABLE)];
  const isSame = (control) =>
    focused.matches("a, button") ? control?.outerHTML === focused.outerHTML : control?.tagName === focused.tagName;
  [controls[place], ...controls].find(isSame)?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(15000) });
  if (response.redirected) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const [id, html] of served) {
    const [part, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (!fresh) return location.reload();
    if (fresh.innerHTML !== html && !inUse(part)) replace(part, fresh);
  }
  notify("");
}

function schedule() {
  const turn = async () => {
    if (switchBox.checked && !document.hidden) {
      await refresh().catch(() => notify("The server does not answer, so this page may be out of date."));
    }
    schedule();
  };
  setTimeout(turn, document.querySelector("[data-busy]") ? BUSY_MS : USUAL_MS);
}

export function keepUpToDate() {
  for (const part of document.querySelectorAll("[data-live]")) served.set(part.id, part.innerHTML);
  showLocalTimes(document);
  if (served.size) {
    document.querySelector("#updating").hidden = false;
    schedule();
  }
}
