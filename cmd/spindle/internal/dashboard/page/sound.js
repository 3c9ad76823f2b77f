// Cues by sound, for a wearer whose eyes are closed.

let audio;

// allowSound must be called from a click: a browser is silent until then.
export function allowSound() {
  audio ??= new AudioContext();
}

// announce beeps once for the first class, twice for the second and so on, and
// says the name too if the browser can do that without a network service.
export function announce(name, beeps) {
  if (!audio) return;
  for (let i = 0; i < beeps; i++) {
    const tone = new OscillatorNode(audio, { frequency: 660 });
    tone.connect(new GainNode(audio, { gain: 0.2 })).connect(audio.destination);
    tone.start(audio.currentTime + 0.25 * i);
    tone.stop(audio.currentTime + 0.25 * i + 0.12);
  }
  const voice = globalThis.speechSynthesis?.getVoices().find(voice => voice.localService && voice.default);
  if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(name), { voice }));
}
