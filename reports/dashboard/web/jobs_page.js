// The list of jobs, and a form for any new one.

function jobIn(form) {
  const lines = form.problems.value.split("\n").map((text) => text.replace(/#.*/, "").trim());
  return {
    device: form.device.value,
    problems: lines.filter(Boolean),
    workload: form.workload.value || undefined,
  };
}

function jobForm(targets, workloads) {
  const devices = targets.flatMap(({ devices, name }) => devices.map((id) => [id, `${id} (${name})`]));
  const placeholder = "gemm m=512 n=3072 k=768 tb=1";
  return html("form", { onsubmit: ({ target: form }) => act(() => submit(jobIn(form))) },
    html("label", { class: "wide" }, "Problems, one a line",
      html("textarea", { name: "problems", rows: 2, spellcheck: "false", placeholder })),
    field("or a workload", select("workload", [["", "none"], ...workloads.map(({ name }) => [name, name])])),
    field("Device", select("device", devices)),
    budgetField(),
    html("button", { class: "primary" }, "Start a job"));
}

// A title is a workload's name, or a problem with the number of the others.
function jobLink({ target, title }) {
  if (!title.includes("=")) return link(address("workload", { target, name: title }), title);
  const [, problem, others] = title.match(/^(.*?)( and \d+ more)?$/);
  return [problemLink(target, problem), others];
}

async function jobsPage() {
  if (known.targets.length === 0) await loadTargets();
  const local = known.targets.filter(canTune);
  return {
    title: "Jobs",
    content: [
      local.length > 0 && card("A new job", jobForm(local, await get("v1/workloads"))),
      card("Newest first", table("Jobs", [
        ["Job", (job) => [
          `${job.id}. `,
          jobLink(job),
          note(job.source === "miss" && "for a miss"),
          note(job.message),
        ], "lead"],
        ["Device", (job) => job.device, "minor tight"],
        ["State", (job) => badge(job.state)],
        ["Budget spent", budgetSpent, "minor tight"],
        ["Tried", (job) => whole(job.evaluated), "minor number"],
        ["Failed", (job) => whole(job.failed), "minor number"],
        ["Speed-up", (job) => (job.evaluated ? `${job.speed_up.toFixed(2)}×` : "–"), "number"],
        ["", cancelButton, "number"],
      ], known.jobs, "No jobs yet.")),
    ],
  };
}
