// Two targets side by side, as `clsweep report` writes them.

async function reportFrame({ first, second }) {
  const response = await request("v1/reports/compare", { query: { first, second, format: "html" } });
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
  return {
    title: "Compare",
    isStill: true,
    content: card(null, form, (query.first || query.second) && (await reportFrame(query))),
  };
}

