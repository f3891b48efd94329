// Small builders. Strings become text nodes, so nothing from the trace is ever read as markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("span.a.b", {title: "…", onclick}, ...children)`; the attributes are optional. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ").trim();
  for (const [name, value] of Object.entries(rest[0]?.constructor === Object ? rest.shift() : {})) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, rest);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

const toneOf = (word) => word.replaceAll(" ", "-");
const badge = (text, tone = text) => h(`span.badge.${toneOf(tone)}`, text);
const link = (text, onclick) => h("button.link", { type: "button", onclick }, text);
const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
const duration = (seconds) => (seconds >= 1 ? `${seconds.toFixed(2)} s` : `${(seconds * 1000).toFixed(1)} ms`);
const placeText = (place) => `${place.file.split(/[\\/]/).pop()}:${place.line}`;

/** Scrolls one pane. `scrollIntoView` would also scroll the window, away from what the user is looking at. */
function scrollPane(pane, element, { centred = false } = {}) {
  if (!element) return;
  const [frame, box] = [pane, element].map((each) => each.getBoundingClientRect());
  const [above, below] = [box.top - frame.top, box.bottom - frame.bottom];
  pane.scrollTop += centred ? Math.min(above, (above + below) / 2) : Math.min(above, Math.max(below, 0));
}

/** The first items, and a button for the next ones. */
function paged(items, draw, size = 100) {
  const more = link(`Show more (${items.length - size} left)`, () => {
    const next = present([paged(items.slice(size), draw, size)]);
    more.replaceWith(...next);
    (next[0].querySelector("button") ?? next[0]).focus();
  });
  more.classList.add("more");
  return [items.slice(0, size).map(draw), items.length > size && more];
}

const TOKEN = new RegExp(
  [
    /(?<string>"(?:[^"\\]|\\.)*")/,
    /(?<comment>\/\/.*)/,
    /(?<value>%[\w$.-]+(?:#\d+)?)/,
    /(?<symbol>[@^][\w$.-]+)/,
    /(?<type>\b(?:tensor|memref|vector)<(?:[^<>]|<[^<>]*>)*>|![\w.]+|\b(?:index|[su]?i\d+|b?f\d+)\b)/,
    /(?<op>\b[a-z_]\w*(?:\.\w+)+|^(?:return|module|call)\b)/,
    /\w+/,
  ].map((part) => part.source).join("|"),
  "g",
);

/** MLIR with its tokens coloured. Those that an earlier or later version lacks are marked. */
function coloured(text, otherVersion) {
  const known = otherVersion && new Set(otherVersion.match(TOKEN));
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    const classes = (kind ? `.token-${kind}` : "") + (known && !known.has(match[0]) ? ".differs" : "");
    if (!classes) continue;
    parts.push(text.slice(end, match.index), h(`span${classes}`, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
