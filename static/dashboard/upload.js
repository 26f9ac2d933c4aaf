// Sends one file as the body of a PUT, which the server reads only after it has checked who is asking.

const UNREACHABLE = [502, 503, 504];

/** The upload is worth another try. */
export class ConnectionLost extends Error {}

/** Resolves to the reply's JSON, or rejects with a message for the user. `report` gets the bytes sent. */
export function upload(url, file, report = () => {}) {
  return new Promise((resolve, reject) => {
    // `fetch` does not tell how much has been sent.
    const request = new XMLHttpRequest();
    request.open("PUT", url);
    request.responseType = "json";
    request.setRequestHeader("x-csrf-token", document.querySelector("[name=csrf]").value);
    request.upload.addEventListener("progress", (event) => report(event.loaded));
    const lost = () => reject(new ConnectionLost(request.response?.detail || "The connection was lost. Try again."));
    request.addEventListener("error", lost);
    request.addEventListener("load", () => {
      if (request.status < 300 && request.response) return resolve(request.response);
      if (UNREACHABLE.includes(request.status)) return lost();
      const tooLarge = request.status === 413 && "The file is too large.";
      reject(new Error(request.response?.detail || tooLarge || "The upload failed. Reload the page and try again."));
    });
    request.send(file);
  });
}
