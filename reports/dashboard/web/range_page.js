// What a problem's page shows for a range.

// The ends of one size in a printed problem, which leaves out a size of 1.
function extent(problem, axis) {
  const [, least = 1, most = least] = problem.match(` ${axis}=(\\d+)(?:\\.\\.(\\d+))?`) ?? [];
  return [Number(least), Number(most)];
}

// Each with the parts that it serves.
function programsOf({ result, part_programs }) {
  const programs = [];
  part_programs.forEach((index, i) => {
    const part = result.parts[i];
    (programs[index] ??= { index, family: part.family, parts: [] }).parts.push(part);
  });
  return programs;
}

const programName = ({ index, family }) => `${index + 1}. ${family}`;

// Under the axis, each program has a lane that marks the sizes which it serves.
function sizeChart(view, programs, axis) {
  const laneHeight = 18;
  const x = sizeScale(...extent(view.problem, axis));
  const place = (size) => x.at(extent(size.problem, axis)[0]);
  const sizes = view.sizes.filter((size) => size.tuned_us).sort((a, b) => place(a) - place(b));
  const rate = (size, time) => gflops(size.flops, size[time]);
  const timed = (time) => sizes.filter((size) => size[time]);
  const rates = ["tuned_us", "default_us"].flatMap((time) => timed(time).map((size) => rate(size, time)));
  const curve = (kind, time, height) => [
    line(kind, timed(time).map((size) => [place(size), height(rate(size, time))])),
    timed(time).map((size) => dot(kind, place(size), height(rate(size, time)), 4.5,
      `${size.problem}, ${kind}: ${figure(rate(size, time))} GFLOP/s`)),
  ];
  const lane = (program, y) => [
    svg("text", { x: -8, y: y + 11, "text-anchor": "end" }, `${program.index + 1}`),
    svg("rect", { class: "lane", y, width: "100%", height: laneHeight - 4 }),
    program.parts.map(({ problem }) => {
      const [least, most] = extent(problem, axis);
      const width = Math.max(x.edge(most + 1) - x.edge(least), 0.003);
      const box = { x: percent(x.edge(least)), width: percent(width), y, height: laneHeight - 4 };
      return svg("rect", { class: series(program.index), ...box },
        svg("title", {}, `${programName(program)}: ${problem}`));
    }),
  ];
  return [
    plot({
      label: `Speed against ${axis}. The tables below hold the same figures.`,
      x,
      y: rates.length > 0 ? linearScale(Math.max(...rates)) : { ticks: [0], at: () => 0 },
      xTitle: axis,
      yTitle: "GFLOP/s",
      below: programs.length * laneHeight,
    }, (height, lanesTop) => [
      curve("default", "default_us", height),
      curve("tuned", "tuned_us", height),
      sizes.length === 0 &&
        svg("text", { x: "50%", y: plotHeight / 2, "text-anchor": "middle" }, "No size has been timed."),
      programs.map((program) => lane(program, lanesTop + program.index * laneHeight)),
    ]),
    legend([
      [stroke("tuned"), "tuned"],
      [stroke("default"), "default"],
      ...programs.map((program) => [swatch(series(program.index)), programName(program)]),
    ]),
  ];
}

function rangeContent(target, view, query) {
  const axes = [...view.problem.matchAll(/(\w+)=\d+\.\./g)].map(([, axis]) => axis);
  const axis = axes.includes(query.axis) ? query.axis : axes[0];
  const programs = programsOf(view);
  const axisLink = (other) => html("a", {
    href: address("problem", { ...query, axis: other }),
    "aria-current": other === axis && "page",
  }, `along ${other}`);
  const sizesOf = ({ problem }) =>
    axes.map((name) => `${name}=${[...new Set(extent(problem, name))].join("..")}`).join(" ");
  return [
    card("Speed against size",
      axes.length > 1 && html("p", { class: "links" }, axes.map(axisLink)),
      sizeChart(view, programs, axis),
      aside("Dots are sizes that were tuned and timed by themselves. ",
        "The lanes under the axis show which program serves each size.",
        axes.length > 1 && " Lanes overlap where that depends on the other sizes too.")),
    card(view.state === "untuned" ? "What would serve each part" : "What serves each part",
      table("Parts", [
        ["Sizes", ([part]) => code(sizesOf(part))],
        ["Program", ([, program]) => [swatch(series(program.index)), programName(program)], "tight"],
        ["Config", ([part]) => note(configText(part.config))],
      ], view.part_programs.map((index, i) => [view.result.parts[i], programs[index]]), view.declined)),
    card("Timed sizes", table("Timed sizes", problemColumns(target), view.sizes, "There are none.")),
  ];
}
