// Everything shown may come from other machines, so it enters the page only as text nodes.

const rowsShown = 200;
const $ = (selector) => document.querySelector(selector);
const { sweep, filter, compare, "sign-in": signIn } = document.forms;
let targets = [];

// Paths are relative, so that the daemon may sit below any path of a proxy.
async function request(path, { method = "GET", query, body } = {}) {
  const headers = {};
  const token = sessionStorage.getItem("token");
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body) headers["Content-Type"] = "application/json";
  const url = query ? `${path}?${new URLSearchParams(query)}` : path;
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  if (response.ok) return response;
  if (response.status === 401) {
    signIn.hidden = false;
    throw new Error(token ? "The token is wrong." : "A token is needed.");
  }
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(problem.detail);
}

const get = async (path, query) => (await request(path, { query })).json();

function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children.filter((child) => child !== null));
  return node;
}

const cell = (...children) => element("td", {}, ...children);
const tight = (...children) => element("td", { className: "tight" }, ...children);
const code = (text) => element("code", {}, text);
const note = (text, className = "") => (text ? element("small", { className }, text) : null);
const bar = (value, max) => element("progress", { value, max });
const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const number = (value, className = "") =>
  element("td", { className: `number ${className}` }, value.toLocaleString("en"));

function ago(time) {
  if (time === null) return "never";
  const seconds = Date.now() / 1000 - time;
  const unit = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, size]) => seconds >= size);
  if (!unit) return "just now";
  return new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / unit[1]), unit[0]);
}

// Only cells that differ are replaced, so that focus, a selection or a click is not lost.
function fillTable(table, rows) {
  const body = table.tBodies[0];
  if (rows.length === 0) {
    const colSpan = table.tHead.rows[0].cells.length;
    rows = [[element("td", { colSpan, className: "quiet" }, table.dataset.empty)]];
  }
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach((cells, i) => {
    const row = body.rows[i] ?? body.insertRow();
    if (row.cells.length !== cells.length) return row.replaceChildren(...cells);
    cells.forEach((fresh, j) => fresh.isEqualNode(row.cells[j]) || row.cells[j].replaceWith(fresh));
  });
}

// `choices` holds pairs of a value and its label. What the user chose stays chosen.
function fillSelect(select, choices, usual = 0) {
  const shown = [...select.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(shown) === JSON.stringify(choices)) return;
  const kept = shown.length > 1 ? choices.findIndex(([value]) => value === select.value) : -1;
  select.replaceChildren(...choices.map(([value, label]) => element("option", { value }, label)));
  select.selectedIndex = kept >= 0 ? kept : Math.min(usual, choices.length - 1);
}

// Runs what a form or a button does, and says in the form how that went.
async function act(form, action) {
  const output = form.querySelector("output");
  try {
    Object.assign(output, { value: await action(), className: "quiet" });
  } catch (error) {
    Object.assign(output, { value: error.message, className: "failed" });
  }
}

// Its title tells it from the same button of another row.
const button = (label, title, action) =>
  element("button", { title, onclick: () => act(sweep, action).then(refresh) }, label);

async function submit(job) {
  const response = await request("v1/jobs", { method: "POST", body: job });
  return `Job ${(await response.json()).id} is queued.`;
}

async function cancel(job) {
  await request(`v1/jobs/${job.id}`, { method: "DELETE" });
  return `Job ${job.id} is cancelled.`;
}

function targetRow(target) {
  // A stale problem may be a miss too.
  const known = target.tuned + Math.max(target.stale, target.misses);
  const share = `${Math.floor((100 * target.tuned) / known)}%`;
  const successor = target.successor && `tuned later under another driver: ${target.successor}`;
  return [
    cell(target.name, note([target.target, ...target.devices].join(" · "))),
    cell(`${target.implementation} ${target.driver}`, note(successor, "warning")),
    known ? tight(bar(target.tuned, known), share) : cell("–"),
    number(target.tuned),
    number(target.stale, target.stale ? "warning" : ""),
    number(target.misses, target.misses ? "warning" : ""),
    tight(ago(target.last_tuned_at)),
  ];
}

const isLive = (job) => job.state === "queued" || job.state === "running";

function jobRow(job) {
  return [
    number(job.id),
    cell(code(job.title), note(job.source === "miss" && "for a miss"), note(job.message)),
    tight(job.device),
    element("td", { className: job.state }, job.state),
    tight(bar(job.seconds, job.budget), `${job.seconds.toFixed(0)} of ${figure(job.budget)} s`),
    number(job.evaluated),
    number(job.failed),
    number(job.evaluated ? `${job.speed_up.toFixed(2)}×` : "–"),
    cell(isLive(job) ? button("Cancel", `Cancel job ${job.id}`, () => cancel(job)) : null),
  ];
}

function missRow(miss) {
  const device = targets.find(({ target }) => target === miss.target)?.devices[0];
  const tune = () => submit({ device, problems: [miss.problem], budget: sweep.budget.value });
  return [
    cell(code(miss.problem)),
    cell(miss.target),
    number(miss.calls),
    number(figure(miss.cost / 1e9)),
    tight(ago(miss.last_at), note(miss.claimed_until && "claimed")),
    cell(device ? button("Tune", `Tune ${miss.problem} on ${device}`, tune) : null),
  ];
}

function configRow(result) {
  const config = Object.entries(result.config).map((pair) => pair.join("=")).join(" ");
  return [
    tight(code(result.problem)),
    tight(result.family),
    number(figure(result.time_us)),
    number(figure(result.gflops)),
    cell(note(config)),
  ];
}

async function showConfigs() {
  const query = { device: filter.device.value, contains: filter.part.value, limit: rowsShown };
  const results = query.device ? await get("v1/configs", query) : [];
  const stillWanted = query.device === filter.device.value && query.contains === filter.part.value;
  if (stillWanted) fillTable($("#configs"), results.map(configRow));
  return results.length === rowsShown ? `The first ${rowsShown} are shown.` : "";
}

function showTargets() {
  fillTable($("#targets"), targets.map(targetRow));
  const label = (target) => `${target.name} (${target.implementation} ${target.driver})`;
  const all = targets.map((target) => [target.target, label(target)]);
  fillSelect(filter.device, all);
  fillSelect(compare.first, all);
  fillSelect(compare.second, all, 1);
  compare.querySelector("button").disabled = all.length < 2;
  const local = targets.flatMap(({ devices, name }) => devices.map((id) => [id, `${id} (${name})`]));
  fillSelect(sweep.device, local);
  sweep.hidden = local.length === 0;
}

async function showWhatNeverChanges() {
  const [health, workloads] = await Promise.all([get("v1/health"), get("v1/workloads")]);
  fillSelect(sweep.workload, [["", "none"], ...workloads.map(({ name }) => [name, name])]);
  $("#version").textContent = health.version + (health.writable ? "" : ", read-only");
}

let timer;

async function refresh() {
  let busy = false;
  try {
    if (!$("#version").textContent) await showWhatNeverChanges();
    let jobs, misses;
    [targets, jobs, misses] = await Promise.all([
      get("v1/targets"),
      get("v1/jobs", { limit: rowsShown }),
      get("v1/misses", { limit: rowsShown }),
    ]);
    showTargets();
    fillTable($("#jobs"), jobs.map(jobRow));
    fillTable($("#misses"), misses.map(missRow));
    await act(filter, showConfigs);
    busy = jobs.some(isLive);
    $("main").hidden = false;
    $("#trouble").textContent = "";
  } catch (error) {
    const unreachable = error instanceof TypeError;
    $("#trouble").textContent = unreachable ? "The daemon does not answer." : error.message;
  }
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(refresh, busy ? 1000 : 3000);
}

function startSweep() {
  const lines = sweep.problems.value.split("\n").map((line) => line.replace(/#.*/, "").trim());
  return submit({
    device: sweep.device.value,
    problems: lines.filter(Boolean),
    workload: sweep.workload.value || undefined,
    budget: sweep.budget.value.trim(),
  });
}

async function showReport() {
  $("#report").replaceChildren();
  const query = { first: compare.first.value, second: compare.second.value, format: "html" };
  const html = await (await request("v1/reports/compare", { query })).text();
  const frame = element("iframe", { src: "report-frame.html", title: "Comparison" });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(html, "*"), { once: true });
  $("#report").replaceChildren(frame);
  return "";
}

document.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("visibilitychange", () => document.hidden || refresh());
sweep.addEventListener("submit", () => act(sweep, startSweep).then(refresh));
filter.addEventListener("input", () => act(filter, showConfigs));
compare.addEventListener("submit", () => act(compare, showReport));
signIn.addEventListener("submit", () => {
  sessionStorage.setItem("token", signIn.token.value.trim());
  signIn.reset();
  signIn.hidden = true;
  refresh();
});
refresh();
