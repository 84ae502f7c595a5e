// The files beside a question, each read by the server as soon as it is added.

import { Refusal, recall, remember, request } from "./server.js";

const READING_PATIENCE_MS = 600_000;

const template = document.querySelector("#file");
const { maxFiles, maxBytes } = template.dataset;

export class Files {
  // Each is { name, passages, problem }. One that is being read has `reading`, and one that could
  // not be read has no passages. They are remembered under `name`, and listed in `selector`.
  constructor(name, selector) {
    Object.assign(this, { name, selector, all: recall(name) ?? [] });
  }

  set(files) {
    this.all = files;
    const read = files.filter((file) => file.passages?.length);
    if (!remember(this.name, read)) remember(this.name, []);
    this.draw();
  }

  add(chosenFiles) {
    for (const chosen of chosenFiles) {
      const file = { name: chosen.name };
      file.reading = this.#read(chosen).then((found) => {
        delete Object.assign(file, found).reading;
        this.set(this.all);
      });
      this.set([...this.all, file]);
    }
  }

  remove(files) {
    this.set(this.all.filter((file) => !files.includes(file)));
  }

  // A question is never asked without a file that the visitor believes it has.
  async ready() {
    const given = [...this.all];
    await Promise.all(given.map((file) => file.reading));
    const unread = given.find((file) => !file.passages?.length);
    if (unread) throw new Refusal(`Remove ${unread.name} first, since it could not be read.`);
    return given;
  }

  draw() {
    document.querySelector(this.selector)?.replaceChildren(...this.all.map((file) => this.#listed(file)));
  }

  #listed(file) {
    const item = template.content.firstElementChild.cloneNode(true);
    item.className = file.reading ? "reading" : file.passages ? "" : "unread";
    item.querySelector(".file").textContent = file.name;
    item.querySelector(".note").textContent = file.reading ? "Reading…" : file.problem;
    const button = item.querySelector("button");
    button.ariaLabel = `Remove ${file.name}`;
    button.addEventListener("click", () => {
      button.form.querySelector("textarea").focus();
      this.remove([file]);
    });
    return item;
  }

  async #read(chosen) {
    if (this.all.filter((file) => file.passages || file.reading).length >= maxFiles) {
      return { problem: `A question can have ${maxFiles} files.` };
    }
    if (chosen.size > maxBytes) return { problem: `It is over the limit of ${maxBytes / 2 ** 20} MB.` };
    try {
      const address = `files?${new URLSearchParams({ name: chosen.name })}`;
      const body = await chosen.arrayBuffer();
      return await (await request(address, { body, patience: READING_PATIENCE_MS })).json();
    } catch (error) {
      return { problem: error instanceof Refusal ? error.message : "It cannot be opened. Is it a folder?" };
    }
  }
}
