// Draws what the address names, follows runs while they work, and sends each press to the server.

import * as composer from "./composer.js";
import { Files } from "./files.js";
import { morph } from "./morph.js";
import { Refusal, chooseToKeep, keeps, recall, remember, request } from "./server.js";

const PACE_MS = 250;
const HIDDEN_PACE_MS = 3000;
const DOUBLE_CLICK_MS = 600;
const QUESTIONS_REMEMBERED = 5;
const PLACEHOLDERS = {
  ask: "Ask a question, and drop any files that it is about",
  "ask run": "Ask a new question",
  check: "The question that was asked",
  "check run": "Check another answer",
};

const $ = (selector) => document.querySelector(selector);
const view = $("#view");
const keep = $("#keep");
const place = (name) => new URLSearchParams(location.search).get(name) ?? "";

const draftName = (box) => `${place("run")} ${box.name}`;

const otherTabs = new BroadcastChannel("aurora");

let drawn = {};
let furtherFiles;
let onArrival;
let reviewedHere;
let following = new AbortController();

function complain(error) {
  if (error instanceof Refusal) $("#problem").textContent = error.message;
  else if (error.name !== "AbortError") throw error;
}

// Draw the present address, and go on drawing it while any run is at work.
async function follow() {
  following.abort();
  const { signal } = (following = new AbortController());
  try {
    for (let first = true; ; first = false) {
      // A browser has six connections to a server, which hidden tabs must not hold open.
      const unless = first || document.hidden ? "" : drawn.digest;
      const query = new URLSearchParams({ run: place("run"), tab: place("tab"), unless });
      const drawing = await (await request(`view?${query}`, { signal })).json();
      signal.throwIfAborted();
      draw(drawing);
      onArrival?.();
      onArrival = null;
      if (!drawing.busy) return;
      await new Promise((resolve) => setTimeout(resolve, document.hidden ? HIDDEN_PACE_MS : PACE_MS));
    }
  } catch (error) {
    complain(error);
  }
}

// The tab remembers its last few questions, and no result, so that it can offer to ask one again.
const questions = new Map(recall("questions"));

function note(run, asked) {
  questions.delete(run);
  if (asked) questions.set(run, asked);
  const newest = [...questions].slice(-QUESTIONS_REMEMBERED);
  while (!remember("questions", newest) && newest.length) newest.shift();
}

async function askedOf(run) {
  note(run, await (await request(`runs/${run}/asked`)).json());
  return questions.get(run);
}

function offerToAskAgain(asked) {
  const question = Object.assign(document.createElement("p"), { className: "text", dir: "auto" });
  question.textContent = asked.question || asked.answer_to_check;
  const button = Object.assign(document.createElement("button"), { className: "primary", textContent: "Ask again" });
  button.addEventListener("click", ({ detail }) => detail > 1 || press("runs", asked));
  $("#again").replaceChildren(question, button);
}

function draw(drawing) {
  const focused = document.activeElement;
  const hadFocus = view.contains(focused);
  const wasCorrecting = $("#correction textarea")?.value && reviewedHere !== place("run");
  if (drawing.html !== drawn.html) morph(view, drawing.html);
  if (wasCorrecting && $("#origin") && !$("#review")) {
    $("#problem").textContent = "That answer was reviewed in another tab, and that review stands.";
  }
  if (furtherFiles.all.length && $("#further-files:empty")) furtherFiles.draw();
  if ($("#gone #again:empty") && questions.has(place("run"))) offerToAskAgain(questions.get(place("run")));
  if ($("#to-review") && "to_review" in drawing) $("#to-review").textContent = drawing.to_review || "";
  drawn = drawing;
  for (const box of view.querySelectorAll("textarea")) {
    const typed = recall(draftName(box));
    if (typed && typed !== box.value) box.value = typed;
  }
  // The focus goes from a button that has left to the status, and from there to the next button.
  if (hadFocus && (!focused.isConnected || focused.id === "status")) {
    ($("[data-next]") ?? $("#status") ?? $("[data-focus]") ?? view).focus({ preventScroll: true });
  }
}

function arrive(afterFirst) {
  const tab = place("tab") || "ask";
  $("#problem").textContent = "";
  document.body.dataset.shows = place("run") ? `${tab} run` : tab;
  $("#question").placeholder = PLACEHOLDERS[document.body.dataset.shows] ?? "";
  composer.fold();
  for (const link of document.querySelectorAll("[data-tab]")) {
    link.ariaCurrent = link.dataset.tab === tab ? "page" : null;
  }
  furtherFiles = new Files(`${place("run")} files`, "#further-files");
  draw({ html: "" });
  if (place("run")) askedOf(place("run")).catch(() => {});
  onArrival = afterFirst;
  follow();
}

function go(address, afterFirst) {
  history.pushState(null, "", address);
  arrive(afterFirst);
}

async function edit() {
  composer.fill(await askedOf(place("run")));
  $("#question").focus();
}

let started;

function showNewRun(run) {
  started = run;
  go(`?${place("tab") === "check" ? "tab=check&" : ""}run=${run}`, () => {
    ($("[data-next]") ?? $("#status"))?.focus({ preventScroll: true });
    if ($("#answer")?.getBoundingClientRect().top > innerHeight / 2 || scrollY) view.scrollIntoView();
  });
}

// Presses reach the server in order, each once, and with Store data as it stands when they leave.
let queue = Promise.resolve();
const waiting = new Set();

// `path` may be a function, which gives it when the press's turn has come.
function send(path, values = {}, then) {
  const press = JSON.stringify([path, values, keep.checked]);
  if (/^runs$|(follow-up|again)$/.test(path)) {
    if (waiting.has(press)) return;
    waiting.add(press);
  }
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const new_id = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const json = () => ({ ...values, new_id, keep: keep.checked });
  document.body.ariaBusy = "true";
  const sent = (queue = queue.then(async () => {
    const address = typeof path === "function" ? path() : path;
    const reply = address && (await request(address, { json }).then((response) => response.json()).catch(complain));
    waiting.delete(press);
    if (queue === sent) document.body.ariaBusy = null;
    if (reply !== undefined) then?.();
    if (reply?.run && reply.run !== place("run")) showNewRun(reply.run);
    else follow();
    otherTabs.postMessage("changed");
  }));
}

function press(path, values, then) {
  if (path.endsWith("/review")) reviewedHere = place("run");
  $("#problem").textContent = "";
  send(path, values, then);
}

// A corrected type stays with its question when that is asked again under other settings.
function correction(question) {
  if (questions.get(place("run"))?.question !== question) return null;
  const picked = $("[name=question_type]:checked");
  return picked && (!picked.defaultChecked || "corrected" in picked.dataset) ? picked.value : null;
}

async function download(link) {
  const reply = await request(link.getAttribute("href").replace("page/", ""));
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: link.download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function ask(steps) {
  const checking = place("tab") === "check";
  const asked = { ...composer.read(), files: await composer.files.ready() };
  if (checking) asked.preset = "auto";
  else delete asked.answer_to_check;
  press("runs", { ...asked, steps, question_type: correction(asked.question) }, () => composer.release(asked));
}

composer.form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask(event.submitter?.value).catch(complain);
});

// What the visitor has before them, which goes with any press on the run.
const inView = () => ({ knowledge: $("#knowledge textarea")?.value, replaces: $("#replaces")?.value });

async function submit(form) {
  const values = { ...inView(), ...Object.fromEntries(new FormData(form)) };
  const [box, files] = [form.querySelector("textarea"), furtherFiles];
  const draft = box && draftName(box);
  if (form.id === "follow-up") values.files = await files.ready();
  press(form.dataset.post, values, () => {
    if (draft) remember(draft, "");
    if (values.files) files.remove(values.files);
  });
}

view.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target).catch(complain);
});

view.addEventListener("input", ({ target }) => {
  if (target.matches("textarea")) remember(draftName(target), target.value);
});

view.addEventListener("change", ({ target }) => {
  if (target.dataset.post) press(target.dataset.post, { [target.name]: target.value });
});

// The second click of a pair would land on whatever the first has put there, such as Stop.
let lastClick = {};

function isSecondClick(event, control) {
  const near = Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < 8;
  const soon = event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS;
  lastClick = event;
  return event.detail > 1 || (event.detail === 1 && control.id === "stop" && near && soon);
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (control.matches("button") && isSecondClick(event, control)) {
    event.preventDefault();
  } else if (control.dataset.post) {
    press(control.dataset.post, { ...inView(), ...(control.name && { [control.name]: control.value }) });
  } else if (control.matches("[data-add-files]")) {
    $("#picker").onchange = ({ target }) => {
      addFiles(control.form, [...target.files]);
      target.value = "";
    };
    $("#picker").click();
  } else if (control.id === "edit") {
    edit().catch(complain);
  } else if (control.dataset.delete && confirm(control.dataset.confirm)) {
    press(`runs/${control.dataset.delete}/delete`, {}, () => note(control.dataset.delete, null));
  } else if (control.matches(".mark")) {
    event.preventDefault();
    $(control.hash).focus();
  } else if (control.matches("[download]")) {
    event.preventDefault();
    download(control).catch(complain);
  } else if (control.matches("[data-tab], [href^='?']")) {
    event.preventDefault();
    go(control.href, () => control.isConnected || $("[data-focus]")?.focus());
  }
});

function addFiles(form, chosen) {
  if (form.id === "follow-up") return furtherFiles.add(chosen);
  composer.unfold();
  composer.files.add(chosen);
}

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const form = event.target.closest?.("#follow-up") ?? composer.form;
    $(".dropping")?.classList.remove("dropping");
    if (!form.checkVisibility()) return;
    if (name === "dragover") form.classList.add("dropping");
    if (name === "drop") addFiles(form, event.dataTransfer.files);
  });
}

// Enter makes a new line, since a question may have several. With Shift, Ctrl or Cmd it asks.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") $("#problem").textContent = "";
  const held = event.shiftKey || event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && held && event.target.matches("textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

const recallChoice = () => (keep.checked = keeps());
keep.addEventListener("change", () => {
  chooseToKeep(keep.checked);
  const [before, unanswered] = [started, drawn.unanswered];
  send(() => {
    // A press that was still on its way has by then started the run that this is meant for.
    const run = started === before ? unanswered : started;
    return run && `runs/${run}/choice`;
  });
});
addEventListener("storage", recallChoice);

$("#problem").addEventListener("click", ({ target }) => (target.textContent = ""));
addEventListener("popstate", () => arrive());
for (const name of ["online", "focus"]) addEventListener(name, () => follow());
otherTabs.addEventListener("message", () => document.hidden || follow());
document.addEventListener("visibilitychange", () => document.hidden || follow());

recallChoice();
arrive();
