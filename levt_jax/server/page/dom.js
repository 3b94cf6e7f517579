// Building elements. Strings only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const button = (label, onclick, className = "") =>
  element("button", { type: "button", className, onclick }, label);

// `kind` is "done", "flagged", "failed" or "".
export const note = (kind, text, ...actions) =>
  element("div", { className: `note ${kind}` }, element("span", {}, text), ...actions);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function saveAs(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Calls `receive` with the files that the user picks after pressing `opener`.
export function onFilesChosen(opener, input, receive) {
  opener.onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) receive(files);
  };
}
