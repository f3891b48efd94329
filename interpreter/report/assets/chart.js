// Each buffer's life from allocation to free, before and after the chosen step.

const FATE_WORDS = { freed: "freed", leaked: "never freed", returned: "returned", stack: "on the stack" };
const MOST_LOOP_BANDS = 40;

const stretch = (from, to) => `left: ${from * 100}%; width: ${(to - from) * 100}%`;

function lifeTrack(app, buffer, life, loops = []) {
  const matters = ([from, to]) => loops.length <= MOST_LOOP_BANDS || (from < life?.from && life.from < to);
  const bands = loops.filter(matters).map(([from, to]) => h("span.band", { style: stretch(from, to) }));
  if (!life) return h("div.life", h("div.track", bands), h("span.dim", "absent"));
  const where = life.depth ? `in ${counted(life.depth, "loop")}` : "outside loops";
  const title = `${buffer.name}: allocated ${where}, ${FATE_WORDS[life.fate]}`;
  const to = life.ends.length ? Math.max(life.from, ...life.ends) : 1;
  return h(
    `div.life.${life.fate}`,
    h(
      "div.track",
      bands,
      h(`button.bar.${life.fate}`, { type: "button", style: stretch(life.from, to), title, "aria-label": title, onclick: () => app.pickOp(buffer.op) }),
      life.ends.map((end) => h("span.tick", { style: `left: ${end * 100}%` })),
    ),
    h("span.toned", FATE_WORDS[life.fate], life.depth > 0 && h("span.dim.where", where)),
  );
}

function drawChart(app) {
  const { model } = app;
  const { start, end } = model.span(app.step);
  const sides = model.buffers.length ? [model.lifetimes(start), model.lifetimes(end)] : [];
  const lives = (number) => sides.map((side) => side.get(number));
  const functionOf = (number) => lives(number).findLast(Boolean).function;
  const isChanged = (number) => new Set(lives(number).map((life) => `${life?.fate} ${life?.depth}`)).size > 1;
  const numbers = [...new Set(sides.flatMap((side) => [...side.keys()]))];
  const changedFirst = [...numbers.filter(isChanged), ...numbers.filter((number) => !isChanged(number))];
  const ordered = [...Map.groupBy(changedFirst, functionOf).values()].flat();
  const loops = sides.map((side) => new Map([...side.values()].map((life) => [life.function, life.loops])));
  const firsts = new Set(ordered.filter((number, index) => !index || functionOf(number) !== functionOf(ordered[index - 1])));
  const row = (number) => {
    const buffer = model.buffers[number];
    const name = functionOf(number);
    return h(
      "div",
      { style: "display: contents" },
      firsts.has(number) && [h("code.caption.clip", { title: name }, `@${name}`), h("span.caption", "before"), h("span.caption", "after")],
      h("span.label.clip", { title: `${buffer.name} : ${buffer.type}` }, coloured(`${buffer.name} ${buffer.type.replace(/^memref<(.*)>$/, "$1")}`)),
      lives(number).map((life, side) => lifeTrack(app, buffer, life, life?.loops ?? loops[side].get(name))),
    );
  };
  byId("lifetimes").hidden = !ordered.length;
  fill(byId("chart"), paged(ordered, row, 30));
}
