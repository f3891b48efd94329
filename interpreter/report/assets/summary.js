// What stands above the diff: the chosen step with its diagnostics, or the run with its check.

const WORST_FIRST = ["failed", "not checked", "passed"];
const MEMORY_FIGURES = { allocations: "allocations", frees: "frees", copies: "copies", copied_bytes: "bytes copied", peak_bytes: "peak bytes" };

function stepLink(app, step, op) {
  if (step === WHOLE_RUN) return "the run";
  const row = app.model.outline.rows[step];
  return link(`step ${row.label}, ${shortName(row)}`, () => app.pickStep(step, op));
}

function excerpt(model, place) {
  const text = model.excerpt(place);
  return place && h("code.excerpt.clip", { title: text }, `${placeText(place)}  ${text ?? ""}`);
}

function diagnosticCard(model, diagnostic, { foldNotes = false, footer } = {}) {
  const part = ({ severity, message, location }) => [
    h("div.message", h("b.toned", `${severity}: `), message),
    excerpt(model, location),
  ];
  const notes = diagnostic.notes.map((note) => h("div.note", part(note)));
  return h(
    `div.card.${diagnostic.severity}`,
    part(diagnostic),
    foldNotes && notes.length ? h("details", h("summary", counted(notes.length, "note")), notes) : notes,
    diagnostic.help.map((advice) => h("div.note", h("b.toned.valid", "help: "), advice)),
    footer && h("div.note", footer),
  );
}

/** Why a handle is stale, in a sentence or two. */
function staleReason(app, handle, reason) {
  const { model } = app;
  const consumed = model.steps[reason.step].operands[reason.operand]?.handle ?? handle;
  const name = (number) => h("code", model.handles[number].name);
  const entity = (target) => h("code", target.text ?? model.ops[target.op].name);
  const opening = [name(handle), " is stale: ", stepLink(app, reason.step), ", consumed "];
  if (consumed === handle || !reason.lost) return [opening, "it."];
  const isSame = reason.lost.op === reason.consumed.op && reason.lost.text === reason.consumed.text;
  const overlap = isSame ? ["the same ", entity(reason.lost)] : ["the ", entity(reason.consumed), " that holds its ", entity(reason.lost)];
  return [opening, name(consumed), ", which pointed to ", overlap, "."];
}

/** Says that what the diff shows did not last, and why. */
function rollbackCard(app, step) {
  const { added, removed } = app.model.size(app.step);
  if (!step.undone || (step.outcome !== "rolled back" && !added && !removed)) return undefined;
  const { cause } = step.undone;
  const culprit = cause === undefined ? "a later step" : cause === app.step ? "it" : stepLink(app, cause);
  return h("div.card.rolled-back", added + removed ? "These changes were" : "This was", " undone, because ", culprit, " failed.");
}

function findingCard(app, position) {
  const { check, outline } = app.model;
  const step = outline.culprits[position];
  const footer = step !== WHOLE_RUN && step !== app.step && ["Go to ", stepLink(app, step)];
  return diagnosticCard(app.model, check.findings[position].diagnostic, { foldNotes: true, footer });
}

function stepSummary(app) {
  const { model } = app;
  const step = model.outline.rows[app.step];
  const stale = step.operands.flatMap(({ handle }) => {
    const reason = model.staleness(handle, step.start);
    return reason ? [h("div.card.stale", staleReason(app, handle, reason))] : [];
  });
  const remarkCard = ({ diagnostic, about }) =>
    diagnosticCard(model, diagnostic, {
      foldNotes: step.remarks.length > 1,
      footer: about.length > 0 && about.map((op) => [link(`Show the ${model.ops[op].name}`, () => app.pickOp(op)), " \u2003"]),
    });
  return [
    h(
      "div.headline",
      h("strong", h("span.dim", `${step.label} `), shortName(step)),
      badge(model.outline.verdict(app.step)),
      h("span.dim", duration(step.seconds)),
      step.location && h("span.dim", placeText(step.location)),
    ),
    step.isBlock ? h("p", "In ", stepLink(app, step.parent), ": ", h("code", coloured(blockText(model, step)))) : h("code", coloured(step.text)),
    rollbackCard(app, step),
    paged(step.findings, (position) => findingCard(app, position), 20),
    stale,
    paged(step.failure, (failure) => diagnosticCard(model, failure, { foldNotes: stale.length > 0 }), 20),
    arenaFigures(app, [step]),
    paged(step.remarks, remarkCard, 20),
  ];
}

function runSummary(app) {
  const { model } = app;
  const tally = Object.keys(OUTCOME_SIGNS).map((outcome) => {
    const count = model.steps.filter((_, step) => model.outline.verdict(step) === outcome).length;
    return count > 0 && badge(`${count.toLocaleString("en")} ${outcome}`, outcome);
  });
  const culprit = failedStep(model);
  const findings = new Set(model.check?.findings.map((finding) => finding.diagnostic.message));
  const { errors = [], others = [] } = Object.groupBy(
    model.diagnostics.filter((diagnostic) => !findings.has(diagnostic.message)),
    (diagnostic) => (diagnostic.severity === "error" ? "errors" : "others"),
  );
  const card = (diagnostic) => diagnosticCard(model, diagnostic, { foldNotes: true });
  return [
    h("div.headline", h("strong", "Whole run"), tally, h("span.dim", duration(totalSeconds(model)))),
    culprit !== WHOLE_RUN && h("p", "It stopped at ", stepLink(app, culprit), "."),
    paged(errors, card, 20),
    model.check && checkSummary(app),
    arenaFigures(app, model.steps.filter((step) => !step.undone)),
    paged(others, card, 20),
  ];
}

const failedStep = (model) => model.steps.findLastIndex((step) => step.outcome === "failed");

function checkSummary(app) {
  const { model } = app;
  const figure = (entry, key) => [entry.before, entry.after].map((side) => side?.[key].toLocaleString("en") ?? "–").join(" → ");
  const row = (entry) =>
    h(
      "tr",
      h("td.clip", { title: entry.name }, h("code", `@${entry.name}`)),
      h("td", badge(entry.status)),
      entry.before || entry.after
        ? Object.keys(MEMORY_FIGURES).map((key) => h("td", figure(entry, key)))
        : h("td.dim", { colspan: 5 }, entry.reason),
    );
  const functions = model.check.functions.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  return [
    paged([...model.check.findings.keys()], (position) => findingCard(app, position), 20),
    h("h3", "Check: before → after"),
    h("table", h("tr", ["function", "result", ...Object.values(MEMORY_FIGURES)].map((title) => h("th", title))), functions.map(row)),
  ];
}

function drawSummary(app) {
  fill(byId("summary"), app.step === WHOLE_RUN ? runSummary(app) : stepSummary(app)).scrollTop = 0;
}
