// Where the pages get their data: from the daemon, or from the saved file that they are in.

// Paths are relative, so that the daemon may sit below any path of a proxy.
async function request(path, { method = "GET", query = {}, body } = {}) {
  const headers = {};
  const token = sessionStorage.getItem("token");
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(`${path}?${parameters(query)}`, {
    method,
    headers,
    body: JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The daemon does not answer.")));
  if (response.ok) return response;
  if (response.status === 401) {
    $("#sign-in").hidden = false;
    throw new Error(token ? "The token is wrong." : "A token is needed.");
  }
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(problem.detail);
}

const get = async (path, query) => (await request(path, { query })).json();
const daemonUrl = location.href.replace(/\/?([?#].*)?$/, "");
const resultsShown = 50;

const daemonSource = {
  health: () => get("v1/health"),
  targets: () => get("v1/targets"),
  jobs: () => get("v1/jobs"),
  device: (device) => get("v1/reports/device", { device }),
  workload: (device, { name, batch, training }) =>
    get("v1/reports/workload", { device, name, batch, training }),
  results: (device, { contains, after }) =>
    get("v1/reports/results", { device, contains, after, limit: resultsShown }),
  problem: (device, problem) => get("v1/reports/problem", { device, problem }),
};

function savedSource({ version, at, targets, views }) {
  const held = (all, name) => {
    if (Object.hasOwn(all, name)) return all[name];
    throw new Error(`This file has no page for '${name}'. Name it when you run clsweep report.`);
  };
  return {
    health: () => ({ version, at, writable: false }),
    targets: () => targets,
    jobs: () => [],
    device: (target) => views[target].device,
    workload: (target, { name, batch, training }) =>
      held(views[target].workloads, batch || training ? `${name} with those options` : name),
    problem: (target, problem) => held(views[target].problems, problem),
    results(target, { contains = "", after = "" }) {
      const words = contains.toLowerCase().split(/\s+/);
      const { results, problems } = views[target];
      const found = results.filter((text) =>
        text > after && text in problems && words.every((word) => text.includes(word)));
      return {
        problems: found.slice(0, resultsShown).map((text) => problems[text]),
        next: found.length > resultsShown ? found[resultsShown - 1] : null,
        only: views[target].whole ? null : results.length,
      };
    },
  };
}

const isSaved = $("#saved") !== null;
const source = isSaved ? savedSource(JSON.parse($("#saved").textContent)) : daemonSource;

// What all pages use. Counting each target's results takes long, so not every page does it again.
const known = { health: null, targets: [], jobs: [] };

const loadTargets = async () => (known.targets = await source.targets());

// By its target or its id on the daemon's machine; with neither, the first.
async function targetNamed(name) {
  const isNamed = ({ target, devices }) => !name || target === name || devices.includes(name);
  const found = known.targets.find(isNamed) ?? (await loadTargets()).find(isNamed);
  if (!found) throw new Error(`No device has the target '${name ?? ""}'.`);
  return found;
}
