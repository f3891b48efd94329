// What is chosen, and the keys that work anywhere. The address holds the part and the step, as in #part=2&step=7.

class App {
  step = WHOLE_RUN;
  handle;
  op;

  constructor(trace, part, step) {
    this.part = part;
    const model = (this.model = new Model(trace.runs[part]));
    this.tree = new StepTree(this);
    this.code = new CodeView(this);
    document.title = `${model.title} · transform-opt`;
    fill(byId("title"), model.title);
    const statuses = new Set(model.check?.functions.map((entry) => entry.status));
    const status = ["failed", "not checked", "passed"].find((each) => statuses.has(each)) ?? "not checked";
    fill(
      byId("verdicts"),
      model.failed ? badge("failed") : badge("succeeded", "applied"),
      model.check && h("button", { type: "button", onclick: () => this.pickStep(WHOLE_RUN) }, badge(`check ${status === "not checked" ? "incomplete" : status}`, status)),
    );
    this.pickStep(step in model.steps || step === WHOLE_RUN ? step : failedStep(model));
  }

  pickStep(step, op) {
    const { model } = this;
    const { start, end } = model.span(step);
    const staleOperand = model.steps[step]?.operands.find(({ handle }) => model.staleness(handle, start));
    const stays = step !== WHOLE_RUN && this.handle !== undefined && holdsAt(model.handles[this.handle], end);
    Object.assign(this, { step, op, handle: staleOperand?.handle ?? (stays ? this.handle : undefined) });
    history.replaceState(null, "", `#${this.part ? `part=${this.part + 1}&` : ""}step=${step + 1}`);
    this.tree.show(step);
    drawSummary(this);
    drawChart(this);
    drawListing(this);
    drawDetail(this);
    this.code.load();
    this.code.draw();
  }

  pickHandle(handle) {
    this.handle = handle === this.handle && this.op === undefined ? undefined : handle;
    this.pickOp(undefined);
  }

  /** An op that the chosen step does not show is shown in the step that created or erased it. */
  pickOp(op) {
    const { model } = this;
    const { start, end } = model.span(this.step);
    if (op !== undefined && !model.exists(op, start) && !model.exists(op, end)) {
      const lines = model.linesOf.all(model.shown(op));
      const lastSeen = Math.max(...lines.map((line) => line.until).filter((until) => until <= start));
      return this.pickStep(model.author[lastSeen > 0 ? lastSeen : lines[0]?.since] ?? WHOLE_RUN, op);
    }
    this.inspect(op);
    this.code.draw();
  }

  inspect(op) {
    this.op = op;
    drawDetail(this);
  }

  heldOps() {
    const { model } = this;
    const targets = this.handle === undefined ? [] : model.held(this.handle, model.span(this.step).end);
    return new Set(targets.filter((target) => target.op !== undefined).map((target) => model.shown(target.op)));
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    ({
      j: () => this.tree.move(1),
      k: () => this.tree.move(-1),
      n: () => this.tree.moveToChange(1),
      p: () => this.tree.moveToChange(-1),
      s: () => byId("steps").focus(),
      d: () => byId("code").focus(),
      h: () => byId("listing").querySelector("button")?.focus(),
      Escape: () => {
        this.handle = undefined;
        this.pickStep(this.step);
      },
    })[event.key]?.();
  }
}

function start() {
  const trace = JSON.parse(byId("trace").textContent);
  const runs = byId("runs");
  let app;
  const open = (part, step) => {
    runs.value = part;
    app = new App(trace, part, step);
  };
  const follow = () => {
    const address = new URLSearchParams(location.hash.slice(1));
    const [part, step] = ["part", "step"].map((key) => parseInt(address.get(key)) - 1);
    const usual = location.hash ? 0 : Math.max(0, trace.runs.findIndex((run) => run.failed));
    open(part in trace.runs ? part : usual, step);
  };
  fill(runs, trace.runs.map((run, part) => h("option", { value: part }, `part ${part + 1}${run.failed ? " (failed)" : ""}`)));
  runs.hidden = trace.runs.length === 1;
  runs.onchange = () => open(Number(runs.value));
  byId("whole").onchange = () => app.code.draw();
  byId("theme").onclick = () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
  };
  document.onkeydown = (event) => app.onKey(event);
  window.onhashchange = follow;
  follow();
}

start();
