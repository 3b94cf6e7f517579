// The languages, glossary and form of address, which texts and documents share. They are remembered.

import { json } from "./api.js";
import { byId } from "./dom.js";

const selects = { direction: byId("direction"), glossary: byId("glossary"), formality: byId("formality") };
const listeners = [];
let directions = [];

// DeepL's description of each stored glossary.
export let glossaries = [];

export const onChange = (listener) => listeners.push(listener);
export const direction = () => directions[selects.direction.selectedIndex];
export const glossaryId = () => selects.glossary.value;
export const formality = () => (direction().formality ? selects.formality.value : "");
export const primary = (tag) => tag.split("-")[0];

export async function loadSettings() {
  directions = await json("GET", "levt/models");
  const hasSeveral = new Set(directions.map((one) => one.model)).size > 1;
  const options = directions.map((one) => {
    const label = `${one.source_name} → ${one.target_name}${hasSeveral ? `, ${one.model}` : ""}`;
    return new Option(label, `${one.model} ${one.target}`);
  });
  fill("direction", options);
  fill("formality", [...selects.formality.options]);
  await loadGlossaries();
}

// `chosen` is the id of a glossary to select.
export async function loadGlossaries(chosen) {
  ({ glossaries } = await json("GET", "v3/glossaries"));
  if (chosen) localStorage.setItem("glossary", chosen);
  refresh();
}

function refresh() {
  const { source, target, formality: takesFormality } = direction();
  const fits = (one) => one.source_lang === primary(source) && one.target_lang === primary(target);
  const fitting = glossaries.filter((glossary) => glossary.dictionaries.some(fits));
  fill("glossary", [new Option("None", ""), ...fitting.map((one) => new Option(one.name, one.glossary_id))]);
  byId("formality-field").hidden = !takesFormality;
  for (const listener of listeners) listener();
}

function fill(name, options) {
  const remembered = options.findIndex((option) => option.value === localStorage.getItem(name));
  selects[name].replaceChildren(...options);
  selects[name].selectedIndex = Math.max(remembered, 0);
  selects[name].onchange = () => {
    localStorage.setItem(name, selects[name].value);
    refresh();
  };
}
