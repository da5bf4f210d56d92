// What every view is made of. The scripts keep to the JavaScript of 2020, for older browsers.
"use strict";

// The reverse of `packed` in packing.py. Equal values are one object, so nothing may change them.
function unpacked(stored) {
  const values = [];
  for (const entry of stored) {
    if (!Array.isArray(entry)) values.push(entry);
    else if (!(entry[0] < 0)) values.push(entry.map((number) => values[number]));
    else values.push(Object.fromEntries(values[~entry[0]].map((key, at) => [key, values[entry[at + 1]]])));
  }
  return values.pop();
}

const data = unpacked(JSON.parse(document.getElementById("data").textContent));
const PAGE_SIZE = 50;

// Worst first, each with its sign and its meaning.
const STATES = {
  "new crash": ["‼", "The process died or timed out, and no list expects that. It fails the gate."],
  failed: ["✕", "The result is wrong or the operator raised, and no list expects that. It fails the gate."],
  "known crash": ["☠", "A list says that the process dies here, so the check is usually not run."],
  "crash, not gating": ["†", "The process died where the gate does not look."],
  known: ["K", "It is wrong in the way that a list says. That is a defect of Paddle. It fails the gate only among your own calls."],
  "not gating": ["!", "It failed where the gate does not look, as on translated for an operator that is not on the white list."],
  "partly passed": ["◐", "What was compared is right, but a dtype of the kernel was not compared, or a path or a check is unchecked or has a limitation."],
  passed: ["✓", "It was compared, and it is right."],
  unchecked: ["?", "It ran, but too little was compared."],
  limitation: ["L", "It fails in a way that Paddle documents, or Paddle refuses it cleanly."],
  off: ["○", "A list or an argument turned the check off, or an earlier check failed."],
  "never tested": ["·", "Paddle could run it, and this run has no result for it."],
  unsupported: ["–", "This Paddle has no such kernel, dtype, definition or rule."],
};
const ORDER = Object.keys(STATES);
const worstOf = (states) => ORDER.find((state) => states.includes(state));
const isCrash = (state) => state.includes("crash");
// The filter `crashed` finds every crash, even if something else is worse.
const ANY_CRASH = "crashed";
const stateChoices = (states) => [[ANY_CRASH, "crashed (any crash)"], ...states];

// Strings among the children become text nodes, so no name or message is ever parsed as markup.
// What is falsy is left out. Properties are attributes, or else handlers of events.
function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (typeof value === "function") made[name] = value;
    else if (value) made.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

// Its argument must be one value. Equal data is one object, so it works on the data too.
function remembered(make) {
  const made = new Map();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key);
}

const unique = (values) => [...new Set(values)];
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const some = (names, shown) => names.slice(0, shown).join(", ") + (names.length > shown ? ` and ${names.length - shown} more` : "");
const picked = (view, names) => Object.fromEntries(names.map((name) => [name, view[name]]));
const address = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
const link = (view, ...children) => element("a", { href: address(view) }, children);
const countLink = (view, count, label) => element("a", { href: address(view), class: "count" }, number(count), label && ` ${label}`);
const list = (items) => element("ul", {}, items.filter(Boolean).map((item) => element("li", {}, item)));
const joined = (items, between = ", ") => items.filter(Boolean).map((item, at) => [at > 0 && between, item]);
const paragraph = (...children) => element("p", {}, children);
const faint = (...children) => element("small", {}, children);
const sign = (state) => element("b", { class: `mark ${state.replace(/\W+/g, "-")}`, "aria-hidden": "true" }, STATES[state][0]);
const badge = (state) => element("span", { title: state, class: "badge" }, sign(state), element("span", { class: "word" }, state));

// Pairs of a term and what is said of it. A pair that has nothing to say is left out.
const terms = (pairs) => element("dl", {}, pairs.filter(([, said]) => said && said.length !== 0)
  .map(([term, said]) => [element("dt", {}, term), element("dd", {}, said)]));

// A `matrix` has signs or counts. It fits any width, since a narrow one gives each name a line.
function table(head, lines, kind = "") {
  const line = ([name, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, name), cells.map((cell) => element("td", {}, cell)));
  const top = element("tr", {}, head.map((name) => element("th", { scope: "col" }, element("span", {}, name))));
  return element("table", { class: kind }, element("thead", {}, top), element("tbody", {}, lines.map(line)));
}

// Where a matrix has no room for words, this says what its signs mean.
const signsOf = (states, key = "") => folded(`signs ${key}`, "What the signs mean",
  () => joined(ORDER.filter((each) => states.includes(each)).map(badge), " "), { class: "key" });

// Where the reader is in this view. It is kept in the history, for Back and for a reload.
const newPlace = () => ({ open: new Map(), shown: new Map(), scroll: 0, followed: "" });
let place = newPlace();
const keepPlace = () => history.replaceState(Object.assign(place, { scroll: scrollY }), "");

// Its content is made when it is first opened. `key` tells it from the others of its view.
function folded(key, summary, makeContent, properties = {}) {
  const own = place;
  const wasOpen = () => own.open.get(key) ?? Boolean(properties.open);
  const details = element("details", { ...properties, open: wasOpen() }, element("summary", {}, summary));
  const fill = () => details.children.length > 1 || details.append(element("div", {}, makeContent()));
  if (details.open) fill();
  details.ontoggle = () => {
    if (details.open === wasOpen()) return;
    fill();
    own.open.set(key, details.open);
    keepPlace();
  };
  return details;
}

// A long list grows on request, and always says how much of it is left.
function growingList(key, items, draw, first = PAGE_SIZE) {
  const shown = list([]);
  function growTo(count) {
    shown.append(...list(items.slice(shown.children.length, count).map((item) => draw(item))).children);
    const left = items.length - shown.children.length;
    Object.assign(more, { hidden: !left, textContent: `Show more (${number(left)} left)` });
  }
  function onclick() {
    growTo(shown.children.length + 10 * PAGE_SIZE);
    place.shown.set(key, shown.children.length);
    keepPlace();
  }
  const more = element("button", { onclick, class: "more" });
  growTo(place.shown.get(key) ?? first);
  return [shown, more];
}

function toCopy(text) {
  const shown = element("pre", {}, text);
  async function onclick({ target }) {
    getSelection().selectAllChildren(shown);
    const copying = navigator.clipboard?.writeText(text) ?? Promise.reject();
    target.textContent = await copying.then(() => "Copied", () => "Selected");
  }
  return element("div", { class: "to-copy" }, shown, element("button", { onclick }, "Copy"));
}

const forTheShell = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, `'"'"'`)}'`);
const command = (words) => toCopy(words.map(forTheShell).join(" "));

// One page of the items that a view has chosen. `whole` is that view without its filters.
function paged(view, items, noun, draw, whole = { view: view.view }) {
  const pages = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.min(Math.max(parseInt(view.page) || 1, 1), pages);
  const count = element("p", { id: "count", role: "status" }, counted(items.length, noun));
  if (!items.length) return [count, paragraph(`No ${noun} fits these filters. `, link(whole, "Clear them"), ".")];
  const turn = (to, label) => to >= 1 && to <= pages && [" ", link({ ...view, page: to }, label)];
  const pager = () => pages > 1 && paragraph(`Page ${page} of ${pages}.`, turn(page - 1, "Previous"), turn(page + 1, "Next"));
  return [element("div", { class: "pages" }, count, pager()), draw(items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)), pager()];
}

// `choices` has, by the name in the address, a label and the values to choose from. A value may be
// a pair with its own label. `rare` are further ones, which are folded away.
function filters(view, placeholder, choices, rare = {}) {
  function menu([name, [label, values]]) {
    const options = new Map([["", "any"], ...values.map((each) => (Array.isArray(each) ? each : [each, each]))]);
    if (view[name] && !options.has(view[name])) options.set(view[name], view[name]);
    const select = element("select", { name }, [...options].map(([value, text]) => Object.assign(element("option", {}, text), { value })));
    return element("label", {}, label, Object.assign(select, { value: view[name] ?? "" }));
  }
  const search = element("input", { type: "search", name: "search", value: view.search, placeholder });
  const others = Object.keys(rare).length > 0 && element("details", { open: Object.keys(rare).some((name) => view[name]) },
    element("summary", {}, "More filters"), element("div", {}, Object.entries(rare).map(menu)));
  const form = element("form", { class: "filters", role: "search" },
    element("div", {}, element("label", { class: "search" }, "Search", search), Object.entries(choices).map(menu)), others);
  const apply = (isTyping) => filterBy({ ...view, page: "", ...Object.fromEntries(new FormData(form)) }, isTyping);
  form.oninput = ({ target }) => target === search && apply(true);
  form.onchange = ({ target }) => target === search || apply(false);
  form.onsubmit = (event) => event.preventDefault();
  return form;
}
