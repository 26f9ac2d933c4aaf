// The lab's form for restoring a backup.

import { upload } from "./upload.js";

const form = document.querySelector("#restore");
const bar = form.querySelector("progress");
const status = form.querySelector("[role=status]");
const button = form.querySelector("button");

async function restore() {
  const [file] = form.elements.backup.files;
  if (file.size > Number(form.dataset.mostBytes)) throw new Error("The file is too large.");
  Object.assign(bar, { hidden: false, max: file.size, value: 0 });
  const url = `${form.action}?${new URLSearchParams({ name: form.elements.name.value })}`;
  const reply = await upload(url, file, (sent) => {
    bar.value = sent;
    status.textContent = sent < file.size ? "Sending…" : "Unpacking…";
  });
  location.assign(reply.location);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  status.className = "";
  try {
    await restore();
  } catch (error) {
    Object.assign(status, { textContent: error.message, className: "caution typed" });
    bar.hidden = true;
    button.disabled = false;
  }
});
