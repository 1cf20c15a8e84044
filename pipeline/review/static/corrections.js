// The form in which a curator swaps a fact's ends, changes its relation or mends a name.

import { inTurn, saveCorrection } from "./changes.js";
import { $, moveTo } from "./cursor.js";

export function openCorrection(card) {
  const form = $(".correction", card);
  form.hidden = false;
  moveTo(card);
  form.elements.head.focus();
}

// The words selected in this card, less the names that the page puts after "he" or "it".
function selectedWords(card) {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (!range || !card.contains(range.commonAncestorContainer)) return "";
  const words = range.cloneContents();
  words.querySelectorAll(".who").forEach((name) => name.remove());
  return words.textContent.replace(/\s+/g, " ").trim();
}

function onForm(type, handle) {
  addEventListener(type, (event) => {
    const form = event.target.closest?.(".correction");
    if (form) handle(event, form, form.closest(".fact"));
  });
}

onForm("change", ({ target }, { elements: { head, tail, swapped } }) => {
  if (target === swapped) [head.value, tail.value] = [tail.value, head.value];
});

onForm("click", ({ target }, form, card) => {
  if (target.name !== "use") return;
  const words = selectedWords(card);
  if (words) form.elements[target.value].value = words;
  $(".problem", form).textContent = words ? "" : "First select some words of this card's text.";
});

onForm("keydown", ({ key }, form) => key === "Escape" && form.reset());

onForm("reset", (_, form, card) => {
  form.hidden = true;
  $(".problem", form).textContent = "";
  moveTo(card);
});

onForm("submit", (event, form, card) => {
  event.preventDefault();
  const correction = { ...Object.fromEntries(new FormData(form)), swapped: form.elements.swapped.checked };
  inTurn(async () => {
    if (form.hidden) return; // saved by the first of two clicks
    try {
      const corrected = await saveCorrection(card, correction);
      form.reset();
      moveTo(corrected);
    } catch (error) {
      $(".problem", form).textContent = `Not saved. ${error.message}`;
    }
  });
});
