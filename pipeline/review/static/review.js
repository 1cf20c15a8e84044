const $ = (selector) => document.querySelector(selector);
const cards = [...document.querySelectorAll(".fact")];
const VERBS = { accept: "Accepted", reject: "Rejected", "": "Undecided again" };
// What `u` takes back: each entry is a decision that restores the state before a change. It outlasts the page.
const history = JSON.parse(sessionStorage.history ?? "[]");
let current = 0;
let pending = 0;
let changes = Promise.resolve();

const decisionOf = (card) => JSON.parse(card.dataset.decision);
const keyOf = (decision) => JSON.stringify([decision.head_id, decision.relation, decision.tail_id]);
const cardOf = (decision) => cards.find((card) => keyOf(decisionOf(card)) === keyOf(decision));

function say(text, isError = false) {
  $("#message").textContent = text;
  $("#message").classList.toggle("error", isError);
}

function select(index, scroll = true) {
  current = Math.max(0, Math.min(index, cards.length - 1));
  cards.forEach((card, at) => card.classList.toggle("current", at === current));
  if (!scroll) return;
  cards[current]?.focus({ preventScroll: true });
  cards[current]?.scrollIntoView({ block: "nearest" });
}

async function post(path, body, headers = {}) {
  const options = { method: "POST", body, headers: { ...headers, "X-Token": $("meta[name=token]").content } };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Start irmie-review again and reload this page.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// Changes go one at a time, so they arrive in the order of the keys.
function inTurn(change) {
  pending += 1;
  changes = changes
    .then(change)
    .catch((error) => say(`Not saved. ${error.message}`, true))
    .finally(() => (pending -= 1));
}

// A card shows a verdict only once the database has it.
async function save(decision) {
  const card = cardOf(decision);
  const slow = setTimeout(() => say("Saving… A run may be storing its results."), 700);
  card?.classList.add("saving");
  try {
    const response = await post("/decide", JSON.stringify(decision), { "Content-Type": "application/json" });
    const counts = await response.json();
    for (const verdict of ["accept", "reject"]) $(`#${verdict}-count`)?.replaceChildren(counts[verdict] ?? 0);
  } finally {
    clearTimeout(slow);
    card?.classList.remove("saving");
  }
  if (card) card.dataset.verdict = decision.verdict;
  card?.querySelectorAll("button").forEach((one) => (one.ariaPressed = one.value === decision.verdict));
  say(`${VERBS[decision.verdict]}: ${decision.head} · ${decision.relation} · ${decision.tail}`);
  const estimate = $("#estimate") && (await fetch("/estimate").catch(() => null));
  if (estimate?.ok) $("#estimate").textContent = await estimate.text();
}

function keepHistory() {
  try {
    sessionStorage.history = JSON.stringify(history.slice(-100));
  } catch {
    sessionStorage.removeItem("history"); // over the quota: undo reaches back to this page's start only
  }
}

function decide(card, verdict) {
  inTurn(async () => {
    const before = { ...decisionOf(card), verdict: card.dataset.verdict };
    await save({ ...before, verdict });
    history.push(before);
    keepHistory();
  });
}

function decideAndMove(verdict) {
  if (!cards.length) return;
  const last = current === cards.length - 1;
  decide(cards[current], verdict);
  select(current + 1);
  if (last && ["queue", "sample"].includes(document.body.dataset.page)) {
    changes.then(() => !pending && cards.every((card) => card.dataset.verdict) && go($("#next")));
  }
}

function undo() {
  inTurn(async () => {
    const before = history.at(-1);
    if (!before) return say("Nothing to undo.");
    await save(before);
    history.pop();
    keepHistory();
    if (cardOf(before)) select(cards.indexOf(cardOf(before)));
  });
}

const go = (link) => changes.then(() => link?.click());

const KEYS = {
  a: () => decideAndMove("accept"),
  r: () => decideAndMove("reject"),
  u: undo,
  j: () => select(current + 1),
  k: () => select(current - 1),
  o: () => go(cards[current]?.querySelector(".open")),
  n: () => go($("#next")),
  "/": () => $("[type=search]").select(),
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches("input, select")) {
    if (key === "escape") event.target.blur();
  } else if (KEYS[key] && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    if (!event.repeat || "jk".includes(key)) KEYS[key]();
  }
});

addEventListener("beforeunload", (event) => pending && event.preventDefault());

cards.forEach((card, index) =>
  card.addEventListener("click", ({ target }) => {
    select(index, false);
    if (target.matches("button")) decide(card, target.value === card.dataset.verdict ? "" : target.value);
  }),
);

$("select")?.addEventListener("change", ({ target }) => target.form.submit());
$("#import").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", ({ target }) => {
  const form = new FormData();
  form.append("file", target.files[0]);
  target.value = "";
  inTurn(async () => {
    sessionStorage.message = await (await post("/import", form)).text();
    changes.then(() => location.reload());
  });
});

say(sessionStorage.message ?? "");
sessionStorage.removeItem("message");
select(0, false);
