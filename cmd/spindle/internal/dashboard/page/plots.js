// The three plots. Each keeps the history that it draws.

const style = getComputedStyle(document.documentElement);
const color = name => style.getPropertyValue(`--${name}`);
const classColors = 6;
export const classColor = index => `class-${index % classColors}`;

// begin clears a canvas and scales it so that one unit is one CSS pixel.
function begin(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return { pen, width, height };
}

function label(pen, text, x, y, align, tone = "faint", room = undefined) {
  pen.fillStyle = color(tone);
  pen.textAlign = align;
  pen.fillText(text, x, y, room);
}

function box(pen, x, y, width, height, tone, opacity = 1) {
  pen.fillStyle = color(tone);
  pen.globalAlpha = opacity;
  pen.fillRect(x, y, width, height);
  pen.globalAlpha = 1;
}

// curve strokes values, and lifts the pen where one is NaN.
function curve(pen, values, x, y, tone, weight) {
  pen.beginPath();
  let down = false;
  values.forEach((value, i) => {
    const known = !Number.isNaN(value);
    if (known) pen[down ? "lineTo" : "moveTo"](x(i), y(value));
    down = known;
  });
  pen.strokeStyle = color(tone);
  pen.lineWidth = weight;
  pen.stroke();
}

// fit is a range in which a row of samples can be read.
function fit(row) {
  const known = row.filter(Number.isFinite);
  return 10 * known.reduce((sum, v) => sum + Math.abs(v), 0) / known.length || 0;
}

export class Traces {
  static seconds = 8;
  rows = [];
  end = 0;
  silence = 0;
  states = [];
  markers = [];
  range = 100;

  constructor(canvas) { this.canvas = canvas; }

  // add shifts a run of samples in. Those that never came stay NaN.
  add({ index, rate, channels }) {
    const length = Math.ceil(Traces.seconds * rate), count = channels[0].length;
    if (this.rows.length === 0) this.rows = channels.map(() => new Float32Array(length).fill(NaN));
    const shift = Math.min(length, index + count - this.end);
    this.rows.forEach((row, c) => {
      row.copyWithin(0, shift).fill(NaN, length - shift);
      row.set(channels[c].slice(-length).map(tenths => tenths / 10), Math.max(0, length - count));
    });
    this.end = index + count;
    this.rate = rate;
  }

  note({ seconds, outage, outage_seconds: silence, model, marker }) {
    // A source that does not follow the clock cannot say how long it has been down.
    if (!outage || !this.heard) this.heard = performance.now();
    this.silence = outage ? silence ?? (performance.now() - this.heard) / 1000 : 0;
    const state = model?.classes && !model.locked ? model.classes.indexOf(model.state) : -1;
    if (this.states.length === 0 || this.states.at(-1).name !== model?.state) this.states.push({ seconds, state, name: model?.state });
    if (marker && marker.seconds !== this.markers.at(-1)?.seconds) this.markers.push(marker);
    while (this.states[1]?.seconds < seconds - Traces.seconds) this.states.shift();
    this.markers = this.markers.slice(-20);
  }

  // autoRange follows the median voltage, so one bad electrode does not flatten the rest.
  autoRange(electrodes) {
    const fits = this.rows.filter((_, c) => !electrodes[c].unit).map(fit).sort((a, b) => a - b);
    const wanted = fits[fits.length >> 1];
    if (wanted > 1.3 * this.range || wanted < 0.35 * this.range) {
      const decade = 10 ** Math.floor(Math.log10(Math.max(wanted, 10)));
      this.range = [1, 2, 5, 10].map(step => step * decade).find(range => range >= wanted);
    }
    return this.range;
  }

  draw(electrodes, tones, chosenRange) {
    const { pen, width, height } = begin(this.canvas);
    if (this.rows.length === 0) return;
    const left = 44, bottom = height - 42, row = bottom / this.rows.length;
    const span = width < 500 ? Traces.seconds / 2 : Traces.seconds;
    // Time goes on while the sensor is down, and takes the old signal off to the left.
    const last = this.end / this.rate, now = last + this.silence;
    const x = seconds => Math.max(left, width - (now - seconds) / span * (width - left));
    const automatic = this.autoRange(electrodes);

    for (let ago = 1; ago <= span; ago++) {
      box(pen, Math.round(x(now - ago)), 0, 1, bottom, "line");
      label(pen, `−${ago} s`, x(now - ago), height - 6, "center");
    }
    label(pen, "now", width, height - 6, "right");
    this.rows.forEach((all, c) => {
      const values = all.subarray(all.length - Math.floor(Math.max(0, span - this.silence) * this.rate)), middle = (c + 0.5) * row;
      const range = electrodes[c].unit ? fit(all) || 1 : chosenRange || automatic;
      const tone = tones[electrodes[c].contact], trouble = tone !== "ok" && tone;
      label(pen, electrodes[c].name, 0, middle, "left", trouble || "ink", left - 6);
      curve(pen, values, i => x(last - (values.length - 1 - i) / this.rate),
        v => Math.min(bottom, middle - Math.max(-1.5, Math.min(1.5, v / range)) * row), trouble || "trace", 1);
    });
    if (this.silence) {
      box(pen, x(last), 0, width - x(last), bottom, "fault", 0.08);
      label(pen, "no signal", (x(last) + width) / 2, bottom / 2, "center", "fault", width - x(last));
    }
    this.states.forEach(({ seconds, state, name }, i) => {
      const from = x(seconds), room = x(this.states[i + 1]?.seconds ?? now) - from;
      if (state < 0) return;
      box(pen, from, bottom + 6, room, 18, classColor(state), 0.2);
      if (pen.measureText(name).width + 12 < room) label(pen, name, from + 6, bottom + 15.5, "left", classColor(state));
    });
    for (const { seconds, text } of this.markers.filter(marker => x(marker.seconds) > left)) {
      box(pen, x(seconds), 0, 1.5, bottom, "drift");
      label(pen, text, x(seconds) - 5, 6, "right", "drift");
    }
  }
}

export class Spectrum {
  static bands = [["δ", 0, 4], ["θ", 4, 8], ["α", 8, 13], ["β", 13, 30], ["γ", 30, Infinity]];

  constructor(canvas) { this.canvas = canvas; }

  add({ step, decibels }) {
    this.step = step;
    this.decibels = decibels.map((value, i) => 0.4 * value + 0.6 * (this.decibels?.[i] ?? value));
  }

  draw() {
    const { pen, width, height } = begin(this.canvas);
    if (!this.decibels) return;
    const left = 28, bottom = height - 20, highest = this.decibels.length * this.step;
    const top = Math.max(30, 10 * Math.ceil(Math.max(...this.decibels) / 10)), depth = 60;
    const x = hz => left + Math.min(1, hz / highest) * (width - left);
    const y = decibels => 6 + Math.min(1, (top - decibels) / depth) * (bottom - 6);

    for (let level = top; level >= top - depth; level -= 20) {
      box(pen, left, Math.round(y(level)), width, 1, "line");
      label(pen, level, left - 6, y(level), "right");
    }
    Spectrum.bands.filter(([, low]) => low < highest).forEach(([name, low, high], i) => {
      if (i % 2) box(pen, x(low), 6, x(high) - x(low), bottom - 6, "faint", 0.07);
      label(pen, name, (x(low) + x(high)) / 2, bottom - 10, "center");
    });
    for (let hz = 10; x(hz) < width - 16; hz += 10) label(pen, `${hz} Hz`, x(hz), height - 6, "center");
    curve(pen, this.decibels, i => x((i + 0.5) * this.step), y, "accent", 2);
  }
}

export class Entropy {
  static length = 120;
  layers = [];

  constructor(canvas) { this.canvas = canvas; }

  add(model) {
    if (model?.loads !== this.model?.loads) this.layers = [];
    if (model?.decided && model.decisions !== this.model?.decisions) {
      this.layers = model.layers.map((layer, i) =>
        ({ ...layer, values: [...this.layers[i]?.values ?? [], layer.entropy].slice(-Entropy.length) }));
    }
    this.model = model;
  }

  draw() {
    const { pen, width, height } = begin(this.canvas);
    if (this.layers.length === 0) label(pen, this.model ? "Nothing to show yet" : "No model is loaded", width / 2, height / 2, "center");
    const left = 58, right = width - 34, row = height / this.layers.length;
    this.layers.forEach(({ entropy, low, high, values }, i) => {
      const least = Math.min(low, ...values), most = Math.max(high, ...values), middle = (i + 0.5) * row;
      const y = nats => middle - ((nats - least) / (most - least || 1) - 0.5) * row * 0.7;
      const x = j => right - (values.length - 1 - j) / Math.max(values.length - 1, 20) * (right - left);
      const tone = entropy < low || entropy > high ? "drift" : "ink";
      box(pen, left, y(high), right - left, y(low) - y(high), "ok", 0.14);
      label(pen, high.toFixed(2), width, y(high) + 4, "right");
      if (y(low) - y(high) > 20) label(pen, low.toFixed(2), width, y(low) - 4, "right");
      label(pen, `Layer ${i + 1}`, 0, middle - 8, "left");
      curve(pen, values, x, y, "accent", 1.5);
      pen.save();
      pen.font = "600 16px system-ui, sans-serif";
      label(pen, entropy.toFixed(2), 0, middle + 9, "left", tone);
      pen.restore();
    });
  }
}
