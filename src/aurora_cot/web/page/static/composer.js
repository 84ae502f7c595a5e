// The question being written, with its files and settings. It survives a reload.

import { Files } from "./files.js";
import { recall, remember } from "./server.js";

export const form = document.querySelector("#composer");
export const files = new Files("files", "#files");
const { question, answer_to_check, engine, preset } = form.elements;

export const read = () => ({
  question: question.value,
  answer_to_check: answer_to_check.value,
  engine: engine.value,
  preset: preset.value,
});

export function fill(asked) {
  question.value = asked.question;
  answer_to_check.value = asked.answer_to_check ?? "";
  if ([...engine.options].some((option) => option.value === asked.engine)) engine.value = asked.engine;
  preset.value = asked.preset;
  files.set(asked.files);
  changed();
}

// What was asked has moved to its answer. Whatever was typed or dropped since then stays.
export function release(asked) {
  for (const box of [question, answer_to_check]) if (box.value === asked[box.id]) box.value = "";
  files.remove(asked.files);
  changed();
}

// Above a run the form is one line, until it is used.
export function fold() {
  form.classList.toggle("folded", !(question.value || answer_to_check.value || files.all.length));
}

export const unfold = () => form.classList.remove("folded");

function changed() {
  document.querySelector("#sources").textContent = engine.selectedOptions[0].dataset.note;
  remember("draft", read());
}

form.addEventListener("input", changed);
for (const box of [question, answer_to_check]) box.addEventListener("focus", unfold);
question.addEventListener("input", unfold);
form.addEventListener("click", ({ target }) => {
  if (!target.dataset.example) return;
  question.value = target.dataset.example;
  question.focus();
  changed();
});

fill({ ...(recall("draft") ?? read()), files: files.all });
