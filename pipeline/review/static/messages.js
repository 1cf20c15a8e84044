// What the footer says. A message gives way to the next, but a failure stays until its fact is saved.

import { $, cards, decisionOf, keyOf } from "./cursor.js";

export const failures = new Map(); // by the fact's key

export function nameOf(card) {
  const { head, relation, tail } = decisionOf(card);
  return `${head} · ${relation} · ${tail}`;
}

export function say(text, isError = false) {
  $("#message").textContent = text;
  $("#message").classList.toggle("error", isError);
}

export function markFailure(card, cause) {
  failures.set(keyOf(card), { name: nameOf(card), cause });
  say(`Not saved. ${cause}`, true);
  showFailures();
}

export function clearFailure(key) {
  failures.delete(key);
  showFailures();
}

export function showFailures() {
  for (const card of cards()) {
    const failure = failures.get(keyOf(card));
    $(".failure", card).textContent = failure ? `Not saved. ${failure.cause}` : "";
  }
  const item = ({ name }) => Object.assign(document.createElement("li"), { textContent: `Not saved: ${name}` });
  $("#failures").replaceChildren(...[...failures.values()].map(item));
}
