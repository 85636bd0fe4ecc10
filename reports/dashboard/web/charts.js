// Charts in SVG. Places along x are percentages, so a chart fits any width with no measuring, and
// its text keeps its size.

const plotHeight = 240;
const shortCount = new Intl.NumberFormat("en", { notation: "compact" }).format;
const tickText = (count) => (count >= 10000 && count % 1000 === 0 ? shortCount(count) : `${count}`);
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const series = (index) => `series${index % 8}`;

// A scale has ticks, and `at`, which takes a value to a share from 0 to 1.
function linearScale(most, leastStep = 0) {
  const end = 1.04 * most;
  const power = 10 ** Math.floor(Math.log10(end / 6));
  const round = [1, 2, 5, 10].map((factor) => factor * power).find((step) => 6 * step >= end);
  const step = Math.max(round, leastStep);
  return {
    ticks: Array.from({ length: Math.floor(end / step) + 1 }, (_, i) => i * step),
    at: (value) => value / end,
  };
}

// Each size has a stretch of its own, from `edge(size)` to `edge(size + 1)`.
function sizeScale(least, most) {
  const edge = (size) => Math.log(size / least) / Math.log((most + 1) / least);
  const at = (size) => (edge(size) + edge(size + 1)) / 2;
  const ticks = [least];
  const factor = 2 ** Math.ceil(Math.log2((most + 1) / least) / 7);
  for (let size = factor; size < most; size *= factor) {
    if (at(size) > at(least) + 0.1 && at(size) < at(most) - 0.1) ticks.push(size);
  }
  return { ticks: [...ticks, most], at, edge };
}

// `marks` is given a function from a value of y to its place. `below` is room for more of them.
function plot({ label, x, y, xTitle, yTitle, below = 0 }, marks) {
  const top = 28;
  const height = (value) => top + plotHeight * (1 - y.at(value));
  const bottom = top + plotHeight;
  return html("div", { class: "plot" },
    svg("svg", { role: "group", "aria-label": label, width: "100%", height: bottom + 44 + below },
      svg("g", { class: "axes", "aria-hidden": "true" },
        svg("text", { x: -44, y: 12 }, yTitle),
        y.ticks.map((tick) => [
          svg("line", { x2: "100%", y1: height(tick), y2: height(tick) }),
          svg("text", { x: -8, y: height(tick) + 4, "text-anchor": "end" }, figure(tick)),
        ]),
        x.ticks.map((tick) =>
          svg("text", { x: percent(x.at(tick)), y: bottom + 19, "text-anchor": "middle" }, tickText(tick))),
        svg("text", { x: "50%", y: bottom + 37, "text-anchor": "middle" }, xTitle)),
      svg("g", {}, marks(height, bottom + 44))));
}

// Through pairs of a share of the width and a height. A path takes no percentages, so it is
// stretched instead.
const line = (kind, points) =>
  svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", width: "100%", height: 1 },
    svg("polyline", { class: kind, points: points.join(" ") }));

const dot = (kind, share, cy, r, title) =>
  svg("circle", { class: kind, cx: percent(share), cy, r }, svg("title", {}, title));

// A failure differs from the dots in shape, and not in colour alone.
const cross = (share, y, title) =>
  svg("svg", { x: percent(share), y },
    svg("path", { class: "cross", d: "M-4-4 4 4M-4 4 4-4" }, svg("title", {}, title)));

const bar = (kind, share) =>
  svg("svg", { class: "bar", "aria-hidden": "true" },
    svg("rect", { class: kind, width: percent(share), height: "100%", rx: 2 }));

const sample = (mark) => svg("svg", { class: "swatch", "aria-hidden": "true" }, mark);
const swatch = (kind) => sample(dot(kind, 0.5, 6, 4.5));

const stroke = (kind) =>
  svg("svg", { class: "swatch long", "aria-hidden": "true" },
    svg("polyline", { class: kind, points: "0,6 20,6" }));

// Of pairs of a sample and its meaning.
const legend = (entries) =>
  html("ul", { class: "legend" }, entries.filter(Boolean).map((entry) => html("li", {}, entry)));

// A time by default, and tuned.
function timeBars({ default_us, tuned_us }) {
  const longest = Math.max(default_us, tuned_us);
  return html("div", { class: "times" },
    [["default", default_us], ["tuned", tuned_us]].map(([kind, time]) => [
      html("span", { class: "quiet" }, kind),
      bar(kind, time / longest),
      html("span", { class: "number" }, duration(time)),
    ]));
}
