// Which card the keys act on. It is always one that is in view, or none.

export const $ = (selector, within = document) => within.querySelector(selector);
export const cards = () => [...document.querySelectorAll(".fact")];
export const decisionOf = (card) => JSON.parse(card.dataset.decision);
export const cardOf = (key) => cards().find((card) => keyOf(card) === key);

export function keyOf(card) {
  const { head_id, relation, tail_id } = decisionOf(card);
  return JSON.stringify([head_id, relation, tail_id]);
}

// No card has the cursor once it has moved past the last one.
export const current = () => $(".fact.current");

function visibleHeight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  const covered = Math.max($("#estimate")?.getBoundingClientRect().bottom ?? 0, 0);
  return Math.min(bottom, $("footer").getBoundingClientRect().top) - Math.max(top, covered);
}

function isInView(card) {
  const focused = document.activeElement;
  if (focused !== card && card.contains(focused) && visibleHeight(focused) > 0) return true;
  const showsFact = visibleHeight($("h2", card)) >= $("h2", card).offsetHeight - 1;
  return showsFact || visibleHeight(card) > innerHeight / 2;
}

function mark(card) {
  current()?.classList.remove("current");
  card?.classList.add("current");
}

export function select(card) {
  if (card === current()) return;
  mark(card);
  if (!card) return;
  // Back returns to this card. The browser's own offset would be wrong once decided facts have left the page.
  history.scrollRestoration = "manual";
  history.replaceState({ current: keyOf(card) }, "");
}

export function moveTo(card) {
  select(card);
  if (!card) return $(".pager")?.scrollIntoView({ block: "nearest" });
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
  $("h2", card).scrollIntoView({ block: "nearest" });
}

export function step(by) {
  const all = cards();
  const place = current() ? all.indexOf(current()) + by : all.length - 1;
  if (all.length) moveTo(all[Math.max(0, Math.min(place, all.length - 1))]);
}

// The card with the cursor, after the cursor has caught up with any scrolling. None if it is out of view.
export function cardInView() {
  const before = current();
  if (!before || isInView(before)) return before;
  const card = cards().find(isInView);
  if (!card) return null;
  select(card);
  if (before.contains(document.activeElement)) card.focus({ preventScroll: true });
  return card;
}

export function startCursor() {
  const remembered = cardOf(history.state?.current);
  if (remembered) moveTo(remembered);
  else mark(cards()[0]);
}

addEventListener("scroll", cardInView);
addEventListener("focusin", ({ target }) => target.closest?.(".fact") && select(target.closest(".fact")));
