// The list of glossaries: making, uploading, downloading and deleting them.

import { formOf, json, request } from "./api.js";
import { button, byId, counted, element, note, onFilesChosen, saveAs } from "./dom.js";
import { edit, languageName } from "./editor.js";
import { direction, glossaries, loadGlossaries, onChange, primary } from "./settings.js";

const notes = byId("glossary-notes");

export function startGlossaries() {
  onChange(showList);
  byId("new-glossary").onclick = reporting(() => {
    const { source, target } = direction();
    return editAndSave({ name: "", source: primary(source), target: primary(target), terms: [] });
  });
  onFilesChosen(byId("upload-glossary"), byId("glossary-file"), reporting(upload));
  document.addEventListener("drop", ({ dataTransfer: { files } }) => {
    if (location.hash === "#glossaries" && files.length) reporting(upload)([...files]);
  });
}

// The action, with its failure shown above the list.
const reporting = (action) => async (argument) => {
  notes.replaceChildren();
  try {
    await action(argument);
  } catch (error) {
    notes.replaceChildren(note("failed", error.message));
  }
};

function showList() {
  const cards = glossaries.flatMap((glossary) => glossary.dictionaries.map((one) => cardOf(glossary, one)));
  byId("glossary-list").replaceChildren(...cards.reverse());
  byId("no-glossaries").hidden = cards.length > 0;
}

function cardOf(glossary, { source_lang: source, target_lang: target, entry_count: count }) {
  const [path, query] = [`levt/glossaries/${glossary.glossary_id}`, new URLSearchParams({ source, target })];
  const actions = {
    Edit: async () => editAndSave(await json("GET", `${path}?${query}`)),
    Download: async () => saveAs(await (await request("GET", `${path}/xlsx?${query}`)).blob(), `${glossary.name}.xlsx`),
    Delete: () => remove(glossary, source, target),
  };
  const buttons = Object.entries(actions).map(([label, action]) =>
    Object.assign(button(label, reporting(action), "plain"), { ariaLabel: `${label} ${glossary.name}` }),
  );
  const about = `${languageName(source)} → ${languageName(target)} · ${counted(count, "term")}`;
  const title = [element("strong", {}, glossary.name), element("div", { className: "small" }, about)];
  const bar = element("div", { className: "bar" }, element("div", { className: "grow" }, ...title), ...buttons);
  return element("li", {}, bar);
}

async function editAndSave(glossary) {
  const { glossary_id: id, ...rest } = glossary;
  const saved = await edit(glossary, (changes) => {
    const body = { ...rest, ...changes };
    return id ? json("PUT", `levt/glossaries/${id}`, body) : json("POST", "levt/glossaries", body);
  });
  byId("new-glossary").focus();
  if (saved) await announce(saved);
}

async function upload([file]) {
  const { source, target } = direction();
  notes.replaceChildren(note("", `Reading ${file.name}…`));
  const { terms, warnings } = await json("POST", "levt/terms", formOf(file, { source, target }));
  const name = file.name.replace(/(?<=.)\.[^.]*$/, "");
  await announce(await json("POST", "levt/glossaries", { name, source, target, terms }));
  notes.append(...warnings.map((warning) => note("flagged", warning)));
}

async function announce(saved) {
  await loadGlossaries(saved.glossary_id);
  notes.replaceChildren(note("done", `“${saved.name}” is saved, and chosen for your translations.`));
}

async function remove({ glossary_id: id, name, dictionaries }, source_lang, target_lang) {
  if (!confirm(`Delete “${name}” for everyone who uses this server?`)) return;
  const onePair = `/dictionaries?${new URLSearchParams({ source_lang, target_lang })}`;
  await request("DELETE", `v3/glossaries/${id}${dictionaries.length > 1 ? onePair : ""}`);
  await loadGlossaries();
  byId("new-glossary").focus();
}
