// Plans a calibration, and shows and sounds its cues on every open page.

import { attempt, post } from "./api.js";
import { $, onChange, onSubmit, say, show } from "./dom.js";
import { contactTones } from "./readings.js";
import { announce, sounding, toggleSound } from "./sound.js";

const form = $("calibrate"), box = $("cue-box");
const outcomeTones = { good: "ok", doubtful: "drift", failed: "fault" };
// The wearer may have looked away, so an outcome stays for longer than other messages.
const outcomeSeconds = 300;
let electrodes = [], dismissed = false, plans = 0;

const faulty = ({ contact }) => contactTones[contact] === "fault";

function request() {
  const { classes, trials, seconds, leave } = form.elements;
  return {
    classes: classes.value.split(/[,，、]/), trials: Number(trials.value), seconds: Number(seconds.value),
    channels: leave.checked && electrodes.some(faulty) ? electrodes.filter(e => !faulty(e)).map(({ name }) => name) : undefined,
  };
}

async function plan() {
  const asked = ++plans;
  const { summary = "", obstacle = "" } = await post("calibration/plan", request())
    .then(response => response.json(), error => ({ obstacle: error.message }));
  if (asked !== plans) return;
  show($("plan"), summary);
  show($("obstacle"), obstacle && `Cannot begin: ${obstacle}`, "fault");
  $("begin").disabled = Boolean(obstacle);
}

const replan = onChange(plan);

const showDefaults = onChange(([trials, seconds]) => {
  form.elements.trials.value = trials;
  form.elements.seconds.value = seconds;
});

let cued = 0;

// signal also marks the end, however it came: the wearer's eyes may be closed.
function signal({ stage, trial, cue, beeps, result }) {
  const now = stage === "cueing" ? trial : 0;
  if (now === cued) return;
  cued = now;
  announce(cue || (result === "failed" ? "Stopped" : "Done"), beeps);
  $("cue").animate({ opacity: [0.1, 1] }, 300); // a class can come twice in a row
}

// A phone that nobody touches would go dark and silent. Browsers offer the lock only over HTTPS or on localhost.
let awake;
box.onclose = async () => (await awake)?.release();

let outcomeAge;
const showOutcome = onChange(([outcome, result]) => {
  const left = outcomeSeconds - outcomeAge;
  say($("outcome"), left > 0 ? outcome : "", outcomeTones[result], left);
  if (outcome && outcomeAge < 1) $("outcome").scrollIntoView({ block: "nearest" });
});

export function hideCues() { box.close(); }

function showCues({ calibration: { stage, cue, trial, trials, progress, legend = "" }, health, cause }) {
  if (!stage) dismissed = false;
  if (!stage || dismissed) return hideCues();
  if (!box.open) {
    $("confirm-cancel").classList.remove("asked");
    box.showModal();
    awake = navigator.wakeLock?.request().catch(() => undefined);
    // Otherwise a button has the focus, and a key that was meant for something else presses it.
    $("cue").focus();
  }
  const training = stage === "training";
  show($("trial"), training ? "You can relax" : trial ? `Trial ${trial} of ${trials}` : "Calibration");
  show($("cue"), training ? "Training…" : cue || "Get ready");
  show($("legend"), training ? "" : legend);
  show($("cue-fault"), health === "fault" ? cause : "", "fault"); // the cue hides the banner
  show($("sound"), sounding() ? "Mute" : "Turn on the sound");
  $("progress").value = progress;
}

export function showCalibration(status) {
  const { calibration: c, recording } = status;
  electrodes = status.electrodes;
  const bad = electrodes.filter(faulty).map(({ name }) => name);
  $("leave-out").hidden = bad.length === 0 || bad.length === electrodes.length;
  show($("left-out"), `Leave out ${bad.join(", ")}`);
  $("show-cues").hidden = !c.stage;
  showDefaults([c.default_trials, c.default_seconds]);
  replan([c.stage, bad, Boolean(status.outage), recording.problem, Math.round(Math.log2(recording.free_bytes + 2))]);
  showCues(status);
  signal(c);
  outcomeAge = c.outcome_age ?? 0;
  showOutcome([c.outcome ?? "", c.result]);
}

form.oninput = plan;
onSubmit(form, () => attempt("calibrate", $("outcome"), async () => { await post("calibration/start", request()); }));
$("sound").onclick = toggleSound;
$("show-cues").onclick = () => { dismissed = false; };
$("hide-cues").onclick = box.oncancel = () => { dismissed = true; };
$("cancel").onclick = () => $("confirm-cancel").classList.add("asked");
$("confirm-cancel").onclick = () => attempt("cancel", $("outcome"), async () => { await post("calibration/stop"); });
