// The right-hand column: the live handles or the copies, and what is known of the chosen handle or op.

function describeTargets(model, handle, moment) {
  const targets = model.held(handle, moment);
  if (!targets.length) return "empty";
  if (model.handles[handle].kind !== "ops") return targets.slice(0, 20).map((target) => target.text).join(", ");
  const groups = Map.groupBy(targets, (target) => model.ops[target.op].name);
  return [...groups].map(([name, group]) => (group.length > 1 ? `${group.length} × ${name}` : name)).join(", ");
}

function entry(classes, isChosen, onclick, ...children) {
  return h(`button.entry${classes}`, { type: "button", "aria-pressed": isChosen, onclick }, children);
}

/** Those of the step itself come first, then the valid ones, newest first. */
function handleList(app) {
  const { model } = app;
  const step = model.span(app.step);
  const roles = new Map(step.operands.map(({ handle, consumed }) => [handle, consumed ? "consumed" : "read"]));
  const live = [...model.handles.keys()].filter((handle) => holdsAt(model.handles[handle], step.end));
  for (const handle of live) if (model.handles[handle].step === app.step) roles.set(handle, "result");
  if (step.isBlock) for (const handle of model.argumentsOf(step)) roles.set(handle, "argument");
  const rank = (handle) => (roles.has(handle) ? 0 : model.staleness(handle, step.end) ? 2 : 1);
  live.sort((a, b) => rank(a) - rank(b) || (roles.has(a) ? a - b : b - a));
  const draw = (handle) => {
    const reason = model.staleness(handle, step.end);
    const role = model.staleness(handle, step.start) ? undefined : roles.get(handle);
    return entry(
      reason ? ".stale" : "",
      handle === app.handle,
      () => app.pickHandle(handle),
      h("code.clip", model.handles[handle].name),
      h("span", role && badge(role), reason && role !== "consumed" && badge(`stale since ${reason.step + 1}`, "stale")),
      h("span.about.clip", reason && "was ", describeTargets(model, handle, step.end)),
    );
  };
  return [
    h("h2", "Handles ", h("span.aside", `${step.isBlock ? "at the end of" : "after"} step ${step.label}`)),
    live.length ? paged(live, draw, 50) : h("p.empty", "No handle is live."),
  ];
}

function copyList(app) {
  const { model } = app;
  const copies = model.copies(model.last_moment);
  const draw = (op) => {
    const step = model.ops[model.earlierForms(op).at(-1)].created_by;
    return entry(
      "",
      op === app.op,
      () => app.pickOp(op),
      h("code.clip", coloured(model.textOf(op, model.last_moment))),
      h("span.about.clip", step === undefined ? "from the input" : `from step ${step + 1}, ${shortName(model.steps[step])}`),
    );
  };
  return [h("h2", "Copies ", h("span.aside", "in the result")), copies.length ? paged(copies, draw, 50) : h("p.empty", "There are none.")];
}

function opItem(app, op, moment, prefix) {
  const text = app.model.textOf(op, moment);
  return h("button.item.link.mono.clip", { type: "button", title: text, onclick: () => app.pickOp(op) }, prefix && `${prefix} of `, text);
}

function handleDetail(app) {
  const { model, handle } = app;
  const { end } = model.span(app.step);
  const { name, step, since, until = Infinity } = model.handles[handle];
  const reason = end < until && model.staleness(handle, end);
  const [state, heading] = end < since ? ["not yet defined", "Will point to"] : end >= until ? ["out of scope", "Pointed to"] : reason ? ["stale", "Pointed to"] : ["valid", "Points to"];
  const block = model.outline.rows[model.outline.startingAt.get(since)]?.parent;
  const targets = model.held(handle, end);
  const draw = ({ op, text }) => (op === undefined ? h("code.item", text) : opItem(app, op, end, text));
  return [
    h("h2", h("code", name), badge(state)),
    reason && h("div.card.stale", staleReason(app, handle, reason)),
    h("h3", "Defined"),
    h("p", step !== undefined ? ["by ", stepLink(app, step)] : ["as an argument of ", block === undefined ? "the script" : stepLink(app, block)]),
    h("h3", heading),
    targets.length ? paged(targets, draw) : h("p", "nothing"),
  ];
}

function opDetail(app) {
  const { model, op } = app;
  const { end } = model.span(app.step);
  const record = model.ops[op];
  const deed = (verb, step, subject) => [`${verb} by `, stepLink(app, step, subject), model.steps[step]?.undone && [" ", badge("undone", "rolled back")]];
  const origin = (each) => {
    const { name, created_by: step, is_clone, location } = model.ops[each];
    return h(
      "div.stage",
      h("div.mono.clip", { title: model.textOf(each, end) }, each !== op && h("span.dim", "for "), name),
      h("div", step === undefined ? ["in the input", location && `, at ${placeText(location)}`] : deed(is_clone ? "cloned" : "created", step, each)),
    );
  };
  const section = (title, items, draw) => items.length > 0 && [h("h3", title), paged(items, draw, 20)];
  const stands = ({ step }) => end < (model.steps[step].undone?.moment ?? Infinity);
  const remarks = model.earlierForms(op).flatMap((each) => model.remarksAbout.all(each)).filter(stands);
  const isPassing = model.undoneByOld.all(op).some((replacement) => holdsAt(replacement, end));
  const source = model.excerpt(record.location);
  return [
    h("h2", h("code", record.name), record.function && h("span.aside.clip", `in @${record.function}`)),
    h("code.quote", coloured(model.textOf(op, end))),
    section("Why", [...new Set(remarks.map((remark) => remark.diagnostic))], (reason) => diagnosticCard(model, reason)),
    section("Origin", model.lineage(op), origin),
    source && [h("h3", "Source ", h("span.aside", `line ${record.location.line}`)), h("code.quote", coloured(source))],
    section("Took the place of", model.replacedBy(op, end), (old) => opItem(app, old, end)),
    section("Later", model.history(op), ({ step, fate }) => h("p", deed(fate, step, op))),
    section(isPassing ? "Gave way, until that was undone, to" : "Gave way to", model.heirsOf(op, end), (heir) => opItem(app, heir, Infinity)),
  ];
}

function focusListing() {
  const listing = byId("listing");
  (listing.querySelector("[aria-pressed=true]") ?? listing.querySelector("button"))?.focus();
}

function drawListing(app) {
  const listing = byId("listing");
  const hadFocus = listing.contains(document.activeElement);
  fill(listing, app.step === WHOLE_RUN ? copyList(app) : handleList(app)).scrollTop = 0;
  listing.onclick = ({ target }) => {
    const chosen = target.closest(".entry");
    if (!chosen) return;
    const isOn = app.op !== undefined || app.handle !== undefined;
    for (const each of listing.querySelectorAll(".entry")) each.setAttribute("aria-pressed", isOn && each === chosen);
  };
  listing.onkeydown = (event) => {
    const buttons = [...listing.querySelectorAll("button")];
    const at = buttons.indexOf(document.activeElement);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    buttons[next]?.focus();
  };
  scrollPane(listing, listing.querySelector("[aria-pressed=true]"));
  if (hadFocus) focusListing();
}

function drawDetail(app) {
  const detail = byId("detail");
  const hadFocus = detail.contains(document.activeElement);
  const hint = h("p.dim", { style: "margin-top: 10px" }, "Pick a handle to see its ops, or a line of the payload to see where its op came from.");
  fill(detail, app.op !== undefined ? opDetail(app) : app.handle !== undefined ? handleDetail(app) : hint).scrollTop = 0;
  if (hadFocus) (detail.querySelector("button") ?? byId("code")).focus({ preventScroll: true });
}
