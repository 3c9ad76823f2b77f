// Names from the device only ever go into textContent or onto a canvas.

export const $ = id => document.getElementById(id);

export function show(element, text, tone = "") {
  if (element.textContent !== text) element.textContent = text;
  element.dataset.tone = tone;
}

const expiries = new Map();

// say shows how an action went, for long enough to be read. What went wrong stays longer.
export function say(element, text, tone, seconds = tone === "ok" ? 8 : 20) {
  show(element, text, tone);
  clearTimeout(expiries.get(element));
  expiries.set(element, setTimeout(() => show(element, ""), 1000 * seconds));
}

// fill gives a list one item for each value, made of the given tags.
export function fill(list, values, tags, update) {
  while (list.children.length > values.length) list.lastChild.remove();
  while (list.children.length < values.length) {
    list.appendChild(document.createElement("li")).append(...tags.map(tag => document.createElement(tag)));
  }
  for (const [i, value] of values.entries()) update(list.children[i], value, i);
}

// onChange returns a function that calls act whenever its argument differs from the last.
export function onChange(act) {
  let last;
  return value => {
    const key = JSON.stringify(value);
    if (key === last) return;
    last = key;
    act(value);
  };
}

export function onSubmit(form, act) {
  form.onsubmit = event => {
    event.preventDefault();
    act(form.elements);
  };
}

export function clock(seconds) {
  const two = n => String(Math.floor(n)).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60 % 60)}:${two(seconds % 60)}`;
}

export function size(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export const percent = share => `${Math.round(100 * share)}\u00a0%`;
export const date = time => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
