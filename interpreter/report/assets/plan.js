// A memory plan: each buffer is a box, over the times at which it is alive and the bytes that it takes.

const ARENA_PLACES = { heap: "on the heap", stack: "on the stack", global: "in a global", argument: "in an argument" };

function arenaFigure(app, arena) {
  const runs = arena.ranges.flatMap((range) => range.alive);
  const first = runs.reduce((least, [from]) => Math.min(least, from), Infinity);
  const times = runs.reduce((most, [, to]) => Math.max(most, to), 0) - first;
  const names = new Map(app.model.buffers.map((buffer) => [buffer.op, buffer.name]));
  const height = (bytes) => `${(bytes / arena.size) * 100}%`;
  const boxes = (range) => {
    const name = names.get(range.op) ?? "";
    const slots = range.slots > 1 ? ` in ${range.slots} slots` : "";
    const title = `${name} ${range.type}: ${counted(range.size, "byte")}${slots} at offset ${range.offset.toLocaleString("en")}`;
    const onclick = () => app.pickOp(range.op);
    return range.alive.map(([from, to]) => {
      const style = `${stretch((from - first) / times, (to - first) / times)}; bottom: ${height(range.offset)}; height: ${height(range.size)}`;
      return h(`span.box${range.at_peak ? ".at-peak" : ""}`, { style, title: title.trim(), onclick }, h("span.clip", name));
    });
  };
  const name = arena.name[0].toUpperCase() + arena.name.slice(1);
  const figures = `${counted(arena.size, "byte")} ${ARENA_PLACES[arena.kind]}; the lower bound is ${arena.lower_bound.toLocaleString("en")}`;
  return h(
    "figure.plan",
    h("figcaption", h("b", name), `: ${figures}`),
    h("div.offsets", h("span", arena.size.toLocaleString("en")), h("span", "offset"), h("span", "0")),
    h(
      "div.plot",
      { role: "img", "aria-label": `${name}, by offset and time` },
      arena.ranges.map(boxes),
      arena.lower_bound < arena.size && h("span.bound", { style: `bottom: ${height(arena.lower_bound)}`, title: "the lower bound" }),
    ),
    h("div.axis", h("span", `time, over ${counted(times, "allocation")} →`), h("span.at-peak.toned", "■ alive at the peak")),
  );
}

const arenaFigures = (app, steps) => paged(steps.flatMap((step) => step.arenas ?? []), (arena) => arenaFigure(app, arena), 5);
