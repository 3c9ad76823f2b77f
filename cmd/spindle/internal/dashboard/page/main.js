// Hands each of the device's updates to the cards.

import { follow, unauthorized } from "./api.js";
import { hideCues, showCalibration } from "./calibration.js";
import { $, show } from "./dom.js";
import { forgetFiles, showFiles } from "./files.js";
import { Entropy, Spectrum, Traces } from "./plots.js";
import { contactTones, showHealth, showReadings } from "./readings.js";
import { showSession } from "./session.js";

let traces, spectrum, entropy, status, online = false;

function draw() {
  if (!status) return;
  traces.draw(status.electrodes, contactTones, Number($("range").value));
  show($("range").options[0], `auto, ${traces.range} µV`);
  spectrum.draw();
  entropy.draw();
}

function setOnline(now) {
  online = now;
  document.body.classList.toggle("offline", !online);
  document.querySelector("main").inert = !online;
  $("sign-in").hidden = true;
}

function opened() {
  traces = new Traces($("traces"));
  spectrum = new Spectrum($("spectrum"));
}

// A hidden page's timers are slow, so it keeps its stream for as long as there are cues to sound.
const needed = () => !document.hidden || Boolean(status?.calibration.stage);

function receive(update) {
  status = update.status;
  if (!online) {
    entropy = new Entropy($("entropy"));
    forgetFiles();
  }
  for (const run of update.traces ?? []) traces.add(run);
  if (update.spectrum) spectrum.add(update.spectrum);
  traces.note(status);
  entropy.add(status.model);
  setOnline(true);
  showReadings(status);
  showSession(status);
  showCalibration(status);
  showFiles(status);
  if (!document.hidden) draw();
}

function lost(error) {
  setOnline(false);
  hideCues();
  show($("recording"), "");
  if (error.status === unauthorized) {
    showHealth("signed out", "The device no longer accepts this page's token.", "fault");
    $("sign-in").hidden = false;
  } else {
    showHealth(error.status ? "refused" : "offline", `${error.message} Trying again…`, "fault");
  }
}

$("range").onchange = window.onresize = draw;
opened();
follow({ opened, receive, needed, lost });
