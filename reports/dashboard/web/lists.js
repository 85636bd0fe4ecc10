// Workloads and their problems, as several pages show them.

const sizeOf = (list) => list.tuned + list.due + list.untuned;
const needsTuning = (list) => list.due + list.untuned > 0;

const stateBadges = (list) =>
  ["tuned", "due", "untuned"].map((state) =>
    list[state] > 0 && badge(`${whole(list[state])} ${state}`, state));

// What is untuned or due; or all of it, if that is all or none.
function jobFor(list, { batch, training }) {
  const open = list.problems.filter(({ state }) => state !== "tuned");
  const wanted = open.length > 0 ? open : list.problems;
  if (list.built_in && wanted.length === list.problems.length) {
    return { workload: list.name, batch: batch && Number(batch), training: training === "1" };
  }
  return { problems: wanted.map(({ problem, count }) => `${problem} count=${count}`) };
}

const listButton = (target, list, query = { name: list.name }) =>
  tuneButton(target, list.title, needsTuning(list), async () =>
    jobFor(await source.workload(target.target, query), query));

// For where there can be no button.
function listCommand({ name, built_in }, { batch, training } = {}) {
  if (name === "due") return "clsweep tune --due";
  if (name === "missed") return `clsweep sync ${isSaved ? "URL" : daemonUrl}`;
  const options = `${batch ? ` --batch ${batch}` : ""}${training === "1" ? " --training" : ""}`;
  return built_in && `clsweep tune --workload ${name}${options}`;
}

const listLink = ({ target }, { name }, text) => link(address("workload", { target, name }), text);

function listAction(target, list) {
  if (canTune(target)) return listButton(target, list);
  return needsTuning(list) && listCommand(list) && listLink(target, list, "How to tune");
}

function listTimes(list) {
  if (list.timed === 0) return note(list.tuned > 0 ? "No default was timed." : "Not timed yet.");
  const isPart = list.timed < sizeOf(list);
  return [timeBars(list), isPart && note(`for ${list.timed} of its ${sizeOf(list)} problems`)];
}

const workloadRows = (target, lists) =>
  html("ul", { class: "workloads" }, lists.map((list) =>
    html("li", {},
      html("div", { class: "name" },
        listLink(target, list, list.title),
        note(list.description)),
      html("div", { class: "chart" }, listTimes(list)),
      html("div", { class: "gain" }, list.timed > 0 && speedUp(list)),
      html("div", { class: "states" }, stateBadges(list)),
      html("div", { class: "action" }, listAction(target, list)))));

const problemColumns = ({ target }) => [
  ["Problem", (row) => [
    problemLink(target, row.problem),
    note([row.name, row.count > 1 && `${whole(row.count)} calls`].filter(Boolean).join(", ")),
  ], "lead"],
  ["State", (row) => [badge(row.state), row.range && note("by a range")]],
  ["Family", (row) => row.family ?? "–", "minor tight"],
  ["Default", (row) => duration(row.default_us), "minor number"],
  ["Tuned", (row) => duration(row.tuned_us), "number"],
  ["Speed-up", speedUp, "number"],
  ["GFLOP/s", (row) => speed(row.flops, row.tuned_us), "minor number"],
];
