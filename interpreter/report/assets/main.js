// What is chosen, and the keys that work anywhere. The address holds the choice, as in #part=2&step=7&handle=3&op=12.

class App {
  step = WHOLE_RUN;
  handle;
  op;

  /** `onChoice` hears of each change to what is chosen. */
  constructor(trace, part, onChoice) {
    Object.assign(this, { part, onChoice });
    const model = (this.model = new Model(trace.runs[part]));
    this.tree = new StepTree(this);
    this.code = new CodeView(this);
    document.title = `${model.title} · transform-opt`;
    fill(byId("title"), model.title);
    const statuses = new Set(model.check?.functions.map((entry) => entry.status));
    const status = WORST_FIRST.find((each) => statuses.has(each)) ?? "not checked";
    fill(
      byId("verdicts"),
      model.failed ? badge("failed") : badge("succeeded", "applied"),
      model.check && h("button", { type: "button", onclick: () => this.pickStep(WHOLE_RUN) }, badge(`check ${status === "not checked" ? "incomplete" : status}`, status)),
    );
  }

  get address() {
    const fromOne = (number) => (number === undefined ? undefined : number + 1);
    const fields = { part: fromOne(this.part || undefined), step: this.model.span(this.step).label ?? 0, handle: fromOne(this.handle), op: fromOne(this.op) };
    return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined))}`;
  }

  /** Shows what an address names. Without a step, a failed run opens where it stopped. */
  follow(address) {
    const { model } = this;
    const named = (key, list) => (address.get(key) - 1 in list ? address.get(key) - 1 : undefined);
    const step = model.outline.rows.findIndex((row) => row.label === address.get("step"));
    this.handle = named("handle", model.handles);
    this.pickStep(step >= 0 || address.get("step") === "0" ? step : failedStep(model), named("op", model.ops));
  }

  /** The handle stays picked. If there is none, a stale operand is. */
  pickStep(step, op) {
    const { model } = this;
    const { start, end, operands } = model.span(step);
    const staleOperand = () => operands?.find(({ handle }) => model.staleness(handle, start))?.handle;
    this.show(step, this.handle === undefined ? staleOperand() : model.counterpart(this.handle, end), op);
  }

  show(step, handle, op) {
    Object.assign(this, { step, handle, op });
    this.onChoice();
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
    this.onChoice();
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
      h: focusListing,
      Escape: () => this.show(this.step),
    })[event.key]?.();
  }
}

function start() {
  const trace = JSON.parse(byId("trace").textContent);
  const runs = byId("runs");
  let app;
  let isKeyHeld = false;
  let isFollowing = false;
  const addressNow = () => new URLSearchParams(location.hash.slice(1));
  // Each step is a page of the browser's history. A key that is held down makes one, since browsers ration them.
  const record = () => {
    if (isKeyHeld || app.address === location.hash) return;
    const place = (address) => address.replace(/&(handle|op)=.*/, "");
    history[isFollowing || place(app.address) === place(location.hash) ? "replaceState" : "pushState"](null, "", app.address);
  };
  const open = (part, address) => {
    runs.value = part;
    if (app?.part !== part) app = new App(trace, part, record);
    app.follow(address);
  };
  const follow = () => {
    const part = addressNow().get("part") - 1;
    const usual = location.hash ? 0 : Math.max(0, trace.runs.findIndex((run) => run.failed));
    isFollowing = true;
    open(part in trace.runs ? part : usual, addressNow());
    isFollowing = false;
  };
  fill(runs, trace.runs.map((run, part) => h("option", { value: part }, `part ${part + 1}${run.failed ? " (failed)" : ""}`)));
  runs.hidden = trace.runs.length === 1;
  runs.onchange = () => open(Number(runs.value), new URLSearchParams());
  byId("whole").onchange = () => app.code.draw();
  byId("theme").onclick = () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
  };
  document.onkeydown = (event) => app.onKey(event);
  document.addEventListener("keydown", (event) => (isKeyHeld = event.repeat), { capture: true });
  document.onkeyup = window.onblur = () => {
    isKeyHeld = false;
    record();
  };
  window.onpopstate = follow;
  follow();
}

start();
