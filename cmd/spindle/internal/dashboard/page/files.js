// The stored recordings and models, which always need the token.

import { attempt, get, post, send, unauthorized } from "./api.js";
import { $, clock, date, fill, onChange, onSubmit, percent, show, size } from "./dom.js";

const pageLength = 30;
const refreshPeriod = 10000; // milliseconds; other programs can change the folder too
let shown = pageLength, connections = 0, requests = 0, locked = false;

function link(anchor, text, address, attributes) {
  show(anchor, text);
  Object.assign(anchor, { href: address, ...attributes });
}

function showRecordings(listed) {
  const recordings = listed ?? [];
  const bytes = recordings.reduce((sum, recording) => sum + recording.bytes, 0);
  show($("recordings-total"), !listed ? "" : recordings.length ? `${recordings.length} · ${size(bytes)}` : "none yet");
  $("more").hidden = recordings.length <= shown;
  fill($("recordings"), recordings.slice(0, shown), ["b", "span", "span", "a", "a"], ({ children }, recording) => {
    const { name, start, seconds, bytes, wearer, growing, problem } = recording, address = `recordings/${encodeURIComponent(name)}`;
    const facts = [growing && "still open", wearer, clock(seconds), size(bytes)].filter(Boolean).join(" · ");
    show(children[0], date(start));
    show(children[1], problem ?? facts, problem ? "fault" : "");
    show(children[2], name);
    link(children[3], "Report", `${address}/report`, { target: "_blank" });
    link(children[4], "Download", address, { download: name });
  });
}

// The classes count alike, since plain accuracy flatters a model that ignores a rare one.
function score({ validation: v, classes, at_chance: atChance }) {
  if (!v) return "not validated";
  const [own, chance] = classes ? [`balanced accuracy ${percent(v.balanced_accuracy)}`, percent(1 / classes.length)]
    : [`mean error ${+v.mae.toPrecision(3)}`, +v.constant_mae.toPrecision(3)];
  return `${own}, ${atChance ? "no better than chance" : `chance ${chance}`}`;
}

function showModels(models) {
  show($("models-note"), locked ? "Unlock the stored files to choose or upload a model." : models.length ? "" : "None yet.");
  fill($("models"), models, ["b", "span", "span", "a", "button"], ({ children }, model) => {
    const { id, name, made, classes, target, problem, unsaved, in_use: inUse } = model;
    const trouble = problem ?? (unsaved && `Only in memory, since ${unsaved}. Download it, or make room.`);
    show(children[0], name);
    show(children[1], id ? `${target || classes.join(", ")} · ${score(model)}` : "", model.at_chance ? "drift" : "");
    show(children[2], trouble || `${date(made)} · ${id}`, trouble ? "fault" : "");
    link(children[3], "Download", `models/${id}`, { download: name, hidden: !id });
    show(children[4], inUse ? "In use" : "Use");
    Object.assign(children[4], { className: "small", disabled: inUse || Boolean(problem), onclick: () => use(model) });
  });
}

async function refresh() {
  const asked = ++requests;
  const [recordings, models] = await Promise.allSettled([get("recordings"), get("models")]);
  if (asked !== requests) return;
  locked = recordings.reason?.status === unauthorized;
  $("unlock").hidden = !locked;
  $("choose").hidden = locked;
  show($("recordings-problem"), locked ? "" : recordings.reason?.message ?? "", "fault");
  showRecordings(recordings.value);
  showModels(models.value ?? []);
}

const use = ({ id, name }) => attempt("use", $("models-message"), async () => {
  await post("models/use", { id });
  await refresh();
  return [`${name} is taking over.`];
});

const refreshOnChange = onChange(refresh);

export function showFiles({ recording, model, calibration }) {
  refreshOnChange([connections, recording.on, recording.file, model?.id, calibration.stage]);
}

// forgetFiles is for a new connection, which may be to a new run with another token.
export function forgetFiles() { connections++; }

onSubmit($("unlock"), ({ token }) => attempt("unlock", $("recordings-message"), async () => {
  await send("login", { method: "POST", body: new URLSearchParams({ token: token.value }) });
  token.value = "";
  await refresh();
}));

$("upload").onchange = ({ target }) => attempt("upload", $("models-message"), async () => {
  const [file] = target.files;
  if (!file) return;
  show($("models-message"), `Sending ${file.name}…`);
  const response = await send(`models?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file })
    .finally(() => { target.value = ""; });
  const { name } = await response.json();
  await refresh();
  return [`${name} is on the device. Press Use to classify with it.`];
});

$("choose").onclick = () => $("upload").click();
$("more").onclick = () => {
  shown += 10 * pageLength;
  refresh();
};
setInterval(() => document.hidden || locked || refresh(), refreshPeriod);
