// Shows what the device sends, and passes the controls back. Names from the
// device only ever go into textContent or onto a canvas.

import { Entropy, Spectrum, Traces, classColor } from "./plots.js";
import { allowSound, announce } from "./sound.js";

const $ = id => document.getElementById(id);
const contactTones = { ok: "ok", glitch: "drift", hum: "drift", off: "fault", flat: "fault", railed: "fault" };
let traces, spectrum, entropy, status, lastCue, watchdog;

function show(element, text, tone = "") {
  if (element.textContent !== text) element.textContent = text;
  element.dataset.tone = tone;
}

// fill gives a list one item for each value, made of the given tags.
function fill(list, values, tags, update) {
  while (list.children.length > values.length) list.lastChild.remove();
  while (list.children.length < values.length) {
    list.appendChild(document.createElement("li")).append(...tags.map(tag => document.createElement(tag)));
  }
  for (const [i, value] of values.entries()) update(list.children[i], value, i);
}

function clock(seconds) {
  const two = n => String(Math.floor(n)).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60 % 60)}:${two(seconds % 60)}`;
}

function showHealth(health, cause = "", tone = health) {
  show($("health"), health, tone);
  show($("cause"), cause, tone);
  $("cause").hidden = !cause;
  document.title = `Spindle: ${health}`;
}

function showHeader({ source, rate, electrodes, seconds, lost, recording, health, cause, model }) {
  const missing = lost + recording.lost, free = recording.free_bytes;
  show($("source"), `${source} · ${electrodes.length} ch · ${+rate.toFixed(2)} Hz`);
  show($("elapsed"), clock(seconds));
  show($("lost"), missing.toLocaleString(), missing ? "drift" : "");
  show($("disk"), free < 0 ? "–" : free < 1e9 ? `${Math.round(free / 1e6)} MB` : `${(free / 1e9).toFixed(1)} GB`,
    free >= 0 && free < 5e8 ? "drift" : "");
  showHealth(health, cause);
  show($("cue-fault"), health === "fault" ? cause : ""); // the cue hides the rest of the page
  $("classes").classList.toggle("doubtful", health === "fault" && model?.state === "unknown");
}

function showModel(model) {
  const paint = (element, i) => element.style.setProperty("--class", i < 0 ? "" : `var(--${classColor(i)})`);
  show($("model"), model?.name ?? "");
  show($("state"), model?.state ?? "no model");
  show($("model-note"), model ? model.problem ?? "" : "Calibrate to train one.");
  paint($("state"), model?.classes.indexOf(model.state) ?? -1);
  fill($("classes"), model?.classes ?? [], ["span", "b", "i"], (item, name, i) => {
    const percent = Math.round(100 * model.probabilities[i]);
    show(item.children[0], name);
    show(item.children[1], `${percent} %`);
    item.style.setProperty("--share", `${percent}%`);
    paint(item, i);
  });
  $("entropy-card").style.setProperty("--rows", model?.layers.length ?? 0);
}

function showElectrodes(electrodes) {
  const good = electrodes.filter(({ contact }) => contact === "ok").length;
  show($("contact"), `${good} of ${electrodes.length} good`);
  fill($("electrodes"), electrodes, ["b", "span"], (item, { name, contact, microvolts }) => {
    item.dataset.tone = contactTones[contact] ?? "";
    show(item.children[0], name);
    show(item.children[1], contact === "ok" ? `${Math.round(microvolts)} µV` : contact);
  });
  $("signal-card").style.setProperty("--rows", electrodes.length);
}

function showRecording({ on, seconds, problem }) {
  show($("record"), on ? "Stop recording" : "Start recording");
  show($("recording"), on ? `recording ${clock(seconds)}` : "not recording", problem ? "fault" : on ? "ok" : "");
  $("record").ariaPressed = on;
  for (const control of $("mark").elements) control.disabled = !on;
}

function showCalibration({ stage, cue = "", beeps, trial, trials, progress, outcome = "" }) {
  const active = stage === "cueing" || stage === "training";
  if (active !== $("cue-box").open) $("cue-box")[active ? "showModal" : "close"]();
  show($("outcome"), outcome || "Calibration cues each class by sight and sound.");
  show($("trial"), stage === "training" ? "You can relax" : trial ? `Trial ${trial} of ${trials}` : "Calibration");
  show($("cue"), stage === "training" ? "Training…" : cue || "Get ready");
  $("progress").value = progress;
  const now = active && `${stage} ${trial}`;
  if (now && now !== lastCue && trial) announce(cue || "Done", beeps);
  lastCue = now;
}

function draw() {
  if (!status) return;
  traces.draw(status.electrodes, contactTones, Number($("range").value));
  show($("range").options[0], `auto, ${traces.range} µV`);
  spectrum.draw();
  entropy.draw();
}

function receive(update) {
  status = update.status;
  for (const run of update.traces ?? []) traces.add(run);
  if (update.spectrum) spectrum.add(update.spectrum);
  traces.note(status);
  entropy.add(status.model);
  showHeader(status);
  showModel(status.model);
  showElectrodes(status.electrodes);
  showRecording(status.recording);
  showCalibration(status.calibration);
  if (!document.hidden) draw();
}

// connect starts afresh whenever the device falls silent, so that a page which
// has lost its connection never goes on showing an old state as current.
function connect() {
  const events = new EventSource("events");
  const expectWithin = milliseconds => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => {
      events.close();
      document.body.classList.add("offline");
      $("cue-box").close();
      showHealth("offline", "No answer from the device. Trying again…", "fault");
      connect();
    }, milliseconds);
  };
  expectWithin(3000);
  events.onopen = () => {
    traces = new Traces($("traces"));
    spectrum = new Spectrum($("spectrum"));
    entropy = new Entropy($("entropy"));
  };
  events.onmessage = ({ data }) => {
    expectWithin(3000);
    document.body.classList.remove("offline");
    receive(JSON.parse(data));
  };
}

async function ask(path, body = {}) {
  try {
    const response = await fetch(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    show($("refusal"), response.ok ? "" : await response.text());
  } catch {
    show($("refusal"), "The device did not answer.");
  }
}

$("record").onclick = () => ask(status?.recording.on ? "record/stop" : "record/start");
$("mark").onsubmit = event => {
  event.preventDefault();
  ask("marker", { text: event.target.elements.text.value });
};
$("calibrate").onsubmit = event => {
  event.preventDefault();
  allowSound();
  ask("calibration/start", { classes: event.target.elements.classes.value.split(",") });
};
$("cancel").onclick = $("cue-box").oncancel = () => ask("calibration/stop");
$("range").onchange = window.onresize = draw;
connect();
