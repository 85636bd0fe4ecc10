// The opening page, and the pages of one device. A page is a function from the parameters of its
// address to its title and its content.

const devicesInFull = 8;

const deviceLink = (target) => link(address("device", { target: target.target }), target.name);
// The way back from a page that belongs to a device.
const trail = (target) => [deviceLink(target), ` (${driverText(target)})`];

function deviceFacts(target) {
  const facts = [driverText(target), `${counted(target.tuned, "problem")} tuned`];
  if (target.stale) facts.push(`${whole(target.stale)} due`);
  if (target.misses) facts.push(`${whole(target.misses)} missed`);
  if (target.last_tuned_at) facts.push(`last tuned on ${date(target.last_tuned_at)}`);
  const successor = target.successor && address("device", { target: target.successor });
  return aside(facts.join(" · "),
    successor && [" · ", link(successor, "tuned later under another driver")]);
}

// Networks share some layers, so a few tuned ones do not show that a workload is in use.
const isInUse = (list) => !list.built_in || 2 * list.untuned <= sizeOf(list);

async function deviceCard(target) {
  const { workloads } = await source.device(target.target);
  const used = workloads.filter(isInUse);
  // The latest problems add nothing when they are those of a workload.
  const isRepeat = (list) =>
    list.name === "latest" && used.some((other) => other !== list && other.tuned >= sizeOf(list));
  const shown = used.filter((list) => !isRepeat(list));
  return card(deviceLink(target), deviceFacts(target), liveJobs(target),
    shown.length === 0 && aside("Nothing is tuned yet. This small network is a quick start:"),
    workloadRows(target, shown.length > 0 ? shown : workloads.filter(({ name }) => name === "mnist")),
    html("p", { class: "links" },
      link(address("device", { target: target.target }), "All workloads and ranges"),
      link(address("results", { target: target.target }), "Search its results")));
}

// Devices with results come first, then those of this machine, then the latest.
function byInterest(a, b) {
  const keys = (target) => [
    target.tuned + target.stale + target.misses > 0 && !target.successor,
    target.devices.length > 0,
    target.last_tuned_at ?? 0,
  ];
  return keys(b).map((key, i) => key - keys(a)[i]).find(Boolean) ?? 0;
}

async function devicesPage() {
  const targets = [...(await loadTargets())].sort(byInterest);
  const others = targets.slice(devicesInFull);
  return {
    title: "Devices",
    tools: targets.some(canTune) && budgetField(),
    content: [
      targets.length === 0 && card(null, aside(
        "This machine has no OpenCL device, and no other has sent results. Where there is one, run ",
        code(`clsweep tune --push ${daemonUrl}`))),
      await Promise.all(targets.slice(0, devicesInFull).map(deviceCard)),
      others.length > 0 && card("More devices", table("More devices", [
        ["Device", (target) => [deviceLink(target), note(driverText(target))]],
        ["Tuned", (target) => whole(target.tuned), "number"],
        ["Due", (target) => whole(target.stale), "number"],
        ["Missed", (target) => whole(target.misses), "number"],
      ], others)),
    ],
  };
}

async function devicePage(query) {
  await loadTargets();
  const target = await targetNamed(query.target);
  const { workloads, ranges } = await source.device(target.target);
  const others = workloads.filter((list) => !isInUse(list));
  const used = workloads.filter(isInUse);
  return {
    title: target.name,
    tools: canTune(target) && budgetField(),
    content: [
      deviceFacts(target),
      aside("Its target is ", code(target.target), ". ",
        link(address("results", { target: target.target }), "Search its results")),
      liveJobs(target),
      slot(used.length > 0 && card("Workloads in use", workloadRows(target, used))),
      card("Ranges", table("Ranges", [
        ["Range", (range) => problemLink(target.target, range.problem)],
        ["State", (range) => badge(range.due ? "due" : "tuned")],
        ["Parts", (range) => whole(range.parts), "number"],
      ], ranges, "No range, such as gemm m=1..512 n=768 k=768, is tuned.")),
      others.length > 0 && card("Other built-in workloads", workloadRows(target, others)),
    ],
  };
}

const variantForm = ({ target }, { name, batch, training }) =>
  addressForm("workload", { target, name },
    field("Batch",
      html("input", { name: "batch", type: "number", min: 1, value: batch, placeholder: "its own" })),
    field("Passes", select("training", [["", "forward"], ["1", "forward and backward"]], training)),
    html("button", {}, "Show"));

async function workloadPage(query) {
  const target = await targetNamed(query.target);
  const list = await source.workload(target.target, query);
  const command = !canTune(target) && listCommand(list, query);
  const spent = (row) => row.count * row.tuned_us;
  const total = list.problems.reduce((sum, row) => sum + spent(row), 0);
  // What needs tuning comes first, and in each group the costliest.
  const rows = [...list.problems].sort((a, b) =>
    (a.state === "tuned") - (b.state === "tuned") ||
    spent(b) - spent(a) || b.count * b.flops - a.count * a.flops);
  const share = (row) => row.tuned_us && html("div", { class: "measure" },
    bar("tuned", spent(row) / total), `${(100 * spent(row) / total).toFixed(0)}%`);
  return {
    title: list.title,
    trail: trail(target),
    tools: canTune(target) && rows.length > 0 && [budgetField(), listButton(target, list, query)],
    content: [
      aside(sentence(list.description)),
      liveJobs(target),
      card(null,
        html("div", { class: "summary" },
          html("div", { class: "chart" }, listTimes(list)),
          html("div", { class: "gain" }, list.timed > 0 && speedUp(list)),
          html("div", { class: "states" }, stateBadges(list))),
        slot(list.timed > 0 && aside("The totals count every call. A sweep times the default ",
          "earlier than the winner, so a busy device can distort their ratio.")),
        list.built_in && !isSaved && variantForm(target, query),
        command && tuneCommand(command)),
      card("Problems", table("Problems",
        [...problemColumns(target), ["Share of the time", share, "minor"]], rows, "There are none.")),
    ],
  };
}

async function resultsPage(query) {
  const target = await targetNamed(query.target);
  const { problems, next, only } = await source.results(target.target, query);
  const here = (more) =>
    address("results", { target: target.target, contains: query.contains, ...more });
  // It replaces the address, or the browser's history would gain an entry for each letter.
  const oninput = (event) => {
    history.replaceState(null, "", here({ contains: event.target.value, after: null }));
    dispatchEvent(new Event("outdated"));
  };
  const isProblem = !isSaved && /^\s*[a-z]+\s.*=/i.test(query.contains ?? "");
  return {
    title: "Results",
    trail: trail(target),
    content: card(null,
      html("form", { role: "search" },
        html("label", { class: "wide" }, "Problems that contain these words",
          html("input", { type: "search", value: query.contains, placeholder: "m=512 f16", oninput }))),
      slot(table("Results", problemColumns(target), problems, "No tuned problem matches.")),
      html("p", { class: "links" },
        query.after && link(here(), "First page"),
        next && link(here({ after: next }), "Next page"),
        isProblem && problems.length === 0 &&
          link(address("problem", { target: target.target, problem: query.contains }),
            "See what would run for it")),
      only && aside(`This file lists only the ${whole(only)} problems that were tuned last.`)),
  };
}
