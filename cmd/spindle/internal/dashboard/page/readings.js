// The header, the decision and the electrodes.

import { $, clock, fill, percent, show, size } from "./dom.js";
import { classColor } from "./plots.js";

export const contactTones = { ok: "ok", glitch: "drift", hum: "drift", off: "fault", flat: "fault", railed: "fault", reference: "fault" };
const littleRoom = 5e8; // bytes

export function showHealth(health, cause = "", tone = health) {
  show($("health"), health, tone);
  show($("cause"), cause);
  $("banner").dataset.tone = tone;
  $("banner").hidden = !cause;
  document.title = `Spindle: ${health}`;
}

function showHeader({ source, rate, electrodes, patient, seconds, outage_seconds: silence = 0, lost, recording, health, cause }) {
  const missing = lost + recording.lost, free = recording.free_bytes;
  show($("source"), `${patient ? `${patient} · ` : ""}${source} · ${electrodes.length} ch · ${+rate.toFixed(2)} Hz`);
  show($("elapsed"), clock(seconds + silence));
  show($("lost"), missing.toLocaleString(), missing ? "drift" : "");
  show($("disk"), free < 0 ? "–" : size(free), free >= 0 && free < littleRoom ? "drift" : "");
  showHealth(health, cause);
}

// decision words what a model of any kind has to say. Nothing is left of one that a fault has voided.
function decision(model) {
  if (!model) return { title: "State", text: "no model", note: "Calibrate to train one, or upload one." };
  const title = model.target || (model.locked ? "Latest trial" : "State");
  let text = model.state, note = "";
  if (model.target) text = model.stands ? String(+model.value.toPrecision(4)) : "–";
  else if (model.locked) text = model.stands ? model.label : "–";
  if (model.locked) note = model.decided ? `After the marker “${model.marker}”.` : "It decides once for each marker.";
  if (model.stands && model.expected_accuracy) note += ` About ${percent(model.expected_accuracy)} of recent decisions are estimated to be right.`;
  return { title, text, note: note.trim() };
}

function showModel(model) {
  const paint = (element, i) => element.style.setProperty("--class", i < 0 ? "" : `var(--${classColor(i)})`);
  const { title, text, note } = decision(model), classes = model?.classes ?? [];
  show($("decision-title"), title);
  show($("model"), model?.name ?? "");
  show($("state"), text);
  show($("model-note"), note);
  show($("model-problem"), model?.problem ?? "", "fault");
  paint($("state"), model?.target && model.stands ? 0 : classes.indexOf(text));
  fill($("classes"), classes, ["span", "b", "i"], (item, name, i) => {
    show(item.children[0], name);
    show(item.children[1], model.stands ? percent(model.probabilities[i]) : "–");
    item.style.setProperty("--share", `${model.stands ? 100 * model.probabilities[i] : 0}%`);
    paint(item, i);
  });
  $("entropy-card").style.setProperty("--rows", model?.layers?.length ?? 0);
}

const amplitude = (rms, unit) => unit ? `${+rms.toPrecision(2)} ${unit.replace("n/a", "")}` : `${Math.round(rms)} µV`;

function showElectrodes({ electrodes, outage }) {
  const good = electrodes.filter(({ contact }) => contact === "ok").length;
  show($("contact"), outage ? "no signal" : `${good} of ${electrodes.length} good`, outage ? "fault" : "");
  fill($("electrodes"), electrodes, ["b", "span"], (item, { name, contact, microvolts, unit }) => {
    item.dataset.tone = contactTones[contact] ?? "";
    show(item.children[0], name);
    show(item.children[1], contact === "ok" ? amplitude(microvolts, unit) : contact.replace("unknown", "–"));
  });
  $("signal-card").style.setProperty("--rows", electrodes.length);
}

export function showReadings(status) {
  showHeader(status);
  showModel(status.model);
  showElectrodes(status);
  for (const plot of ["spectrum", "entropy"]) $(plot).classList.toggle("stale", Boolean(status.outage));
}
