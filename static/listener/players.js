// A step's play buttons: the order of first hearing, the limit on plays, and what each sound unlocks.

import { goTo, isRequired, isTyped, outstanding } from "./form.js";
import { play, stop } from "./playback.js";
import { message } from "./view.js";

export function addFault({ answer }, fault) {
  if (!answer.faults.includes(fault)) answer.faults.push(fault);
}

export function countPlay({ answer }, slot, sounds) {
  answer.plays = Array.from({ length: sounds }, (_, each) => answer.plays[each] ?? 0);
  answer.plays[slot] += 1;
}

export function note(player, name) {
  const line = player.querySelector(".note");
  if (line.dataset.note === name) return;
  line.dataset.note = name;
  line.innerHTML = name && message(`sound-${name}`);
}

/** `draft.get()` reads the step's draft and `draft.change(edit)` stores a change to it. */
export function openPlayers(root, urls, draft) {
  const players = [...root.querySelectorAll(".sound")];
  const allowed = Number(root.dataset.playsAllowed) || Infinity;
  let sounding = null;

  function standing(slot) {
    const { answer, heard, stalled } = draft.get();
    const plays = answer.plays[slot] ?? 0;
    // A last play that stalled on its way is made good, once.
    if (heard[slot]) return plays < allowed || (plays === allowed && stalled?.[slot]) ? "heard" : "spent";
    if (slot > 0 && !heard[slot - 1]) return "queued";
    // So is one that a reload or a fault cut off.
    return plays <= allowed ? "ready" : "lost";
  }

  const isPlayable = (slot) => ["ready", "heard"].includes(standing(slot));

  function refresh() {
    const { heard } = draft.get();
    players.forEach((player, slot) => {
      player.toggleAttribute("data-heard", Boolean(heard[slot]));
      player.querySelector(".play").setAttribute("aria-disabled", !isPlayable(slot));
      note(player, standing(slot));
      if (standing(slot) === "lost") root.querySelector(".trouble").open = true;
    });
    for (const question of root.querySelectorAll(".question")) {
      const owner = question.closest(".sound");
      question.disabled = (owner ? [owner] : players).some((player) => !player.hasAttribute("data-heard"));
    }
  }

  function finished(slot, outcome, milliseconds) {
    const isFault = outcome !== "heard" && outcome !== "stopped";
    draft.change((changed) => {
      changed.answer.listened_ms += Math.round(milliseconds);
      if (outcome === "heard") changed.heard[slot] = true;
      if (isFault) addFault(changed, outcome);
    });
    sounding = null;
    delete players[slot].dataset.playback;
    players[slot].style.removeProperty("--played");
    refresh();
    if (isFault && isPlayable(slot)) note(players[slot], "failed");
    if (outcome === "heard") readyForTyping();
  }

  /** Whoever has just heard a sentence starts to type it, without first clicking in the box. */
  function readyForTyping() {
    const next = outstanding(root).find(isRequired);
    const box = next?.matches(".question") && next.querySelector("[name]");
    if (box && isTyped(box) && !isTyped(document.activeElement)) goTo(next);
  }

  function noteStall(slot) {
    draft.change((changed) => {
      addFault(changed, "stall");
      changed.stalled = { ...changed.stalled, [slot]: true };
    });
  }

  // Nothing that a screen reader announces changes while a sound plays: it would talk over it.
  function start(slot) {
    const player = players[slot];
    stop();
    sounding = slot;
    player.dataset.playback = "loading";
    if (player.querySelector("[data-note=failed], [data-note=unheard]")) note(player, "");
    play(urls[slot], {
      onStart() {
        player.dataset.playback = "playing";
        draft.change((changed) => countPlay(changed, slot, players.length));
      },
      onProgress: (fraction) => player.style.setProperty("--played", fraction),
      onStall: () => noteStall(slot),
      onFinish: (outcome, milliseconds) => finished(slot, outcome, milliseconds),
    });
  }

  function pressed(slot, isDoubleClick) {
    // Where plays are limited, a stray tap must not cost one.
    if (sounding !== null && (allowed < Infinity || isDoubleClick)) return;
    if (sounding === slot) stop();
    else if (isPlayable(slot)) {
      start(slot);
    }
  }

  players.forEach((player, slot) => {
    player.querySelector(".play").addEventListener("click", (event) => pressed(slot, event.detail > 1));
  });
  refresh();

  return {
    stop,
    remind(player) {
      if (sounding === null && standing(players.indexOf(player)) === "ready") note(player, "unheard");
    },
  };
}
