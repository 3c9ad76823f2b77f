// Zooms each timeline by moving the viewBox of its plots, and labels its time axes.

const STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400, 21600, 43200, 86400];
const TICK_PIXELS = 76;
const LEAST_DRAG_PIXELS = 8;
const LEAST_SECONDS = 4;

function spell(seconds) {
  const s = Math.floor(seconds);
  const two = (n) => String(Math.floor(n) % 60).padStart(2, "0");
  return `${Math.floor(s / 3600)}:${two(s / 60)}:${two(s)}`;
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

class Timeline {
  constructor(root) {
    this.root = root;
    this.start = Number(root.dataset.from);
    this.end = Number(root.dataset.to);
    this.from = this.start;
    this.span = this.end - this.start;
    this.plots = [...root.querySelectorAll("svg")];
    this.units = this.plots[0].viewBox.baseVal.width / this.span;
    this.addButtons();
    for (const plot of this.plots) {
      plot.addEventListener("pointerdown", (event) => this.select(plot, event));
    }
    root.parentElement.addEventListener("click", (event) => this.showEvent(event.target));
    new ResizeObserver(() => this.show(this.from, this.span)).observe(this.plots[0]);
  }

  addButtons() {
    const bar = element("div", { className: "zoom" });
    const buttons = [
      ["+", "Zoom in", () => this.show(this.from + this.span / 4, this.span / 2)],
      ["−", "Zoom out", () => this.show(this.from - this.span / 2, this.span * 2)],
      ["←", "Earlier", () => this.show(this.from - this.span / 2, this.span)],
      ["→", "Later", () => this.show(this.from + this.span / 2, this.span)],
      ["All", "Show all", () => this.show(this.start, this.end - this.start)],
    ];
    for (const [textContent, title, onclick] of buttons) {
      bar.append(element("button", { textContent, title, ariaLabel: title, onclick }));
    }
    this.readout = bar.appendChild(element("output"));
    this.root.prepend(bar);
    this.root.classList.add("zoomable");
  }

  show(from, span) {
    this.span = Math.min(Math.max(span, LEAST_SECONDS), this.end - this.start);
    this.from = Math.max(this.start, Math.min(from + (span - this.span) / 2, this.end - this.span));
    for (const plot of this.plots) {
      plot.viewBox.baseVal.x = (this.from - this.start) * this.units;
      plot.viewBox.baseVal.width = this.span * this.units;
    }
    for (const axis of this.root.querySelectorAll(".x")) {
      axis.replaceChildren(...this.ticks(axis.clientWidth));
    }
    this.readout.value = `${spell(this.from)} to ${spell(this.from + this.span)}. Drag across a plot to zoom.`;
  }

  ticks(pixels) {
    const least = (this.span * TICK_PIXELS) / Math.max(pixels, TICK_PIXELS);
    const day = STEPS.at(-1);
    const step = STEPS.find((s) => s >= least) ?? day * Math.ceil(least / day);
    const ticks = [];
    for (let time = Math.ceil(this.from / step) * step; time <= this.from + this.span; time += step) {
      const tick = element("span", { textContent: spell(time) + this.timeOfDay(time) });
      tick.style.left = `${(100 * (time - this.from)) / this.span}%`;
      ticks.push(tick);
    }
    return ticks;
  }

  timeOfDay(time) {
    const { clockFrom, clockTo } = this.root.dataset;
    if (clockFrom === undefined) return "";
    const seconds = Number(clockFrom) + ((clockTo - clockFrom) * (time - this.start)) / (this.end - this.start);
    return `\n${spell(seconds % 86400).padStart(8, "0")}`;
  }

  // Follows a drag, dims what lies outside it, and zooms when it ends.
  select(plot, down) {
    if (down.button !== 0) return;
    const box = plot.getBoundingClientRect();
    const place = (event) => Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
    const ends = (event) => [place(down), place(event)].sort((a, b) => a - b);
    plot.setPointerCapture(down.pointerId);
    plot.onpointermove = (event) => {
      const [from, to] = ends(event);
      this.root.style.cssText = `--from: ${100 * from}%; --to: ${100 * to}%`;
      this.root.classList.add("selecting");
    };
    plot.onpointerup = (event) => {
      const [from, to] = ends(event);
      if ((to - from) * box.width >= LEAST_DRAG_PIXELS) this.show(this.from + from * this.span, (to - from) * this.span);
    };
    plot.onlostpointercapture = () => {
      plot.onpointermove = null;
      plot.onpointerup = null;
      this.root.classList.remove("selecting");
    };
  }

  showEvent(button) {
    if (!button.matches("td button")) return;
    const length = button.dataset.to - button.dataset.from;
    const margin = Math.max(length, 15);
    this.show(button.dataset.from - margin, length + 2 * margin);
    this.root.scrollIntoView();
  }
}

for (const root of document.querySelectorAll(".timeline:has(svg)")) new Timeline(root);
