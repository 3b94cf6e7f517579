// Translating as the user types. Only the lines that changed are sent.

import { json } from "./api.js";
import { button, byId, counted, element, note } from "./dom.js";
import { direction, formality, glossaryId, onChange } from "./settings.js";

const DOUBTFUL_BELOW = 0.5;
const PAUSE_MS = 350;
const MAX_CHARACTERS = 100_000;
const BATCH_CHARACTERS = 4_000;

const [source, target, status, notes] = ["source", "target", "text-status", "text-notes"].map(byId);
let known = new Map(); // From a line to its jsonl object.
let timer;
let running;

export function startText() {
  source.oninput = () => translateAfter(PAUSE_MS);
  source.onscroll = () => {
    const share = source.scrollTop / (source.scrollHeight - source.clientHeight);
    target.scrollTop = share * (target.scrollHeight - target.clientHeight);
  };
  byId("clear").onclick = () => {
    source.value = "";
    source.focus();
    translateAfter(0);
  };
  byId("copy").onclick = copy;
  onChange(() => {
    const chosen = direction();
    byId("source-name").textContent = chosen.source_name;
    byId("target-name").textContent = chosen.target_name;
    [source.lang, target.lang] = [chosen.source, chosen.target];
    known.clear();
    translateAfter(0);
  });
}

function translateAfter(milliseconds) {
  clearTimeout(timer);
  running?.abort();
  byId("clear").hidden = !source.value;
  byId("length").textContent = source.value ? counted(source.value.length, "character") : "";
  if (!direction()) return;
  if (!source.value.trim()) return show([]);
  byId("target-pane").ariaBusy = "true";
  byId("copy").hidden = true;
  status.textContent = "Translating…";
  timer = setTimeout(translate, milliseconds);
}

async function translate() {
  const { signal } = (running = new AbortController());
  const lines = source.value.split("\n");
  if (source.value.length > MAX_CHARACTERS) {
    return fail(`This is more than ${counted(MAX_CHARACTERS, "character")}. Translate it as a document.`);
  }
  known = new Map(lines.filter((line) => known.has(line)).map((line) => [line, known.get(line)]));
  const { model, target: language } = direction();
  const settings = { model, target: language, glossary_id: glossaryId(), formality: formality() };
  try {
    for (const batch of batches(new Set(lines.filter((line) => !known.has(line))))) {
      const body = { ...settings, lines: batch.map((text) => ({ text })) };
      const answer = await json("POST", "levt/translate", body, signal);
      if (signal.aborted) return;
      batch.forEach((line, index) => known.set(line, answer.lines[index]));
    }
    show(lines.map((line) => known.get(line)));
  } catch (error) {
    if (!signal.aborted) fail(error.message, button("Try again", () => translateAfter(0)));
  }
}

function* batches(lines) {
  let batch = [];
  for (const line of lines) {
    batch.push(line);
    if (batch.join("\n").length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length) yield batch;
}

function fail(message, ...actions) {
  show([]);
  status.textContent = "Not translated";
  notes.append(note("failed", message, ...actions));
}

function show(results) {
  const terms = results.flatMap((result) => result.terms).filter((term) => term.applied);
  const problems = results.flatMap((result, index) => notesOn(result, results.length > 1 ? index + 1 : null));
  const toCheck = problems.filter((one) => one.matches(".flagged, .failed")).length;
  target.replaceChildren(...results.flatMap((result, index) => [index ? "\n" : "", lineOf(result)]));
  byId("terms").replaceChildren(...new Map(terms.map(chipOf).map((chip) => [chip.textContent, chip])).values());
  notes.replaceChildren(...problems);
  const summary = [terms.length && `${counted(terms.length, "term")} applied`, toCheck && `${toCheck} to check`];
  status.textContent = summary.filter(Boolean).join(" · ");
  byId("copy").hidden = !results.length;
  byId("target-pane").ariaBusy = "false";
}

const isDoubtful = (term) => term.applied && term.confidence !== null && term.confidence < DOUBTFUL_BELOW;
const classOf = (term) => (isDoubtful(term) ? "doubtful" : "");

function lineOf(result) {
  if (result.error) return element("span", { className: "failed" }, result.source);
  const characters = [...result.text]; // Spans count code points.
  const line = element("span", { className: result.flags.length ? "flagged" : "" });
  let position = 0;
  for (const term of result.terms.filter((one) => one.span).sort((a, b) => a.span[0] - b.span[0])) {
    const [start, end] = term.span;
    if (start < position) continue;
    const mark = element("mark", { className: classOf(term), title: term.source ?? "" }, term.target);
    line.append(characters.slice(position, start).join(""), mark);
    position = end;
  }
  line.append(characters.slice(position).join(""));
  return line;
}

const chipOf = (term) =>
  element("li", { className: classOf(term) }, `${term.source} → ${term.target}${isDoubtful(term) ? " ?" : ""}`);

function notesOn(result, number) {
  const where = number ? `Line ${number}: ` : "";
  const say = (kind, text) => note(kind, where + text[0].toUpperCase() + text.slice(1));
  const missing = result.terms.filter((term) => !term.applied);
  return [
    ...(result.error ? [say("failed", `not translated: ${result.error}.`)] : []),
    ...missing.map((term) => say("failed", `the term “${term.target}” is missing.`)),
    ...result.flags.map((flag) => say("flagged", `${flag}.`)),
    ...result.terms.filter(isDoubtful).map((term) => say("flagged", `“${term.target}” may not fit here.`)),
    ...result.warnings.map((warning) => say("", warning)),
  ];
}

async function copy() {
  getSelection().selectAllChildren(target);
  try {
    await navigator.clipboard.writeText(target.textContent);
    getSelection().removeAllRanges();
    status.textContent = "Copied";
  } catch {
    status.textContent = "Selected: press Ctrl+C to copy"; // Browsers keep the clipboard from plain HTTP.
  }
}
