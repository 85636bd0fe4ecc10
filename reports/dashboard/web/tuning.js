// Starting, watching and cancelling jobs.

let budget = "60s";

const isLive = (job) => job.state === "queued" || job.state === "running";
const canTune = (target) => known.health.writable && target.devices.length > 0;

// Runs what a form or a button does, and says how that went.
async function act(action) {
  try {
    const text = await action();
    Object.assign($("#notice"), { textContent: text, className: "" });
    setTimeout(() => $("#notice").textContent === text && $("#notice").replaceChildren(), 8000);
  } catch (error) {
    Object.assign($("#notice"), { textContent: error.message, className: "failed" });
  }
  dispatchEvent(new Event("outdated"));
}

async function submit(job) {
  const response = await request("v1/jobs", { method: "POST", body: { ...job, budget } });
  return `Job ${(await response.json()).id} is queued.`;
}

async function cancel(job) {
  await request(`v1/jobs/${job.id}`, { method: "DELETE" });
  return `Job ${job.id} is cancelled.`;
}

const budgetField = () =>
  field("Budget of a job", html("input", {
    name: "budget",
    value: budget,
    size: 6,
    oninput: (event) => (budget = event.target.value.trim()),
  }));

// `job` makes the request's fields, and is called only when the button is pressed.
function tuneButton(target, subject, isNeeded, job) {
  const label = isNeeded ? "Tune" : "Tune further";
  return html("button", {
    class: isNeeded && "primary",
    "aria-label": `${label}: ${subject} on ${target.name}`,
    onclick: () => act(async () => submit({ device: target.devices[0], ...(await job()) })),
  }, label);
}

const tuneCommand = (command) => aside("To tune it, run this where the device is: ", code(command));

const cancelButton = (job) =>
  isLive(job) && known.health.writable &&
  html("button", { "aria-label": `Cancel job ${job.id}`, onclick: () => act(() => cancel(job)) }, "Cancel");

const budgetSpent = (job) => [
  html("progress", { value: job.seconds, max: job.budget, "aria-label": "Budget spent" }),
  html("span", { class: "tight" }, `${job.seconds.toFixed(0)} of ${whole(job.budget)} s`),
];

// The job that runs on a target, and how many wait for it.
function liveJobs({ target }) {
  const jobs = known.jobs.filter((job) => job.target === target && isLive(job));
  const job = jobs.find(({ state }) => state === "running") ?? jobs.at(-1);
  return slot(job && html("div", { class: "live" },
    badge(job.state),
    html("span", { class: "wide" }, link(address("jobs"), `Job ${job.id}`), " ", code(job.title),
      note(counted(job.evaluated, "trial") + (jobs.length > 1 ? `; ${jobs.length - 1} more queued` : ""))),
    html("span", {}, budgetSpent(job)),
    cancelButton(job)));
}
