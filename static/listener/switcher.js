// The play buttons of a page whose sounds may be switched between freely, in any order and part-way.

import { addFault, countPlay, note } from "./players.js";
import { Deck } from "./switching.js";

/** Takes and returns what `openPlayers` does. */
export function openSwitcher(root, urls, draft) {
  const players = [...root.querySelectorAll(".sound")];
  const leastSeconds = Number(root.querySelector("[data-switching]").dataset.leastSeconds);
  const deck = new Deck(urls, left);
  const durations = [];
  let wanted = null;

  const secondsOf = (slot) => draft.get().seconds?.[slot] ?? 0;
  const isEnough = (slot, seconds) => seconds >= Math.min(leastSeconds, durations[slot]);

  function showHeard(slot) {
    players[slot].toggleAttribute("data-heard", true);
    note(players[slot], "");
  }

  function showPlayback(slot, state) {
    if (state) players[slot].dataset.playback = state;
    else delete players[slot].dataset.playback;
    players[slot].querySelector(".play").setAttribute("aria-pressed", Boolean(state));
    players[slot].style.removeProperty("--played");
  }

  function left(slot, seconds, reachedEnd) {
    const total = secondsOf(slot) + seconds;
    draft.change((changed) => {
      changed.answer.listened_ms += Math.round(1000 * seconds);
      changed.seconds = { ...changed.seconds, [slot]: total };
      if (isEnough(slot, total)) changed.heard[slot] = true;
    });
    if (isEnough(slot, total)) showHeard(slot);
    if (reachedEnd && wanted === slot) wanted = null;
    showPlayback(slot, null);
  }

  function follow(playing, secondsBefore) {
    if (deck.playing !== playing) return;
    const { seconds, share } = deck.progress();
    players[playing.slot].style.setProperty("--played", share);
    if (isEnough(playing.slot, secondsBefore + seconds)) showHeard(playing.slot);
    requestAnimationFrame(() => follow(playing, secondsBefore));
  }

  function want(slot) {
    if (wanted !== null && deck.playing?.slot !== wanted) showPlayback(wanted, null);
    wanted = slot;
  }

  async function start(slot) {
    want(slot);
    showPlayback(slot, "loading");
    try {
      if (!(await deck.switchTo(slot))) return;
    } catch (fault) {
      draft.change((changed) => addFault(changed, fault.message));
      note(players[slot], "failed");
      if (wanted === slot) stop();
      return;
    }
    durations[slot] = deck.playing.voice.buffer.duration;
    draft.change((changed) => countPlay(changed, slot, players.length));
    showPlayback(slot, "playing");
    note(players[slot], "");
    follow(deck.playing, secondsOf(slot));
  }

  function stop() {
    want(null);
    deck.stop();
  }

  players.forEach((player, slot) => {
    player.querySelector(".play").addEventListener("click", () => (wanted === slot ? stop() : start(slot)));
    // Only the sound that is being heard is scored, so moving a slider switches to its sound.
    player.addEventListener("input", () => wanted === slot || start(slot));
    if (draft.get().heard[slot]) showHeard(slot);
  });

  return { stop, remind: (player) => note(player, "brief") };
}
