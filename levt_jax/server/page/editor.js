// The table in which a glossary's terms are edited.

import { button, byId, counted, element, note } from "./dom.js";

const SHOWN_ROWS = 200;
const SEPARATOR = " | ";

const [form, body, filter, notes] = ["editor", "rows", "filter", "editor-notes"].map(byId);
const names = new Intl.DisplayNames("en", { type: "language" });
let terms = [];
let labels = {};

export const languageName = (tag) => names.of(tag);

const blank = () => ({ source: "", targets: [], forbidden: [] });
const textOf = (term) => [term.source, ...term.targets, ...term.forbidden].join("\n").trim();

// Resolves to what `save({name, terms})` gave, or to null if the user cancels.
export function edit(glossary, save) {
  terms = glossary.terms.length ? glossary.terms : [blank()];
  labels = { source: languageName(glossary.source), targets: languageName(glossary.target), forbidden: "Never use" };
  byId("source-column").textContent = labels.source;
  byId("target-column").textContent = labels.targets;
  byId("glossary-name").value = glossary.name;
  filter.value = "";
  filter.oninput = showRows;
  byId("add-term").onclick = addTerm;
  const changes = () => ({ name: byId("glossary-name").value, terms: terms.filter(textOf) });
  const before = JSON.stringify(changes());
  const isChanged = () => JSON.stringify(changes()) !== before;
  window.onbeforeunload = (event) => (isChanged() ? event.preventDefault() : undefined);
  showRows();
  setOpen(true);
  byId("glossary-name").focus();

  return new Promise((resolve) => {
    byId("cancel-edit").onclick = () => {
      if (!isChanged() || confirm("Discard your changes?")) resolve(null);
    };
    form.onsubmit = async (event) => {
      event.preventDefault();
      byId("save").disabled = true;
      try {
        resolve(await save(changes()));
      } catch (error) {
        notes.replaceChildren(note("failed", error.message));
        notes.scrollIntoView({ block: "center" });
      }
      byId("save").disabled = false;
    };
  }).finally(() => {
    window.onbeforeunload = null;
    setOpen(false);
  });
}

function setOpen(isOpen) {
  form.hidden = !isOpen;
  byId("glossary-overview").hidden = isOpen;
  notes.replaceChildren();
}

function showRows() {
  const wanted = filter.value.trim().toLowerCase();
  const matching = terms.filter((term) => textOf(term).toLowerCase().includes(wanted));
  body.replaceChildren(...matching.slice(0, SHOWN_ROWS).map(rowOf));
  const shown = body.children.length;
  byId("row-count").textContent = shown < terms.length ? `Showing ${shown} of ${counted(terms.length, "row")}.` : "";
}

function addTerm() {
  terms.push(blank());
  body.appendChild(rowOf(terms.at(-1))).querySelector("input").focus();
}

function rowOf(term) {
  const remove = button("✕", () => {
    terms.splice(terms.indexOf(term), 1);
    (row.nextElementSibling?.querySelector("button") ?? byId("add-term")).focus();
    row.remove();
  }, "plain");
  remove.ariaLabel = remove.title = "Remove this term";
  const cells = [...Object.keys(labels).map((field) => inputOf(term, field)), remove];
  const row = element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  row.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target === remove) return;
    event.preventDefault();
    if (row.nextElementSibling) row.nextElementSibling.querySelector("input").focus();
    else addTerm();
  };
  return row;
}

function inputOf(term, field) {
  const value = field === "source" ? term.source : term[field].join(SEPARATOR);
  const input = element("input", { value, ariaLabel: labels[field], placeholder: labels[field], spellcheck: false });
  input.oninput = () => {
    const alternatives = input.value.split("|").map((one) => one.trim()).filter(Boolean);
    term[field] = field === "source" ? input.value : alternatives;
    if (field === "targets") term.gender = null; // The file stated it for the old word.
  };
  return input;
}
