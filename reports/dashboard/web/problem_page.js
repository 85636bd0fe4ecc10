// The page of one problem on one device.

function whyItRuns({ match, range, inherited }, target) {
  if (inherited) return "It won with an older version of its kernel, and serves until it is tuned again.";
  if (range) return ["It comes from the tuned range ", problemLink(target.target, range), "."];
  return {
    exact: "It won on this problem, and passed every check.",
    nearest: "It is borrowed from a similar problem on this device.",
    related: "It is borrowed from a related device or driver.",
    default: "It is the default, which the cost model chose.",
  }[match];
}

function whatRuns(target, view) {
  const { result } = view;
  if (!result) return card("Nothing can run it", html("p", { class: "failed" }, sentence(view.declined)));
  const reading = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return card("What runs",
    html("dl", { class: "readings" },
      reading("Family", result.family),
      view.tuned_us && [
        reading("Time", duration(view.tuned_us)),
        reading("GFLOP/s", speed(view.flops, view.tuned_us)),
        reading("Against the default", speedUp(view)),
      ]),
    html("p", {}, whyItRuns(result, target)),
    aside(code(configText(result.config))));
}

const hasFailed = ({ outcome }) => !["ok", "slow", "skipped", "started"].includes(outcome);

function trialChart(view, colourOf) {
  if (view.tried === 0) return aside("No config has been tried on this problem.");
  const rate = (time) => (time ? gflops(view.flops, time) : 0);
  const timed = view.trials.filter((trial) => trial.time_us);
  const x = linearScale(view.tried, 1);
  const y = linearScale(Math.max(rate(view.default_us), ...timed.map((trial) => rate(trial.time_us))) || 1);
  const kindOf = (trial) =>
    (trial.time_us ? `${colourOf(trial.family)} ${trial.current ? "" : "older"}` : "untimed");
  const titleOf = (trial) => `Trial ${trial.number}, ${trial.family}: ` +
    (trial.time_us ? `${speed(view.flops, trial.time_us)} GFLOP/s` : outcomeText(trial.outcome));
  const bestSoFar = (height) => {
    const points = [];
    let best = 0;
    for (const { number, time_us } of timed) {
      if (rate(time_us) <= best) continue;
      if (best > 0) points.push([x.at(number), height(best)]);
      best = rate(time_us);
      points.push([x.at(number), height(best)]);
    }
    return [...points, [x.at(view.tried), height(best)]];
  };
  const radius = view.tried > 300 ? 2.5 : 4;
  const families = [...new Set(timed.map((trial) => trial.family))].sort();
  return [
    plot({
      label: `Speed of ${counted(view.tried, "trial")}. The table of families holds the best of each.`,
      x,
      y,
      xTitle: "trial",
      yTitle: "GFLOP/s",
    }, (height) => [
      svg("g", {},
        view.default_us && line("default", [0, 1].map((end) => [end, height(rate(view.default_us))])),
        line("best", bestSoFar(height))),
      view.trials.map((trial) => hasFailed(trial)
        ? cross(x.at(trial.number), height(0), titleOf(trial))
        : dot(kindOf(trial), x.at(trial.number), height(rate(trial.time_us)), radius, titleOf(trial))),
    ]),
    legend([
      ...families.map((family) => [swatch(colourOf(family)), family]),
      timed.some((trial) => !trial.current) && [swatch("default older"), "an older kernel"],
      view.trials.some(hasFailed) && [sample(cross(0.5, 6)), "failed"],
      view.trials.some((trial) => !trial.time_us && !hasFailed(trial)) &&
        [swatch("untimed"), "cut short or unfinished"],
      timed.length > 0 && [stroke("best"), "best so far"],
      view.default_us && [stroke("default"), `default (${view.default_family})`],
    ]),
    aside("A trial is short, so its speed is rough. The winner is chosen in longer races.",
      view.trials.length < view.tried &&
        ` ${whole(view.trials.length)} of ${whole(view.tried)} trials are drawn, ` +
        "with each that was the best so far."),
  ];
}

const mayHaveTrials = (entry) => !entry.declined || entry.tried > 0;

function familyTable(view, colourOf) {
  const time = (entry) => entry.best?.time_us ?? Infinity;
  const rows = view.families.filter(mayHaveTrials).sort((a, b) => time(a) - time(b) || 0);
  const kinds = { winner: "winner", trial: "fastest trial", older: "with an older kernel" };
  const measure = (entry) => entry.best
    ? html("div", { class: "measure" },
      bar(colourOf(entry.family), time(rows[0]) / time(entry)), speed(view.flops, time(entry)))
    : note(entry.tried > 0 ? "none was timed" : "not tried");
  return table("Families", [
    ["Family", (entry) => [entry.family, note(kinds[entry.best?.kind])], "tight"],
    ["GFLOP/s", measure, "half"],
    ["Time", (entry) => duration(entry.best?.time_us), "minor number"],
    ["Tried", (entry) => whole(entry.tried), "number"],
    ["Failed", (entry) => whole(entry.failed), "minor number"],
    ["Config", (entry) => entry.best && note(configText(entry.best.config)), "minor"],
  ], rows, "Every family declines.");
}

// A compiler's log may be long.
function failureReason({ message, config }) {
  const [first, ...more] = (message || "No reason was given.").split("\n");
  return html("details", {},
    html("summary", {}, first.length > 200 ? `${first.slice(0, 200)}…` : first),
    (more.length > 0 || first.length > 200) && html("pre", {}, message),
    note(`The last was ${configText(config)}`));
}

const failureTable = ({ failures }) =>
  table("Failures", [
    ["Family", ({ latest }) => [latest.family, note(outcomeText(latest.outcome), "failed")], "tight"],
    ["Trials", ({ count }) => whole(count), "number"],
    ["Reason", ({ latest }) => failureReason(latest), "wide"],
  ], failures, "No trial has failed.");

const declinedTable = ({ families }) =>
  table("Families that decline", [
    ["Family", (entry) => entry.family, "tight"],
    ["Why", (entry) => entry.declined, "wide"],
  ], families.filter((entry) => entry.declined), "No family declines.");

function historyTable({ history, problem, target }) {
  const fastest = Math.max(...history.map((step) => step.gflops));
  const isKnown = (step) => known.targets.some((other) => other.target === step.target);
  const driver = (step) => step.target !== target && isKnown(step)
    ? link(address("problem", { target: step.target, problem }), driverText(step))
    : driverText(step);
  return table("History over drivers", [
    ["Driver", (step) => [
      driver(step),
      note(date(step.at) + (step.target === target ? ", shown above" : "")),
    ]],
    ["Family", (step) => step.family, "minor tight"],
    ["GFLOP/s", (step) => html("div", { class: "measure" },
      bar(step.target === target ? "tuned" : "default", step.gflops / fastest), figure(step.gflops)), "half"],
    ["Change", (step) => (step.ratio ? `${step.ratio.toFixed(2)}×` : "–"), "number"],
  ], history, "It has no winner under any driver of this device.");
}

function singleContent(target, view) {
  // Among those that may get trials, so that no colour changes while a job runs.
  const names = view.families.filter(mayHaveTrials).map((entry) => entry.family);
  const colourOf = (family) => series(names.indexOf(family));
  return [
    whatRuns(target, view),
    card("Speed against trial", trialChart(view, colourOf)),
    card("Families side by side", familyTable(view, colourOf)),
    card("Failures", failureTable(view)),
    card("Families that decline", declinedTable(view)),
    card("History over drivers", historyTable(view)),
  ];
}

async function problemPage(query) {
  const target = await targetNamed(query.target);
  const view = await source.problem(target.target, query.problem);
  const isNeeded = view.state !== "tuned";
  return {
    title: view.problem,
    badge: badge(view.state),
    trail: trail(target),
    tools: canTune(target) &&
      [budgetField(), tuneButton(target, view.problem, isNeeded, () => ({ problems: [view.problem] }))],
    content: [
      slot(isNeeded && !canTune(target) && tuneCommand(`clsweep tune '${view.problem}'`)),
      liveJobs(target),
      view.sizes ? rangeContent(target, view, query) : singleContent(target, view),
    ],
  };
}
