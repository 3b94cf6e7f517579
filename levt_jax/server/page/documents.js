// Uploading documents, following their progress and fetching them. Jobs outlast a reload of the tab.

import { formOf, json, request } from "./api.js";
import { button, byId, element, note, onFilesChosen, saveAs } from "./dom.js";
import { direction, formality, glossaryId } from "./settings.js";

const POLL_MS = 700;
const RETRY_MS = 3_000;

const remembered = () => JSON.parse(sessionStorage.getItem("jobs") ?? "[]");
const remember = (jobs) => sessionStorage.setItem("jobs", JSON.stringify(jobs));
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function startDocuments() {
  onFilesChosen(byId("choose-documents"), byId("document-files"), uploadAll);
  const whileFilesAreDragged = (react) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", event.type === "dragover");
    react?.([...event.dataTransfer.files]);
  };
  document.ondragover = document.ondragleave = whileFilesAreDragged();
  document.ondrop = whileFilesAreDragged((files) => {
    if (location.hash === "#glossaries") return;
    location.hash = "documents";
    uploadAll(files);
  });
}

export function resumeDocuments() {
  for (const job of remembered()) new Card(job.name).follow(job);
}

// One after another, since the server takes only a few large requests at once.
async function uploadAll(files) {
  const { model, source, target } = direction();
  const tone = formality() ? "prefer_less" : "default";
  const fields = { model, source_lang: source, target_lang: target, glossary_id: glossaryId(), formality: tone };
  const cards = files.map((file) => new Card(file.name));
  for (const [index, file] of files.entries()) {
    try {
      const handle = await json("POST", "v2/document", formOf(file, fields));
      const job = { ...handle, name: file.name, target };
      remember([...remembered(), job]);
      cards[index].follow(job);
    } catch (error) {
      cards[index].fail(error.message);
    }
  }
}

class Card {
  constructor(name) {
    this.status = element("div", { className: "small", role: "status" }, "Uploading…");
    this.progress = element("progress", { ariaLabel: `Progress of ${name}` });
    this.notes = element("div", { className: "notes", ariaLive: "polite" });
    this.save = Object.assign(button("Download", () => this.download(), "primary"), { hidden: true });
    this.dismiss = Object.assign(button("Cancel", () => this.remove()), { hidden: true });
    const title = element("div", { className: "grow" }, element("strong", {}, name), this.status);
    const bar = element("div", { className: "bar" }, title, this.save, this.dismiss);
    this.item = element("li", {}, bar, this.progress, this.notes);
    byId("jobs").prepend(this.item);
  }

  call(method, suffix = "") {
    const { document_id: id, document_key } = this.job;
    return request(method, `v2/document/${id}${suffix}`, { document_key });
  }

  async follow(job) {
    this.job = job;
    this.dismiss.hidden = false;
    while (this.item.isConnected) {
      try {
        const state = await (await this.call("POST")).json();
        if (state.status === "error") return this.fail(state.error_message);
        if (state.status === "done") return this.finish(state);
        this.showProgress(state);
        await pause(POLL_MS);
      } catch (error) {
        if ([403, 404].includes(error.status)) return this.fail(error.message);
        this.status.textContent = `${error.message} Trying again…`;
        await pause(RETRY_MS);
      }
    }
  }

  showProgress({ status, progress, seconds_remaining: seconds }) {
    if (progress) this.progress.value = progress;
    const time = seconds < 90 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
    const detail = progress ? ` ${Math.floor(100 * progress)}%, about ${time} left` : "";
    this.status.textContent = status === "queued" ? "Waiting for its turn…" : `Translating…${detail}`;
  }

  end(status) {
    this.status.textContent = status;
    this.progress.hidden = true;
    Object.assign(this.dismiss, { hidden: false, textContent: "Remove" });
  }

  fail(message) {
    this.end("Not translated");
    this.notes.replaceChildren(note("failed", message));
  }

  finish({ error_message: summary, problems }) {
    this.end("Translated");
    this.save.hidden = false;
    if (!summary) return;
    const list = problems.map((one) =>
      note(one.failed ? "failed" : "flagged", `Line ${one.line}, “${one.source}”: ${one.message}`),
    );
    const notes = element("div", { className: "notes" }, ...list);
    this.item.append(element("details", { open: list.length <= 5 }, element("summary", {}, summary), notes));
  }

  // The server gives a file once, so the tab keeps it for saving again.
  async download() {
    this.save.disabled = true;
    try {
      this.blob ??= await (await this.call("POST", "/result")).blob();
      this.forget();
      saveAs(this.blob, this.job.name.replace(/(\.[^.]*)?$/, `.${this.job.target}$1`));
      this.status.textContent = "Downloaded, and deleted from the server";
      this.notes.replaceChildren();
    } catch (error) {
      this.notes.replaceChildren(note("failed", error.message));
    }
    this.save.disabled = false;
  }

  async remove() {
    try {
      if (this.job && !this.blob) await this.call("DELETE");
    } catch (error) {
      if (error.status !== 404) return this.notes.replaceChildren(note("failed", error.message));
    }
    this.forget();
    this.item.remove();
    byId("choose-documents").focus();
  }

  forget() {
    remember(remembered().filter((job) => job.document_id !== this.job?.document_id));
  }
}
