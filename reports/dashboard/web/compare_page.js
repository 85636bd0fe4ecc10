// Two targets side by side, as `clsweep report` writes them.

const problemsCompared = 500;

async function reportFrame({ first, second }) {
  const query = { first, second, format: "html", limit: problemsCompared };
  const response = await request("v1/reports/compare", { query });
  const report = await response.text();
  const frame = html("iframe", { src: "report-frame.html", title: "Comparison" });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(report, "*"), { once: true });
  return frame;
}

async function comparePage(query) {
  const choices = (await loadTargets()).map((each) => [each.target, `${each.name} (${driverText(each)})`]);
  const form = choices.length < 2
    ? aside("It takes results from two devices, or from two drivers of one.")
    : addressForm("compare", {},
      field("First", select("first", choices, query.first)),
      field("Second", select("second", choices, query.second ?? choices[1][0])),
      html("button", { class: "primary" }, "Compare"));
  const isCut = known.targets.some(({ target, tuned, stale }) =>
    [query.first, query.second].includes(target) && tuned + stale > problemsCompared);
  return {
    title: "Compare",
    isStill: true,
    content: card(null, form,
      isCut && aside("Of the problems that both have tuned, this shows the latest ",
        `${problemsCompared} at most. `, code("clsweep report"), " compares them all."),
      (query.first || query.second) && (await reportFrame(query))),
  };
}
