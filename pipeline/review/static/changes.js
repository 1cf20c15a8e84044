// Save verdicts and corrections, and take them back. A card shows a verdict only once the database has it.

import { $, cardOf, cards, decisionOf, keyOf, moveTo } from "./cursor.js";
import { clearFailure, failures, markFailure, nameOf, say } from "./messages.js";

const VERBS = { accept: "Accepted", reject: "Rejected", "": "Undecided again" };
const token = $("meta[name=token]").content;
const otherTabs = new BroadcastChannel(token);
let pending = 0;
let last = Promise.resolve();

// Tasks go one at a time, so that they happen in the order of the keys.
export function inTurn(task) {
  pending += 1;
  last = last
    .then(task)
    .catch((error) => say(error.message, true))
    .finally(() => (pending -= 1));
  return last;
}

export const whenIdle = () => last.then(() => pending && whenIdle());

export async function ask(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer. Start irmie-review again and reload this page.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

export const post = (path, body, headers) => ask(path, { method: "POST", body, headers: { ...headers, "X-Token": token } });
export const postJson = async (path, values) =>
  (await post(path, JSON.stringify(values), { "Content-Type": "application/json" })).json();
export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// Show the page as it now stands, or another one, with a message in the footer.
export function reloadWith(message, address) {
  sessionStorage.message = message;
  whenIdle().then(() => (address ? location.assign(address) : location.reload()));
}

// The steps that `u` takes back, which outlast the page: the fact's key and, if anything was saved, the change's id.
// The step of a merge, a parting or a statement has only the id, as `edit`.
const steps = () => JSON.parse(sessionStorage[`steps ${token}`] ?? "[]");
const keepSteps = (list) => (sessionStorage[`steps ${token}`] = JSON.stringify(list.slice(-100)));
export const keepStep = (step) => keepSteps([...steps(), step]);

function showVerdicts({ verdicts, counts }) {
  for (const [key, verdict] of verdicts) {
    const card = cardOf(key);
    if (card) card.dataset.verdict = verdict;
    card?.querySelectorAll("[aria-pressed]").forEach((button) => (button.ariaPressed = button.value === verdict));
  }
  for (const verdict of ["accept", "reject"]) $(`#${verdict}-count`)?.replaceChildren(counts[verdict] ?? 0);
}

// The answer holds the cards of the facts concerned, as they now stand.
async function send(path, values) {
  const body = { page: document.body.dataset.page, run: $("#results")?.dataset.run, ...values };
  const slow = setTimeout(() => say("Saving… A run may be storing its results."), 700);
  const answer = await postJson(path, body).finally(() => clearTimeout(slow));
  answer.cards = answer.cards.map((html) => $(".fact", parse(html)));
  const news = { verdicts: answer.cards.map((card) => [keyOf(card), card.dataset.verdict]), counts: answer.counts };
  showVerdicts(news);
  otherTabs.postMessage(news);
  if (answer.estimate) $("#estimate").textContent = answer.estimate;
  return answer;
}

async function save(path, card, verdict, more) {
  card.classList.add("saving");
  const values = { decision: { ...decisionOf(card), verdict }, seen: card.dataset.verdict, ...more };
  const answer = await send(path, values).finally(() => card.classList.remove("saving"));
  if (answer.refusal) throw new Error(answer.refusal);
  keepStep({ key: keyOf(card), change: answer.change });
  clearFailure(keyOf(card));
  return answer;
}

// A key that saved nothing is a step too, or `u` would take back the change before it.
function keepEmptyStep(card) {
  keepStep({ key: keyOf(card) });
}

export function decide(card, verdict) {
  inTurn(async () => {
    try {
      if (verdict !== card.dataset.verdict) await save("/decide", card, verdict);
      else if (steps().at(-1)?.key !== keyOf(card)) keepEmptyStep(card);
      clearFailure(keyOf(card));
      say(`${VERBS[verdict]}: ${nameOf(card)}`);
    } catch (error) {
      keepEmptyStep(card);
      markFailure(card, error.message);
    }
  });
}

// The corrected fact gets a card below the wrong one.
export async function saveCorrection(card, correction) {
  const [, corrected] = (await save("/correct", card, "reject", { correction })).cards;
  if (!cardOf(keyOf(corrected))) {
    corrected.classList.add("added");
    card.after(corrected);
  }
  say(`Corrected to: ${nameOf(corrected)}`);
  return cardOf(keyOf(corrected));
}

async function undoEdit(change) {
  const { refusal, message } = await postJson("/undo-edit", { change });
  keepSteps(steps().slice(0, -1));
  if (refusal) say(refusal, true);
  else reloadWith(message);
}

// The cursor goes back to the undone fact, whose card returns if the page has turned since.
export function undo() {
  return inTurn(async () => {
    const step = steps().at(-1);
    if (step?.edit) return undoEdit(step.edit);
    const answer = step?.change && (await send("/undo", { change: step.change }));
    keepSteps(steps().slice(0, -1));
    if (!step) return say("Nothing to undo.");
    if (!answer) {
      clearFailure(step.key);
      moveTo(cardOf(step.key));
      return say("That step had changed nothing.");
    }
    const [undone, ...corrected] = answer.cards;
    if (undone && !cardOf(keyOf(undone))) $("#cards")?.prepend(undone);
    if (undone) moveTo(cardOf(keyOf(undone)));
    if (answer.refusal) return say(answer.refusal, true);
    cards()
      .filter((card) => card.matches(".added") && corrected.map(keyOf).includes(keyOf(card)))
      .forEach((card) => card.remove());
    say(`${VERBS[undone.dataset.verdict]}: ${nameOf(undone)}`);
  });
}

otherTabs.addEventListener("message", ({ data }) => showVerdicts(data));
addEventListener("beforeunload", (event) => (pending || failures.size) && event.preventDefault());
