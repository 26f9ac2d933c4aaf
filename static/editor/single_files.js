// A table of measurements, or a catalogue, is sent as soon as it is chosen.

import { upload } from "../dashboard/upload.js";

async function send({ target: input }) {
  const [file] = input.files;
  if (!file) return;
  const status = input.closest(".control").querySelector("[role=status]");
  Object.assign(status, { textContent: "Sending…", className: "quiet" });
  try {
    const address = new URL(input.dataset.url, location.href);
    address.searchParams.set("name", file.name);
    const { message } = await upload(address.href, file);
    Object.assign(status, { textContent: message, className: "info" });
  } catch (error) {
    Object.assign(status, { textContent: error.message, className: "caution typed lines" });
    input.value = "";
  }
}

for (const input of document.querySelectorAll("input[data-url]")) input.addEventListener("change", send);
