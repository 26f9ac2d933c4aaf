// Sends dropped or chosen files one at a time, so that a lost connection costs at most one.

import { ConnectionLost, upload } from "../dashboard/upload.js";

const RETRY_SECONDS = [1, 2, 4, 8, 15, 30];
const zone = document.querySelector("#drop");
let isSending = false;

function say(message, className = "") {
  Object.assign(zone.querySelector("[role=status]"), { textContent: message, className });
}

/** The files under a dropped entry, each as `{ name, file }` with its path as the name. */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const found = [];
  // A folder is listed in batches, and an empty one marks its end.
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found;
    for (const child of batch) found.push(...(await filesUnder(child)));
  }
}

function isWanted({ name }) {
  const isHidden = name.split("/").some((part) => part.startsWith(".") || part === "__MACOSX");
  return !isHidden && zone.dataset.suffixes.split(" ").some((suffix) => name.toLowerCase().endsWith(suffix));
}

/** Tries again after a lost connection. What the server refuses is not tried again. */
async function sendOne({ name, file }, report) {
  for (let failures = 0; ; failures++) {
    try {
      return await upload(`${zone.dataset.url}?${new URLSearchParams({ name })}`, file, report);
    } catch (error) {
      if (!(error instanceof ConnectionLost) || failures === RETRY_SECONDS.length) throw error;
      say("The connection was lost. Trying again…");
      await new Promise((resolve) => setTimeout(resolve, 1000 * RETRY_SECONDS[failures]));
    }
  }
}

function checkLimits(files) {
  const { mostFiles, mostBytes } = zone.dataset;
  const large = files.find(({ file }) => file.size > Number(mostBytes));
  if (!files.length) throw new Error("There is no audio, table or zip among these files.");
  if (files.length > Number(mostFiles)) throw new Error(`That is over the limit of ${mostFiles} files.`);
  if (large) throw new Error(`${large.name} is over the limit of ${mostBytes / 1e9} GB for one file.`);
}

/** A file counts as sent only with the same size and date, since a corrected one often keeps its size. */
async function stillToSend(files) {
  const sizes = await (await fetch(zone.dataset.url)).json();
  const sent = JSON.parse(sessionStorage.getItem(zone.dataset.url)) ?? {};
  return files.filter(({ name, file }) => sizes[name] !== file.size || sent[name] !== file.lastModified);
}

function noteSent(files) {
  const sent = JSON.parse(sessionStorage.getItem(zone.dataset.url)) ?? {};
  for (const { name, file } of files) sent[name] = file.lastModified;
  sessionStorage.setItem(zone.dataset.url, JSON.stringify(sent));
}

async function sendAll(chosen) {
  const wanted = chosen.filter(isWanted);
  checkLimits(wanted);
  const files = await stillToSend(wanted);
  const bar = zone.querySelector("progress");
  Object.assign(bar, { hidden: false, value: 0, max: files.reduce((sum, { file }) => sum + file.size, 1) });
  const done = [];
  let bytesDone = 0;
  try {
    for (const each of files) {
      say(`Sending file ${done.length + 1} of ${files.length}…`);
      await sendOne(each, (bytes) => (bar.value = bytesDone + bytes));
      done.push(each);
      bytesDone += each.file.size;
    }
  } finally {
    noteSent(done);
  }
}

async function receive(chosen) {
  if (isSending) return;
  isSending = true;
  try {
    await sendAll(await chosen);
    say("Reading the labels…");
    isSending = false;
    zone.querySelector("form.relabel").elements.patterns.value = "";
    zone.querySelector("form.relabel").requestSubmit();
  } catch (error) {
    isSending = false;
    say(`${error.message} What has arrived is kept: send the same files again to go on.`, "caution typed");
    for (const input of zone.querySelectorAll("[type=file]")) input.value = "";
  }
}

zone?.addEventListener("change", ({ target }) => {
  if (target.files?.length) receive([...target.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
});
zone?.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
zone?.addEventListener("dragleave", () => zone.classList.remove("over"));
zone?.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  receive(Promise.all(entries.map(filesUnder)).then((lists) => lists.flat()));
});
window.addEventListener("beforeunload", (event) => isSending && event.preventDefault());
