// A table of distances or scores is sent as soon as it is chosen.

import { upload } from "../dashboard/upload.js";

const section = document.querySelector("#measurements");

section.addEventListener("change", async ({ target: input }) => {
  const [file] = input.files;
  if (!file) return;
  const status = input.closest(".control").querySelector("[role=status]");
  Object.assign(status, { textContent: "Sending…", className: "quiet" });
  try {
    const query = new URLSearchParams({ table: input.name, name: file.name });
    const { rows } = await upload(`${section.dataset.url}?${query}`, file);
    Object.assign(status, { textContent: `The study now has this table, with ${rows} rows.`, className: "info" });
  } catch (error) {
    Object.assign(status, { textContent: error.message, className: "caution typed lines" });
    input.value = "";
  }
});
