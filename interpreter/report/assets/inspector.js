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
  const step = model.steps[app.step];
  const roles = new Map(step.operands.map(({ handle, consumed }) => [handle, consumed ? "consumed" : "read"]));
  const live = [...model.handles.keys()].filter((handle) => holdsAt(model.handles[handle], step.end));
  for (const handle of live) if (model.handles[handle].step === app.step) roles.set(handle, "result");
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
    h("h2", "Handles ", h("span.aside", `after step ${app.step + 1}`)),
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
  const { name, step } = model.handles[handle];
  const reason = model.staleness(handle, end);
  const targets = model.held(handle, end);
  const draw = ({ op, text }) => (op === undefined ? h("code.item", text) : opItem(app, op, end, text));
  return [
    h("h2", h("code", name), badge(reason ? "stale" : "valid")),
    reason && h("div.card.stale", staleReason(app, handle, reason)),
    h("h3", "Defined"),
    h("p", step === undefined ? "as an argument of its block" : ["by ", stepLink(app, step)]),
    h("h3", reason ? "Pointed to" : "Points to"),
    targets.length ? paged(targets, draw) : h("p", "nothing"),
  ];
}

function opDetail(app) {
  const { model, op } = app;
  const { end } = model.span(app.step);
  const record = model.ops[op];
  const origin = (each) => {
    const { name, created_by: step, location } = model.ops[each];
    return h(
      "div.stage",
      h("div.mono.clip", { title: model.textOf(each, end) }, each !== op && h("span.dim", "for "), name),
      h("div", step === undefined ? ["in the input", location && `, at ${placeText(location)}`] : ["created by ", stepLink(app, step, each)]),
    );
  };
  const section = (title, items, draw) => items.length > 0 && [h("h3", title), paged(items, draw, 20)];
  const remarks = [...new Set(model.earlierForms(op).flatMap((each) => model.remarksAbout.all(each)))];
  const source = model.excerpt(record.location);
  return [
    h("h2", h("code", record.name), record.function && h("span.aside.clip", `in @${record.function}`)),
    h("code.quote", coloured(model.textOf(op, end))),
    section("Why", remarks, (remark) => diagnosticCard(model, remark.diagnostic)),
    section("Origin", model.lineage(op), origin),
    source && [h("h3", "Source ", h("span.aside", `line ${record.location.line}`)), h("code.quote", coloured(source))],
    section("Took the place of", record.replaces, (old) => opItem(app, old, end)),
    section("Later", model.history(op), ({ step, fate }) => h("p", `${fate} by `, stepLink(app, step, op))),
    section("Gave way to", model.heirs.all(op), (heir) => opItem(app, heir, Infinity)),
  ];
}

function drawListing(app) {
  const listing = byId("listing");
  fill(listing, app.step === WHOLE_RUN ? copyList(app) : handleList(app)).scrollTop = 0;
  listing.onclick = ({ target }) => {
    const chosen = target.closest(".entry");
    if (!chosen) return;
    const isOn = app.op !== undefined || app.handle !== undefined;
    for (const each of listing.querySelectorAll(".entry")) each.setAttribute("aria-pressed", isOn && each === chosen);
  };
}

function drawDetail(app) {
  const detail = byId("detail");
  const hadFocus = detail.contains(document.activeElement);
  const hint = h("p.dim", { style: "margin-top: 10px" }, "Pick a handle to see its ops, or a line of the payload to see where its op came from.");
  fill(detail, app.op !== undefined ? opDetail(app) : app.handle !== undefined ? handleDetail(app) : hint).scrollTop = 0;
  if (hadFocus) (detail.querySelector("button") ?? byId("code")).focus({ preventScroll: true });
}
