// Recording, markers and the wearer's code.

import { attempt, get, post } from "./api.js";
import { $, clock, onChange, onSubmit, show } from "./dom.js";

const message = $("session-message");
const showWearer = onChange(code => { $("wearer").elements.code.value = code; });

// An old answer says nothing of a session whose sensor or disk has since failed or recovered.
const clearMessage = onChange(() => show(message, ""));
let diskFailing = false;

function recordingLabel({ recording: { on, seconds, problem }, outage }) {
  if (!on) return ["not recording", ""];
  if (problem) return [`disk failing: ${clock(seconds)} stored`, "fault"];
  if (outage) return [`no signal: ${clock(seconds)} stored`, "fault"];
  return [`recording ${clock(seconds)}`, "ok"];
}

export function showSession(status) {
  const { recording, outage, model, patient = "" } = status;
  show($("recording"), ...recordingLabel(status));
  // Start and Stop are two buttons, so that a double tap cannot undo itself.
  $("record").disabled = recording.on;
  $("stop").disabled = !recording.on;
  for (const control of $("mark").elements) control.disabled = !recording.on && !model?.locked;
  showWearer(patient);
  if (recording.on) diskFailing = Boolean(recording.problem);
  clearMessage([Boolean(outage), diskFailing]);
}

$("record").onclick = () => attempt("record", message, async () => { await post("record/start"); });

$("stop").onclick = () => attempt("stop", message, async () => {
  await post("record/stop");
  const { recording: { file, files, seconds } } = await get("status");
  if (!files) return ["Stopped. Nothing was recorded.", "fault"];
  return [`Stored ${clock(Math.round(seconds))} in ${files > 1 ? `${files} files` : file.split("/").pop()}.`];
});

// A marker is never held back for the one before it: its time is what matters.
onSubmit($("mark"), ({ text }) => attempt({}, message, async () => {
  await post("marker", { text: text.value });
  const { marker, recording, outage } = await get("status");
  const marked = `Marked “${marker.text}” at ${clock(marker.seconds)}`;
  if (!recording.on) return [`${marked}, for the model alone: nothing is being recorded.`];
  if (recording.problem) return [`${marked}, but it is not stored while the disk is failing.`, "fault"];
  return outage ? [`${marked}, where there is no signal.`, "drift"] : [`${marked}.`];
}));

onSubmit($("wearer"), ({ code }) => attempt("wearer", message, async () => {
  await post("wearer", { code: code.value });
  const { patient, model } = await get("status");
  return [`New recordings carry ${patient ? `the code ${patient}` : "no code"}. ${model ? `The model is ${model.name}` : "There is no model"}.`];
}));
