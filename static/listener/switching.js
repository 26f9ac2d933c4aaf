// Switching between sounds at once while keeping the place in them, as ITU-R BS.1534-3 (MUSHRA) asks.
// Its fades need Web Audio. One sound fades out before the next fades in: the two never overlap.

import { bytesOf, release } from "./sounds.js";

const FADE_SECONDS = 0.005;
/** A change is scheduled this far ahead, so that the audio thread never meets it half over. */
const LEAD_SECONDS = 0.02;
const PATIENCE_MS = 10000;
const raisedCosine = (_, step) => 0.5 - 0.5 * Math.cos((Math.PI * step) / 32);
const FADE_IN = Float32Array.from({ length: 33 }, raisedCosine);
const FADE_OUT = FADE_IN.slice().reverse();

let context;

/** Rejects with an error whose message is this fault, if `promise` fails or takes too long. */
function orFault(promise, { failed, late }) {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(late)), PATIENCE_MS);
    promise.then(resolve, () => reject(new Error(failed)));
  });
}

/** A sound on its way to the ears. Times are in seconds on the context's clock. */
class Voice {
  constructor(buffer, start, offset, onEnded) {
    Object.assign(this, { buffer, start, offset });
    this.source = new AudioBufferSourceNode(context, { buffer });
    // A gain for each fade, since two curves on one may not overlap.
    const fadeIn = new GainNode(context, { gain: 0 });
    this.fadeOut = new GainNode(context);
    this.source.connect(fadeIn).connect(this.fadeOut).connect(context.destination);
    fadeIn.gain.setValueCurveAtTime(FADE_IN, start, FADE_SECONDS);
    this.source.onended = onEnded;
    this.source.start(start, offset);
  }

  /** The place in the sound at that time. */
  placeAt(time) {
    return Math.min(this.buffer.duration, this.offset + Math.max(0, time - this.start));
  }

  /** Returns the time at which it is silent. */
  end(time) {
    this.source.onended = null;
    this.fadeOut.gain.setValueCurveAtTime(FADE_OUT, time, FADE_SECONDS);
    this.source.stop(time + FADE_SECONDS);
    return time + FADE_SECONDS;
  }
}

/** Plays one of `urls` at a time. `onLeft(slot, seconds, reachedEnd)` tells how much of it was played. */
export class Deck {
  constructor(urls, onLeft) {
    context ??= new AudioContext();
    Object.assign(this, { urls, onLeft, buffers: [], playing: null, wish: null });
    urls.forEach((_, slot) => this.decoded(slot).catch(() => {}));
  }

  decoded(slot) {
    const url = this.urls[slot];
    this.buffers[slot] ??= bytesOf(url)
      .then((bytes) => context.decodeAudioData(bytes))
      .catch((error) => {
        this.buffers[slot] = null;
        release(url);
        throw error;
      });
    return this.buffers[slot];
  }

  /**
   * Call it during a tap or a key press. Resolves to whether the sound started, which it does not if the
   * listener has asked for something else meanwhile. Rejects with the fault: "blocked", "error" or "stall".
   */
  async switchTo(slot) {
    const wish = (this.wish = {});
    // Without this, an iPhone's silent switch mutes Web Audio.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    const [buffer] = await Promise.all([
      orFault(this.decoded(slot), { failed: "error", late: "stall" }),
      orFault(context.resume(), { failed: "blocked", late: "blocked" }),
    ]);
    if (this.wish !== wish) return false;
    const { time, place } = this.fadeOut();
    // A sound that is already over at this place starts again, and so does one with almost nothing left.
    const offset = place < buffer.duration - LEAD_SECONDS ? place : 0;
    const voice = new Voice(buffer, time, offset, () => {
      this.playing = null;
      this.onLeft(slot, buffer.duration - offset, true);
    });
    this.playing = { slot, voice };
    return true;
  }

  /** Returns when there will be silence, and the place that the sound will have reached by then. */
  fadeOut() {
    const now = context.currentTime + LEAD_SECONDS;
    if (!this.playing) return { time: now, place: 0 };
    const { slot, voice } = this.playing;
    this.playing = null;
    const time = voice.end(now);
    const place = voice.placeAt(time);
    this.onLeft(slot, place - voice.offset, false);
    return { time, place: place < voice.buffer.duration ? place : 0 };
  }

  stop() {
    this.wish = null;
    this.fadeOut();
  }

  /** Of the sound that is playing: the seconds played since the switch, and the share of it that is over. */
  progress() {
    const { voice } = this.playing;
    const place = voice.placeAt(context.currentTime);
    return { seconds: place - voice.offset, share: place / voice.buffer.duration };
  }
}
