// Numbers, times and configs as the pages write them.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const figure = (value) => threeDigits.format(value);
const whole = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const gflops = (flops, microseconds) => flops / microseconds / 1e3;
const speed = (flops, microseconds) => (microseconds ? figure(gflops(flops, microseconds)) : "–");
const date = (seconds) =>
  new Date(seconds * 1000).toLocaleString("en-GB", { dateStyle: "medium" });
const configText = (config) => Object.entries(config).map((pair) => pair.join("=")).join(" ");
const driverText = ({ implementation, driver }) => `${implementation} ${driver}`;
const outcomeText = (outcome) =>
  ({ slow: "cut short as too slow", started: "not finished", wrong: "wrong result" })[outcome] ??
  outcome.replaceAll("_", " ");

function duration(microseconds) {
  if (!microseconds) return "–";
  const [unit, size] = [["s", 1e6], ["ms", 1e3]].find(([, least]) => microseconds >= least) ?? ["µs", 1];
  return `${figure(microseconds / size)}\u00a0${unit}`;
}

// The two times were not taken side by side, so a few percent mean nothing.
function speedUp({ default_us, tuned_us }) {
  if (!default_us || !tuned_us) return "–";
  const ratio = default_us / tuned_us;
  const kind = ratio > 1.05 ? "good" : ratio < 0.95 ? "warning" : "quiet";
  return html("span", { class: kind }, `${ratio.toFixed(2)}×`);
}
