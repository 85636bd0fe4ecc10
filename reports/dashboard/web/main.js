// Shows the page that the address names, and keeps it up to date.

const pages = new Map([
  ["", devicesPage],
  ["device", devicePage],
  ["workload", workloadPage],
  ["results", resultsPage],
  ["problem", problemPage],
  ...(isSaved ? [] : [["jobs", jobsPage], ["compare", comparePage]]),
]);

let turn = 0;
let timer;
let hasContent = false; // of the current address

function showFrame(page) {
  const live = known.jobs.filter(isLive).length;
  const tabs = [["", "Devices"], ["jobs", live ? `Jobs (${live})` : "Jobs"], ["compare", "Compare"]];
  patch($("nav"), html("nav", { "aria-label": "Pages" },
    tabs.filter(([name]) => pages.has(name)).map(([name, label]) =>
      html("a", { href: address(name), "aria-current": name === page && "page" }, label))));
  if (!known.health) return;
  const { version, at, writable } = known.health;
  const state = isSaved ? `, saved on ${date(at)}` : writable ? "" : ", read-only";
  $("footer").textContent = `clsweep ${version}${state}`;
}

function showContent({ title, badge, trail, tools, content }) {
  document.title = `${title} – clsweep`;
  const fresh = html("main", {},
    trail && aside(trail),
    html("div", { class: "heading" },
      html("h1", { tabindex: -1 }, title, badge && [" ", badge]),
      html("div", { class: "tools" }, tools)),
    content);
  if (hasContent) return patch($("main"), fresh);
  const isFirst = !$("h1");
  $("main").replaceWith(fresh);
  hasContent = true;
  // So that a keyboard and a screen reader go on from the top of the new page.
  if (!isFirst) $("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function load(page, query) {
  if (!pages.has(page)) throw new Error(`There is no page '${page}'.`);
  known.health ??= await source.health();
  known.jobs = await source.jobs();
  return pages.get(page)(query);
}

async function refresh() {
  clearTimeout(timer);
  const own = ++turn;
  const start = performance.now();
  const { page, query } = currentAddress();
  const loaded = await load(page, query).catch((error) => ({ error }));
  if (own !== turn) return;
  showFrame(page);
  const trouble = loaded.error?.message ?? "";
  if ($("#trouble").textContent !== trouble) $("#trouble").textContent = trouble;
  if (!loaded.error) showContent(loaded);
  else if (!hasContent) $("main").replaceChildren();
  $("main").removeAttribute("aria-busy");
  if (isSaved || loaded.isStill || document.hidden) return;
  // The daemon may be timing kernels on its CPU, so a page that is slow to load asks less often.
  const usual = known.jobs.some(isLive) ? 1000 : 3000;
  timer = setTimeout(refresh, Math.max(usual, 9 * Math.min(performance.now() - start, 3000)));
}

addEventListener("hashchange", () => {
  hasContent = false;
  $("#notice").textContent = "";
  $("main").setAttribute("aria-busy", "true");
  refresh();
});
addEventListener("outdated", refresh);
addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("visibilitychange", () => document.hidden || refresh());
$("#sign-in").addEventListener("submit", ({ target: form }) => {
  sessionStorage.setItem("token", form.token.value.trim());
  form.reset();
  form.hidden = true;
  refresh();
});
refresh();
