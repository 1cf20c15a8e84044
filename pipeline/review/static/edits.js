// Merge and part entities, and try and save statements. An edit can change any part of a page, so that is read again.

import { inTurn, keepStep, postJson, reloadWith } from "./changes.js";
import { $ } from "./cursor.js";

let leaving = false; // once an edit is saved, and this page is out of date

// A form's `data-edit` is the address that takes its fields, and `data-then` the page to show afterwards.
function save(form) {
  const values = Object.fromEntries(new FormData(form));
  inTurn(async () => {
    if (leaving) return;
    const { change, message } = await postJson(form.dataset.edit, values);
    leaving = true;
    keepStep({ edit: change });
    reloadWith(message, form.dataset.then);
  });
}

// Not in turn with the changes, since it may take seconds. Only the last try is shown.
let tries = 0;

async function tryStatement(form) {
  const [own, trial, problem] = [++tries, $("#trial"), $(".problem", form)];
  trial.ariaBusy = "true";
  const answer = await postJson("/try-statement", Object.fromEntries(new FormData(form))).catch((error) => ({ error }));
  if (own !== tries) return;
  trial.ariaBusy = "false";
  trial.innerHTML = answer.html ?? "";
  problem.textContent = answer.error?.message ?? "";
}

// The second click of a double one may come after the page was read again, and land on another button.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("[data-edit] button") && event.preventDefault());

addEventListener("submit", (event) => {
  if (!event.target.dataset.edit) return;
  event.preventDefault();
  (event.submitter?.id === "try" ? tryStatement : save)(event.target);
});

$("#try")?.form.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) $("#try").click();
});

if ($("#try")?.form.elements.text.value) $("#try").click();
