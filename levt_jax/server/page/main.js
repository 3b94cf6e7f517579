// Starts the page, and shows the section that the address names.

import { resumeDocuments, startDocuments } from "./documents.js";
import { button, byId, note } from "./dom.js";
import { startGlossaries } from "./glossaries.js";
import { loadSettings } from "./settings.js";
import { startText } from "./text.js";

function showSection() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = link !== current;
  }
  byId("settings").hidden = current.hash === "#glossaries";
}

async function connect() {
  byId("start-failure").replaceChildren();
  try {
    await loadSettings();
  } catch (error) {
    return byId("start-failure").append(note("failed", error.message, button("Try again", connect)));
  }
  resumeDocuments();
}

window.onhashchange = showSection;
showSection();
startText();
startDocuments();
startGlossaries();
connect();
