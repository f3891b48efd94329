// The rows of the script's tree: the steps, and after them the iterations and regions that group them.

const WHOLE_RUN = -1;

class Multimap extends Map {
  add(key, value) {
    if (this.has(key)) this.get(key).push(value);
    else this.set(key, [value]);
  }

  all(key) {
    return this.get(key) ?? [];
  }
}

class Outline {
  children = new Multimap();
  startingAt = new Map();

  constructor({ steps, check }) {
    /** A step has the same position here as in the trace. The second block of step 7 is labelled 7.2. */
    this.rows = steps.map((step, number) => ({ ...step, label: `${number + 1}`, findings: [] }));
    // Older traces tell only that there was a rollback.
    for (const row of this.rows) if (row.outcome === "rolled back") row.undone ??= {};
    const inside = Map.groupBy(steps.keys(), (number) => steps[number].parent);
    steps.forEach((step, number) => {
      this.startingAt.set(step.start, number);
      const isOneCall = step.blocks.length === 1 && step.blocks[0].startsWith("@");
      if (!isOneCall) this.addBlocks(number, inside.get(number) ?? []);
    });
    this.rows.forEach((row, number) => this.children.add(row.parent ?? WHOLE_RUN, number));
    /** The step that each finding of the check blames. */
    this.culprits = (check?.findings ?? []).map((finding, position) => culpritOf(steps, finding, position));
    this.culprits.forEach((step, position) => {
      if (step !== WHOLE_RUN) for (const row of [step, ...this.ancestors(step)]) this.rows[row].findings.push(position);
    });
  }

  addBlocks(parent, children) {
    const owner = this.rows[parent];
    const byBlock = Map.groupBy(children.map((child) => this.rows[child]), (child) => child.block);
    const empty = { start: owner.end, end: owner.end, undone: owner.undone, outcome: "applied", failure: [] };
    owner.blocks.forEach((name, position) => {
      const steps = byBlock.get(position) ?? [];
      const [first, last] = steps.length ? [steps[0], steps.at(-1)] : [empty, empty];
      for (const step of steps) step.parent = this.rows.length;
      this.rows.push({
        isBlock: true,
        label: `${owner.label}.${position + 1}`,
        name,
        parent,
        start: first.start,
        end: last.end,
        seconds: steps.reduce((sum, step) => sum + step.seconds, 0),
        outcome: last.undone && last.outcome !== "failed" ? "rolled back" : last.outcome,
        undone: last.undone,
        failure: last.failure,
        operands: [],
        remarks: [],
        findings: [],
      });
    });
  }

  ancestors(row) {
    const found = [];
    for (let outer = this.rows[row]?.parent; outer !== undefined; outer = this.rows[outer].parent) found.push(outer);
    return found;
  }

  /** What the page calls its outcome. A step that broke the payload was applied, but that is not the news. */
  verdict(row) {
    return this.rows[row].findings.length ? "blamed" : this.rows[row].outcome;
  }
}

/** Older traces do not say. There, a name and a place are trusted only if one step alone has them. */
function culpritOf(steps, finding, position) {
  const blamed = steps.findIndex((step) => step.findings.includes(position));
  if (blamed >= 0 || !finding.step) return blamed;
  const key = ({ name, location }) => `${name.replace(/^--/, "")} ${JSON.stringify(location ?? null)}`;
  const alike = [...steps.keys()].filter((step) => key(steps[step]) === key(finding.step));
  return alike.length === 1 ? alike[0] : WHOLE_RUN;
}
