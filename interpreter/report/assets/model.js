// Questions about one run of the trace. Nothing here touches the page.

const COPIES = new Set(["memref.copy", "linalg.copy", "bufferization.clone", "bufferization.materialize_in_destination"]);

const holdsAt = (span, moment) => span.since <= moment && moment < (span.until ?? Infinity);
const indentOf = (line) => line.text.length - line.text.trimStart().length;
const rowKey = (line) => `${line.op} ${line.text}`;

class Model {
  linesOf = new Multimap();
  linesChangedAt = new Multimap();
  heirs = new Multimap();
  undoneByOld = new Multimap();
  undoneByNew = new Multimap();
  rollbacks = new Set();
  remarksAbout = new Multimap();
  argumentsAt = new Multimap();
  releasesOf = new Multimap();

  constructor(run) {
    Object.assign(this, run);
    this.outline = new Outline(run);
    /** The step that made the changes seen at each moment. Inner steps come later, and overwrite outer ones. */
    this.author = new Int32Array(run.last_moment + 1).fill(WHOLE_RUN);
    run.steps.forEach((step, number) => {
      if (step.undone) this.rollbacks.add(step.undone.moment);
      this.author.fill(number, step.start + 1, step.end + 1);
      for (const remark of step.remarks) for (const op of remark.about) this.remarksAbout.add(op, { ...remark, step: number });
    });
    for (const line of run.lines) {
      this.linesOf.add(line.op, line);
      this.linesChangedAt.add(line.since, line);
      if (line.until) this.linesChangedAt.add(line.until, line);
    }
    run.ops.forEach((op, number) => op.replaces.forEach((old) => this.heirs.add(old, number)));
    for (const replacement of run.undone_replacements) {
      this.undoneByOld.add(replacement.old, replacement);
      this.undoneByNew.add(replacement.new, replacement);
    }
    run.handles.forEach((handle, number) => handle.step === undefined && this.argumentsAt.add(handle.since, number));
    for (const release of run.releases) this.releasesOf.add(release.buffer, release);
  }

  span(step) {
    return this.outline.rows[step] ?? { start: 0, end: this.last_moment };
  }

  excerpt(place) {
    return place && Object.hasOwn(this.excerpts, place.file) ? this.excerpts[place.file][place.line] : undefined;
  }

  // Ops

  shown(op) {
    return this.ops[op].shown_by ?? op;
  }

  exists(op, moment) {
    return this.linesOf.all(this.shown(op)).some((line) => holdsAt(line, moment));
  }

  /** Its first line at that moment or, if it has none then, at the closest earlier one. */
  textOf(op, moment) {
    const lines = this.linesOf.all(op);
    const last = Math.min(moment, lines.reduce((latest, line) => Math.max(latest, line.until ?? Infinity), 0) - 1);
    return (lines.find((line) => holdsAt(line, last)) ?? lines[0])?.text.trim() ?? this.ops[op].name;
  }

  /** What each step did to an op after it was created. */
  history(op) {
    const lines = this.linesOf.all(op);
    const moments = [...new Set(lines.flatMap((line) => [line.since, line.until]).filter(Boolean))];
    return moments.sort((a, b) => a - b).flatMap((moment, index) => {
      if (index === 0 && !this.exists(op, 0)) return [];
      const wasThere = this.exists(op, moment - 1);
      const undoing = this.exists(op, moment) ? "restored" : "undone";
      const fate = this.rollbacks.has(moment) || !wasThere ? undoing : this.fate(op, moment - 1, moment);
      return [{ step: this.author[moment], fate }];
    });
  }

  fate(op, start, end) {
    const isGone = (old) => this.exists(old, start) && !this.exists(old, end);
    if (!this.exists(op, start)) return this.forebears(op, end).some(isGone) ? "replacement" : "new";
    if (!this.exists(op, end)) return this.heirsOf(op, end).length ? "replaced" : "erased";
    const text = (moment) => this.linesOf.all(op).filter((line) => holdsAt(line, moment)).map((line) => line.text.trim());
    return text(start).join("\n") === text(end).join("\n") ? "moved" : "changed";
  }

  /** The moment from which it is gone for good. */
  death(op) {
    return this.linesOf.all(this.shown(op)).reduce((last, line) => Math.max(last, line.until ?? Infinity), 0);
  }

  /** What it gave way to, as seen from a moment: a replacement that was undone counts only while it held. */
  heirsOf(op, moment) {
    const passing = this.undoneByOld.all(op).filter((each) => holdsAt(each, moment));
    if (passing.length) return passing.map((each) => each.new);
    const isGoneForNow = !this.exists(op, moment) && moment < this.death(op);
    return isGoneForNow ? [] : this.heirs.all(op);
  }

  /** What it took the place of, seen in the same way. */
  replacedBy(op, moment) {
    const then = Math.min(moment, this.death(op) - 1);
    return [...new Set([...this.ops[op].replaces, ...this.undoneByNew.all(op).filter((each) => holdsAt(each, then)).map((each) => each.old)])];
  }

  /** The ops that it had replaced by a moment, and those that they replaced. */
  forebears(op, moment) {
    const found = new Set([op]);
    for (const each of found) for (const old of this.replacedBy(each, moment)) if (this.heirsOf(old, moment).includes(each)) found.add(old);
    return [...found].slice(1);
  }

  /** The op, the one that it was made for, and so on back to the input. Older ops have lower numbers. */
  lineage(op) {
    const found = [];
    for (let each = op; each !== undefined; ) {
      found.push(each);
      const { name, made_for, is_clone, created_by } = this.ops[each];
      const older = created_by === undefined || is_clone ? [] : this.replacedBy(each, this.birth(each)).filter((old) => old < each);
      each = older.find((old) => this.ops[old].name === name) ?? made_for ?? older[0];
    }
    return found;
  }

  /** The start of the lineage, as far as it is the same op in earlier forms, or the one that it was cloned from. */
  earlierForms(op) {
    const lineage = this.lineage(op);
    const kind = (each) => (COPIES.has(this.ops[each].name) ? "copy" : this.ops[each].name);
    const became = (old, next) => this.ops[next].is_clone || (kind(old) === kind(op) && !this.exists(old, this.birth(next)));
    const end = lineage.findIndex((each, index) => index && !became(each, lineage[index - 1]));
    return end < 0 ? lineage : lineage.slice(0, end);
  }

  birth(op) {
    return this.linesOf.all(this.shown(op)).reduce((first, line) => Math.min(first, line.since), this.last_moment);
  }

  copies(moment) {
    const lines = this.lines.filter((line) => holdsAt(line, moment) && COPIES.has(this.ops[line.op].name));
    return [...new Set(lines.map((line) => line.op))];
  }

  // Changes

  /** The lines of both versions in order, each with its sign. */
  diff(start, end) {
    const rows = [];
    let removed = new Map();
    let restoredUpTo = -1;
    for (const line of this.lines) {
      const [before, after] = [holdsAt(line, start), holdsAt(line, end)];
      if (!before && !after) continue;
      const row = { line, sign: before && after ? "" : after ? "+" : "-" };
      if (row.sign === "" && removed.size) removed = new Map();
      if (row.sign === "-") removed.set(rowKey(line), rows.length);
      // A rollback puts a line back beside its former self.
      if (row.sign === "+" && removed.get(rowKey(line)) > restoredUpTo) {
        restoredUpTo = removed.get(rowKey(line));
        rows[restoredUpTo] = null;
        row.sign = "";
      }
      rows.push(row);
    }
    return rows.filter(Boolean);
  }

  /** How many lines a step added and removed. */
  size(step) {
    const { start, end } = this.span(step);
    let [added, removed, restores] = [0, 0, false];
    for (let moment = start + 1; moment <= end; moment++) {
      for (const line of this.linesChangedAt.all(moment)) {
        if (line.since === moment && holdsAt(line, end)) added++;
        if (line.until === moment && holdsAt(line, start)) removed++;
      }
      restores ||= this.rollbacks.has(moment) || (this.steps[this.author[moment]]?.outcome ?? "applied") !== "applied";
    }
    if (!restores || !added) return { added, removed };
    const signs = this.diff(start, end).map((row) => row.sign);
    return { added: signs.filter((sign) => sign === "+").length, removed: signs.filter((sign) => sign === "-").length };
  }

  // Handles

  argumentsOf(block) {
    return block.start < block.end ? this.argumentsAt.all(block.start) : [];
  }

  targets(handle, moment) {
    const targets = [...this.handles[handle].targets];
    for (const change of this.handles[handle].retargetings) {
      if (change.moment <= moment) targets[change.position] = change.target;
    }
    return targets;
  }

  /** A block assigns its handles anew each time that it runs. This is the last assignment by a moment, or else the first. */
  counterpart(handle, moment) {
    const definition = ({ name, step, since }) => {
      const { location, text } = this.steps[step ?? this.outline.startingAt.get(since)] ?? {};
      return JSON.stringify([name, location, text]);
    };
    if (holdsAt(this.handles[handle], moment)) return handle;
    const wanted = definition(this.handles[handle]);
    const alike = [...this.handles.keys()].filter((each) => definition(this.handles[each]) === wanted);
    return alike.findLast((each) => this.handles[each].since <= moment) ?? alike[0];
  }

  /** A handle that is stale, or not live, is shown with what it held at the closest moment at which it was valid. */
  held(handle, moment) {
    const { since, until = Infinity } = this.handles[handle];
    const live = Math.min(moment, until - 1);
    const last = Math.max((this.staleness(handle, live)?.since ?? live + 1) - 1, since);
    return this.targets(handle, last).filter((target) => target.op === undefined || this.exists(target.op, last));
  }

  staleness(handle, moment) {
    return this.handles[handle].stale.find((span) => holdsAt(span, moment));
  }

  // Buffers

  /** For each buffer, where it starts and ends, and where the loops are, as fractions of its function. */
  lifetimes(moment) {
    const extents = new Map();
    const open = [];
    const places = new Map();
    const allocating = new Set(this.buffers.map((buffer) => buffer.op));
    this.lines.filter((line) => holdsAt(line, moment)).forEach((line, position) => {
      if (extents.has(line.op)) return void (extents.get(line.op).last = position);
      extents.set(line.op, { first: position, last: position });
      while (open.length && open.at(-1).indent >= indentOf(line)) open.pop();
      const outer = open.at(-1);
      const { name, is_loop } = this.ops[line.op];
      const scope = /\.func$/.test(name) || !outer ? { op: line.op, loops: [] } : outer.scope;
      if (is_loop) scope.loops.push(line.op);
      open.push({ indent: indentOf(line), scope, depth: (outer?.depth ?? 0) + is_loop });
      if (allocating.has(line.op)) places.set(line.op, open.at(-1));
    });
    const lives = new Map();
    this.buffers.forEach((buffer, number) => {
      if (!places.has(buffer.op)) return;
      const { scope, depth } = places.get(buffer.op);
      const { first, last } = extents.get(scope.op);
      const at = (op, side = "first") => (extents.get(op)[side] - first) / Math.max(last - first, 1);
      const ends = this.releasesOf.all(number).filter((end) => holdsAt(end, moment) && extents.has(end.op));
      const fate = ends.some((end) => end.kind === "return") ? "returned" : ends.length ? "freed" : "leaked";
      scope.bands ??= scope.loops.map((loop) => [at(loop), at(loop, "last")]);
      lives.set(number, {
        function: this.ops[scope.op].function,
        loops: scope.bands,
        depth,
        from: at(buffer.op),
        ends: ends.map((end) => at(end.op)),
        fate: buffer.storage === "stack" ? "stack" : fate,
      });
    });
    return lives;
  }
}
