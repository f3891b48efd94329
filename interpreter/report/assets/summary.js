// What stands above the diff: the chosen step with its diagnostics, or the run with its check.

const MEMORY_FIGURES = { allocations: "allocations", frees: "frees", copies: "copies", copied_bytes: "bytes copied", peak_bytes: "peak bytes" };

function stepLink(app, step, op) {
  if (step === WHOLE_RUN) return "the run";
  return link(`step ${step + 1}, ${shortName(app.model.steps[step])}`, () => app.pickStep(step, op));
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

function stepSummary(app) {
  const { model } = app;
  const step = model.steps[app.step];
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
      h("strong", h("span.dim", `${app.step + 1} `), shortName(step)),
      badge(step.outcome),
      h("span.dim", duration(step.seconds)),
      step.location && h("span.dim", placeText(step.location)),
    ),
    h("code", coloured(step.text)),
    step.outcome === "rolled back" && h("div.card.rolled-back", "A later step failed, so these changes were undone."),
    stale,
    paged(step.failure, (failure) => diagnosticCard(model, failure, { foldNotes: stale.length > 0 }), 20),
    paged(step.remarks, remarkCard, 20),
  ];
}

function runSummary(app) {
  const { model } = app;
  const tally = Object.keys(OUTCOME_SIGNS).map((outcome) => {
    const count = model.steps.filter((step) => step.outcome === outcome).length;
    return count > 0 && badge(`${count.toLocaleString("en")} ${outcome}`, outcome);
  });
  const culprit = failedStep(model);
  const findings = new Set(model.check?.findings.map((finding) => finding.diagnostic.message));
  const others = model.diagnostics.filter((diagnostic) => !findings.has(diagnostic.message));
  return [
    h("div.headline", h("strong", "Whole run"), tally, h("span.dim", duration(totalSeconds(model)))),
    culprit !== WHOLE_RUN && h("p", "It stopped at ", stepLink(app, culprit), "."),
    model.check && checkSummary(app),
    paged(others, (diagnostic) => diagnosticCard(model, diagnostic, { foldNotes: true }), 20),
  ];
}

const failedStep = (model) => model.steps.findLastIndex((step) => step.outcome === "failed");

function checkSummary(app) {
  const { model } = app;
  const figure = (entry, key) => [entry.before, entry.after].map((side) => side?.[key].toLocaleString("en") ?? "–").join(" → ");
  const row = (entry) =>
    h(
      "tr",
      h("td", h("code", `@${entry.name}`)),
      h("td", badge(entry.status)),
      entry.before || entry.after
        ? Object.keys(MEMORY_FIGURES).map((key) => h("td", figure(entry, key)))
        : h("td.dim", { colspan: 5 }, entry.reason),
    );
  const findingCard = (finding) => {
    const key = ({ name, location }) => `${name.replace(/^--/, "")} ${JSON.stringify(location ?? null)}`;
    const step = finding.step ? model.steps.findIndex((each) => key(each) === key(finding.step)) : WHOLE_RUN;
    return diagnosticCard(model, finding.diagnostic, { footer: step !== WHOLE_RUN && ["Go to ", stepLink(app, step)] });
  };
  return [
    h("h3", "Check: before → after"),
    h("table", h("tr", ["function", "result", ...Object.values(MEMORY_FIGURES)].map((title) => h("th", title))), model.check.functions.map(row)),
    paged(model.check.findings, findingCard, 20),
  ];
}

function drawSummary(app) {
  fill(byId("summary"), app.step === WHOLE_RUN ? runSummary(app) : stepSummary(app)).scrollTop = 0;
}
