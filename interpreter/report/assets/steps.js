// The script, as a tree of the steps that ran.

const OUTCOME_SIGNS = { applied: "✓", silenced: "–", failed: "✕", blamed: "!", "rolled back": "↺" };
const MOST_STEPS_UNFOLDED = 300;

const shortName = (step) => step.name.replace(/^transform\.((structured|bufferization)\.)?/, "");

/** Without the types of handles, and without the op's name, which stands above it. */
function shortText(step) {
  const name = new RegExp(`(transform\\.)?${step.name.replace(/^transform\./, "").replaceAll(".", "\\.")}=?`);
  const text = step.text.replace(/ : \(?!(transform|pdl)\..*$/, "");
  return step.text.startsWith("%") ? text.replace(name, "").replace("=  ", "← ") : text.replace(name, "").trim();
}

/** What an iteration, a region or a sequence was given. The function tells apart iterations over ops of one kind. */
function blockText(model, block) {
  const given = model.argumentsOf(block);
  if (!given.length) return block.start === block.end ? "has no steps" : "";
  const text = given.map((handle) => `${model.handles[handle].name} ← ${describeTargets(model, handle, block.start)}`).join(", ");
  const [home, ...others] = new Set(model.held(given[0], block.start).map(({ op }) => model.ops[op]?.function));
  return home && !others.length ? `${text} (@${home})` : text;
}

class StepTree {
  rows = new Map();

  constructor(app) {
    this.app = app;
    this.model = app.model;
    this.outline = app.model.outline;
    this.element = byId("steps");
    const { steps } = this.model;
    const isSmall = steps.length <= MOST_STEPS_UNFOLDED;
    this.unfolded = new Set(isSmall ? this.outline.rows.keys() : []);
    this.element.onkeydown = (event) => this.onKey(event);
    fill(byId("step-count"), counted(steps.length, "step"));
    this.draw();
  }

  draw() {
    this.visible = [WHOLE_RUN];
    const visit = (parent) => {
      for (const step of this.outline.children.all(parent)) {
        this.visible.push(step);
        if (this.unfolded.has(step)) visit(step);
      }
    };
    visit(WHOLE_RUN);
    // Rows that stay are left in place: to lay thousands out again would hold up each unfolding.
    const wanted = new Set(this.visible.map((step) => this.row(step)));
    for (const row of [...this.element.children]) if (!wanted.has(row)) row.remove();
    let next = this.element.firstChild;
    for (const row of wanted) {
      if (row === next) next = row.nextSibling;
      else this.element.insertBefore(row, next);
    }
  }

  row(number) {
    if (!this.rows.has(number)) this.rows.set(number, this.newRow(number));
    const row = this.rows.get(number);
    if (number !== WHOLE_RUN && this.outline.children.has(number) && row.ariaExpanded !== `${this.unfolded.has(number)}`) {
      row.setAttribute("aria-expanded", this.unfolded.has(number));
      fill(row.firstChild, this.unfolded.has(number) ? "▾" : "▸");
    }
    return row;
  }

  newRow(number) {
    const { model } = this;
    const step = this.outline.rows[number];
    const outcome = step ? this.outline.verdict(number) : model.failed ? "failed" : "applied";
    const text = !step ? "input → result" : step.isBlock ? blockText(model, step) : shortText(step);
    const depth = this.outline.ancestors(number).length;
    const { added, removed } = model.size(number);
    return h(
      `div.step.${toneOf(outcome)}${step && !added && !removed && outcome === "applied" ? ".quiet" : ""}${step?.undone ? ".undone" : ""}`,
      { id: `step-${step?.label ?? 0}`, role: "treeitem", "aria-level": depth + 1, style: `--depth: ${depth}`, onclick: () => this.app.pickStep(number) },
      h("span.twist", { "aria-hidden": true, onclick: () => this.fold(number, this.unfolded.has(number)) }),
      h("span.toned", { role: "img", "aria-label": outcome, title: outcome }, OUTCOME_SIGNS[outcome]),
      h("span.name.clip", step ? [h("span.dim", `${step.label} `), shortName(step)] : "Whole run"),
      h("span.figure.size", added > 0 && h("span.toned.added", `+${added}`), removed > 0 && h("span.toned.removed", ` −${removed}`)),
      h("span.text.clip", { title: step?.text ?? text }, outcome !== "applied" && h("span.toned", `${outcome}: `), text),
      h("span.figure", duration(step?.seconds ?? totalSeconds(model))),
    );
  }

  fold(step, folded) {
    if (step === WHOLE_RUN || !this.outline.children.has(step)) return;
    this.unfolded[folded ? "delete" : "add"](step);
    this.draw();
  }

  show(step) {
    const hidden = this.outline.ancestors(step).filter((outer) => !this.unfolded.has(outer));
    for (const outer of hidden) this.unfolded.add(outer);
    if (hidden.length) this.draw();
    this.selected?.removeAttribute("aria-selected");
    this.selected = this.rows.get(step);
    this.selected.setAttribute("aria-selected", true);
    this.element.setAttribute("aria-activedescendant", this.selected.id);
    scrollPane(this.element, this.selected);
  }

  move(distance) {
    const position = this.visible.indexOf(this.app.step) + distance;
    this.app.pickStep(this.visible[Math.max(0, Math.min(position, this.visible.length - 1))]);
  }

  /** To the next or previous step that changed the payload by itself. */
  moveToChange(direction) {
    const { model } = this;
    const authors = new Set([...model.linesChangedAt.keys()].map((moment) => model.author[moment]));
    const here = model.span(this.app.step);
    const now = here.start - (here.isBlock ? 0.5 : 0); // a block starts with its first step
    const isWanted = (step, number) => authors.has(number) && Math.sign(step.start - now) === direction;
    const found = direction > 0 ? model.steps.findIndex(isWanted) : model.steps.findLastIndex(isWanted);
    if (found >= 0) this.app.pickStep(found);
  }

  onKey(event) {
    const { step } = this.app;
    const isOpen = this.unfolded.has(step) && this.outline.children.has(step);
    const action = {
      ArrowDown: () => this.move(1),
      ArrowUp: () => this.move(-1),
      PageDown: () => this.move(15),
      PageUp: () => this.move(-15),
      Home: () => this.move(-Infinity),
      End: () => this.move(Infinity),
      ArrowRight: () => (isOpen ? this.move(1) : this.fold(step, false)),
      ArrowLeft: () => (isOpen ? this.fold(step, true) : this.app.pickStep(this.outline.rows[step]?.parent ?? step)),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

function totalSeconds(model) {
  return model.outline.children.all(WHOLE_RUN).reduce((sum, step) => sum + model.steps[step].seconds, 0);
}
