// The sounds of this step and the next, held in memory so that they play at once and through an outage.

const held = new Map();

function hold(url) {
  const entry = { download: new AbortController() };
  held.set(url, entry);
  entry.blob = download(url, entry);
  entry.blob.catch(() => held.get(url) === entry && held.delete(url));
  return entry;
}

async function download(url, entry) {
  const response = await fetch(url, { signal: entry.download.signal });
  if (!response.ok || !response.headers.get("content-type").startsWith("audio/")) throw new Error(url);
  const blob = await response.blob();
  entry.source = URL.createObjectURL(blob);
  return blob;
}

export function release(url) {
  const entry = held.get(url);
  held.delete(url);
  entry?.download.abort();
  if (entry?.source) URL.revokeObjectURL(entry.source);
}

/** Holds these sounds and no others. One that failed to arrive is asked for again. */
export function prefetch(urls) {
  [...held.keys()].filter((url) => !urls.includes(url)).forEach(release);
  urls.filter((url) => !held.has(url)).forEach(hold);
}

/** The copy in memory or, rather than keep a tap waiting, the server's. */
export function sourceOf(url) {
  const entry = held.get(url);
  return entry?.source && !entry.isAvoided ? entry.source : url;
}

/** After a fault, the next try takes the other way: the server in place of memory, or the reverse. */
export function changeSource(url, failedSource) {
  const entry = held.get(url);
  if (entry) entry.isAvoided = failedSource === entry.source;
}

/** Resolves to the whole file, once it has arrived. */
export async function bytesOf(url) {
  const blob = await (held.get(url) ?? hold(url)).blob;
  return blob.arrayBuffer();
}
