// The payload's diff. Only the lines that matter are drawn, a few hundred at most; the rest wait in folds.

const CONTEXT = 3;
const LINES_AT_ONCE = 300;
const SHORT_PAYLOAD = 60;
const FATE_TONES = { new: "added", replacement: "added", changed: "remark", moved: "moved", replaced: "removed", erased: "removed" };

class CodeView {
  constructor(app) {
    this.app = app;
    this.model = app.model;
    this.element = byId("code");
    this.element.onkeydown = (event) => this.onKey(event);
  }

  /** Works out the diff of the chosen step. */
  load() {
    const { start, end } = this.model.span(this.app.step);
    this.rows = this.model.diff(start, end);
    this.cursor = undefined;
    const fates = new Map();
    const versions = new Map();
    let number = 0;
    for (const row of this.rows) {
      const { op } = row.line;
      if (row.sign !== "-") row.number = ++number;
      if (!row.sign) continue;
      if (!fates.has(op)) fates.set(op, this.model.fate(op, start, end));
      row.fate = fates.get(op);
      row.isFirst = !versions.has(row.sign + op);
      if (row.isFirst) versions.set(row.sign + op, row.line.text);
    }
    for (const row of this.rows) {
      if (row.fate === "changed" && row.isFirst) row.other = versions.get((row.sign === "+" ? "-" : "+") + row.line.op);
    }
    const tally = Object.entries(FATE_TONES).map(([fate, tone]) => {
      const count = [...fates.values()].filter((each) => each === fate).length;
      return count > 0 && badge(fate === "replacement" ? counted(count, fate) : `${count} ${fate}`, tone);
    });
    const isUndone = fates.size > 0 && this.model.span(this.app.step).undone !== undefined;
    this.element.classList.toggle("undone", isUndone);
    fill(byId("legend"), isUndone && badge("all undone", "rolled back"), fates.size ? tally : this.rows.length ? "unchanged" : "none was read");
  }

  /** Chooses the lines to show, and scrolls to the first that was asked for. */
  draw() {
    const { rows, app } = this;
    this.held = app.heldOps();
    const where = (test) => [...rows.keys()].filter((index) => test(rows[index]));
    const picked = where((row) => app.op !== undefined && row.line.op === this.model.shown(app.op));
    const held = where((row) => this.held.has(row.line.op));
    const changed = where((row) => row.sign);
    this.shown = new Set();
    for (const wanted of [picked, held, changed]) this.reveal(wanted);
    if (byId("whole").checked || rows.length <= SHORT_PAYLOAD || !this.shown.size) {
      const limit = byId("whole").checked ? rows.length : LINES_AT_ONCE;
      for (let index = 0; index < Math.min(rows.length, limit); index++) this.shown.add(index);
    }
    this.cursor = picked.find((index) => rows[index].sign !== "-") ?? picked[0];
    this.paint();
    this.element.scrollTop = 0;
    scrollPane(this.element, byId(`line-${this.cursor ?? held[0] ?? changed[0]}`), { centred: true });
  }

  /** Shows lines with their neighbours and the ops around them, until enough are shown. */
  reveal(indices) {
    const limit = this.shown.size + LINES_AT_ONCE;
    let searchedUpTo = 0;
    for (const index of indices) {
      if (this.shown.size >= limit) break;
      for (let near = index - CONTEXT; near <= index + CONTEXT; near++) if (near in this.rows) this.shown.add(near);
      let indent = indentOf(this.rows[index].line);
      for (let above = index; above >= searchedUpTo; above--) {
        if (indentOf(this.rows[above].line) >= indent) continue;
        indent = indentOf(this.rows[above].line);
        this.shown.add(above);
      }
      searchedUpTo = index;
    }
  }

  paint() {
    const parts = [];
    for (let index = 0; index < this.rows.length; ) {
      let end = index;
      while (end < this.rows.length && !this.shown.has(end)) end++;
      parts.push(end > index + 1 ? this.fold(index, end) : this.line(index));
      index = Math.max(end, index + 1);
    }
    fill(this.element, parts);
    this.mark(this.cursor);
  }

  line(index) {
    const { line, sign, fate, isFirst, number, other } = this.rows[index];
    const tone = { "+": ".added", "-": ".removed", "": "" }[sign] + (fate === "moved" ? ".moved" : "");
    return h(
      `div.line${tone}${this.held.has(line.op) ? ".held" : ""}`,
      { id: `line-${index}`, role: "option", onclick: () => getSelection().isCollapsed && this.pick(index) },
      h("span.number", number),
      h("span.sign", sign.replace("-", "−")),
      h("span.source", { style: `--indent: ${indentOf(line)}` }, coloured(line.text.trimStart(), other)),
      isFirst && h("span.fate", fate),
    );
  }

  fold(start, end) {
    const hidden = this.rows.slice(start, end);
    const changed = hidden.filter((row) => row.sign).length;
    const held = hidden.filter((row) => this.held.has(row.line.op)).length;
    const text = [counted(end - start, "line"), changed && `${changed} changed`, held && `${held} of this handle`];
    const onclick = () => this.unfold(start, end);
    return h("button.fold", { id: `line-${start}`, type: "button", tabindex: -1, role: "option", onclick }, `⋯ ${text.filter(Boolean).join(", ")}`);
  }

  unfold(start, end) {
    for (let index = start; index < Math.min(end, start + LINES_AT_ONCE); index++) this.shown.add(index);
    const { scrollTop } = this.element;
    this.paint();
    this.element.scrollTop = scrollTop;
    this.element.focus({ preventScroll: true });
  }

  pick(index) {
    this.mark(index);
    this.app.inspect(this.rows[index].line.op);
  }

  mark(index) {
    this.element.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    this.cursor = index;
    byId(`line-${index}`)?.setAttribute("aria-selected", true);
    this.element.setAttribute("aria-activedescendant", index === undefined ? "" : `line-${index}`);
  }

  onKey(event) {
    const current = byId(`line-${this.cursor}`);
    const first = this.element.querySelector(".held, .added, .removed") ?? this.element.firstChild;
    const next = {
      ArrowDown: current ? current.nextSibling : first,
      ArrowUp: current ? current.previousSibling : first,
      Home: this.element.firstChild,
      End: this.element.lastChild,
    }[event.key];
    if (event.key === "Enter") current?.click();
    if (next === undefined) return;
    event.preventDefault();
    if (!next) return;
    const index = Number(next.id.slice("line-".length));
    if (next.matches(".fold")) this.mark(index);
    else this.pick(index);
    scrollPane(this.element, next);
  }
}
