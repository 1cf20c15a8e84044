// The keys, the buttons and the turning of pages.

import { ask, decide, inTurn, parse, post, reloadWith, undo, whenIdle } from "./changes.js";
import { openCorrection } from "./corrections.js";
import { $, cardInView, cards, current, moveTo, select, startCursor, step } from "./cursor.js";
import "./edits.js";
import { failures, say, showFailures } from "./messages.js";

// Show another list without leaving the page, so that neither the focus nor a key is lost on the way.
async function show(address) {
  const page = parse(await (await ask(address)).text());
  for (const part of ["#tabs", "#results"]) $(part)?.replaceWith($(part, page));
  history[address === location.href ? "replaceState" : "pushState"](null, "", address);
  select(cards()[0]);
  showFailures();
}

// The queue and the sample turn by themselves once no card is left open.
async function turnIfDone() {
  const isDone = cards().every((card) => card.dataset.verdict || card.matches(".skipped"));
  if (!["queue", "sample"].includes(document.body.dataset.page) || !isDone || failures.size || current()) return;
  if (!$("#next")) return;
  await show($("#next").href);
  scrollTo(0, 0);
}

function moveOn(card) {
  const next = cards()[cards().indexOf(card) + 1];
  moveTo(next);
  if (!next) inTurn(turnIfDone);
}

function skip(card) {
  if (!$("[name=skip]", card)) return say("Facts cannot be skipped on this page.");
  card.classList.add("skipped");
  moveOn(card);
}

// A key never acts on a card that is out of view, or that the cursor has moved past.
const onCard = (act) => () => {
  const card = cardInView();
  if (card) act(card);
  else if (current()) moveTo(current());
  else say(cards().length ? "That was the last fact on this page. Press k to go back to it." : "There is no fact here.");
};

const give = (verdict) =>
  onCard((card) => {
    decide(card, verdict);
    moveOn(card);
  });

function follow(link) {
  whenIdle().then(() => link?.click());
}

const KEYS = {
  a: give("accept"),
  r: give("reject"),
  c: onCard(openCorrection),
  s: onCard(skip),
  u: undo,
  j: () => step(1),
  k: () => step(-1),
  o: onCard((card) => follow($(".open", card))),
  n: () => follow($("#next")),
  p: () => follow($("#previous")),
  "/": () => $("[type=search]").select(),
};

// Undo moves the cursor only when the server has answered, and the keys after it wait for that.
let undoing = null;

function press(key) {
  const result = undoing ? undoing.then(KEYS[key]) : KEYS[key]();
  if (!(result instanceof Promise)) return;
  const waiting = (undoing = result.finally(() => undoing === waiting && (undoing = null)));
}

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (event.target.closest("input, select, textarea, .correction")) {
    if (key === "escape") event.target.blur();
  } else if (KEYS[key] && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    if (!event.repeat || "jk".includes(key)) press(key);
  }
});

addEventListener("click", ({ target, detail }) => {
  const card = target.closest(".fact");
  if (detail > 1) return; // a double click counts once
  if (target.id === "undo") press("u");
  if (!card) return;
  select(card);
  if (target.name === "decide") decide(card, target.value);
  if (target.name === "correct") openCorrection(card);
  if (target.name === "skip") skip(card);
});

$("#relation")?.addEventListener("change", ({ target }) => {
  const address = new URL(location);
  address.searchParams.set("relation", target.value);
  address.searchParams.delete("after");
  inTurn(() => show(address.href));
});

$("#import").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", ({ target }) => {
  const form = new FormData();
  form.append("file", target.files[0]);
  target.value = "";
  inTurn(async () => reloadWith(await (await post("/import", form)).text()));
});

// Back shows what the database holds now, with controls to match, and not what the browser remembers.
addEventListener("popstate", () => location.reload());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

say(sessionStorage.message ?? "");
sessionStorage.removeItem("message");
startCursor();
