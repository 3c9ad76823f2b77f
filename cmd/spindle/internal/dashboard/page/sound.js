// Cues by sound, for a wearer whose eyes are closed.

let audio, muted = false;

// A browser keeps a page silent until it has been touched, so any touch will do.
function allow() {
  audio ??= new AudioContext();
  audio.resume();
}
for (const gesture of ["click", "keydown"]) addEventListener(gesture, allow);

export const sounding = () => audio?.state === "running" && !muted;

export function toggleSound() { muted = sounding(); }

// announce beeps once for the first class, twice for the second and so on, and
// says the name too if the browser can do that without a network service.
export function announce(name, beeps) {
  if (!sounding()) return;
  for (let i = 0; i < beeps; i++) {
    const tone = new OscillatorNode(audio, { frequency: 660 });
    tone.connect(new GainNode(audio, { gain: 0.2 })).connect(audio.destination);
    tone.start(audio.currentTime + 0.25 * i);
    tone.stop(audio.currentTime + 0.25 * i + 0.12);
  }
  const voice = globalThis.speechSynthesis?.getVoices().find(voice => voice.localService && voice.default);
  if (!voice) return;
  speechSynthesis.cancel(); // short trials come faster than speech
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(name), { voice }));
}
