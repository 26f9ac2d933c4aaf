// One listener's way through the study: which step to show, and getting every answer to the server.

import { Forbidden, Refused, request } from "./api.js";
import { draftsOf } from "./drafts.js";
import { prefetch } from "./sounds.js";
import { openStep } from "./step.js";
import { message, say, show, showProgress, showTools } from "./view.js";

const RETRY_MS = [500, 1000, 2000, 4000];
const QUICK_REPLY_MS = 600;

/** Waits before another try, but no longer than it takes the network to come back. */
function backOff(failures) {
  return new Promise((resolve) => {
    window.ononline = resolve;
    setTimeout(resolve, RETRY_MS[Math.min(failures, RETRY_MS.length - 1)]);
  });
}

export class Attempt {
  constructor(state) {
    this.key = state.key;
    this.drafts = draftsOf(state.key);
    this.accept(state);
    if (this.due()) this.sync();
  }

  /** Until this is called, answers left from an earlier visit are sent but nothing is shown. */
  start() {
    this.started = true;
    this.render();
    // Another tab may have gone on meanwhile.
    document.addEventListener("visibilitychange", () => document.hidden || this.sync());
    window.addEventListener("beforeunload", (event) => this.status === "unsent" && event.preventDefault());
  }

  async withdraw() {
    const state = await request("DELETE", this.key);
    this.drafts.discard(() => true);
    this.say(null);
    this.accept(state);
  }

  async askAgainAboutHeadphones() {
    this.accept(await request("POST", `${this.key}/headphones`));
  }

  due() {
    return this.drafts.get(this.state.position).submitted;
  }

  accept(state) {
    this.state = state;
    // Only a server restored from a backup is this far behind, and it may plan other trials this time.
    const isUnplanned = (position) => position > state.position + 1;
    const mustRepeat = this.drafts.submitted().some(isUnplanned);
    this.drafts.discard((position) => position < state.position || isUnplanned(position));
    this.render();
    if (mustRepeat) this.say("refused");
  }

  render() {
    if (!this.started) return;
    const { page, steps, trials } = this.state;
    const ahead = steps.filter(({ position }) => !this.drafts.get(position).submitted);
    const [step] = ahead;
    prefetch(ahead.flatMap(({ audio }) => audio));
    if (!this.turnTo(page ?? step?.position ?? "waiting")) return;
    if (page) {
      const { ending } = show(page).dataset;
      showProgress(null);
      showTools({ withdrawal: ending !== "withdrawn" });
    } else if (step) {
      const root = show(step.html, { number: step.number, trials });
      const isTrial = ["test", "attention"].includes(root.dataset.step);
      const trialsDone = isTrial ? step.number - 1 : step.number;
      showProgress(trials ? trialsDone / trials : null);
      showTools({ withdrawal: true, shortcuts: true });
      this.leave = openStep(root, step, this.drafts, () => this.submitted());
    } else {
      const timer = setTimeout(() => show(message("waiting")), QUICK_REPLY_MS);
      this.leave = () => clearTimeout(timer);
    }
  }

  /** Leaves what is shown, unless that is `next` already. */
  turnTo(next) {
    if (next === this.shown) return false;
    this.shown = next;
    this.leave?.();
    this.leave = null;
    return true;
  }

  submitted() {
    if (this.status !== "unsent") this.say(null);
    this.render();
    this.sync();
  }

  /** Sends what is due, in order, until the server has it all or no longer knows this browser. */
  async sync() {
    if (this.syncing) return;
    this.syncing = true;
    let failures = 0;
    do {
      const reply = await this.exchange().catch((error) => error);
      if (reply instanceof Forbidden) return this.stop();
      if (reply instanceof Error) {
        if (this.due()) this.say("unsent");
        await backOff(failures++);
      } else {
        failures = 0;
        this.accept(reply);
        if (this.status === "unsent" && !this.due()) this.say("sent");
      }
    } while (failures || this.due());
    this.syncing = false;
  }

  /** Sends the answer that is due, if there is one, and resolves to the server's state. */
  async exchange() {
    if (!this.due()) return request("GET", this.key);
    const { position } = this.state;
    try {
      const state = await request("PUT", `${this.key}/${position}`, this.drafts.get(position).answer);
      this.drafts.discard((saved) => saved === position);
      return state;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      // The step comes back, filled in, and only the listener can send it again.
      this.drafts.change(position, (draft) => (draft.submitted = false));
      this.say("refused");
      return request("GET", this.key);
    }
  }

  say(status) {
    if (status === "unsent" && this.status === "unsent") return;
    this.status = status;
    say(status);
  }

  /** The drafts stay, and are sent after a reload if the cookie is back. */
  stop() {
    this.turnTo("cookie");
    this.say(null);
    showTools({});
    show(message("cookie"));
  }
}
