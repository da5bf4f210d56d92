// What every view is made of.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const text = (number) => data.strings[number];
const PAGE_SIZE = 50;

// Worst first, each with its sign and its meaning.
const STATES = {
  crashed: ["‼", "The process died or timed out, and no list expects that. It fails the gate."],
  failed: ["✕", "The result is wrong or the operator raised, and no list expects that. It fails the gate."],
  "known crash": ["☠", "A list says that the process dies here, so the check is usually not run."],
  known: ["K", "It is wrong in the way that a list says. That is a defect of Paddle, and does not fail the gate."],
  "not gating": ["!", "It failed or crashed where the gate does not look, as on translated for an operator that is not on the white list."],
  "partly passed": ["◐", "What was compared is right, but a dtype of the kernel was not compared, or a path is unchecked or has a limitation."],
  passed: ["✓", "It was compared, and it is right."],
  unchecked: ["?", "It ran, but too little was compared."],
  limitation: ["L", "It fails in a way that Paddle documents, or Paddle refuses it cleanly."],
  off: ["○", "A list or an argument turned the check off, or an earlier check failed."],
  "never tested": ["·", "Paddle could run it, and no test of this run does."],
  unsupported: ["–", "This Paddle has no such kernel, dtype, definition or rule."],
};
const ORDER = Object.keys(STATES);
const worstOf = (states) => ORDER.find((state) => states.includes(state));
// A known crash is a crash.
const fits = (state, wanted) => !wanted || state === wanted || (wanted === "crashed" && state === "known crash");

// Strings among the children become text nodes, so no name or message is ever parsed as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

const unique = (values) => [...new Set(values)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const address = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
const link = (view, ...children) => element("a", { href: address(view) }, children);
const operatorLink = (name) => link({ view: "operator", name }, name);
const list = (items) => element("ul", {}, items.map((item) => element("li", {}, item)));
const joined = (items) => items.map((item, number) => [number ? ", " : "", item]);
const paragraph = (...children) => element("p", {}, children);
const sign = (state) =>
  element("b", { className: `mark ${state.replace(" ", "-")}`, ariaHidden: "true" }, STATES[state][0]);
const badge = (state) => element("span", { title: state }, sign(state), element("span", { className: "word" }, state));

function table(head, lines) {
  const line = ([name, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, name), cells.map((cell) => element("td", {}, cell)));
  const top = element("tr", {}, head.map((name) => element("th", { scope: "col" }, name)));
  const whole = element("table", {}, element("thead", {}, top), element("tbody", {}, lines.map(line)));
  return element("div", { className: "wide" }, whole);
}

// Its content is made when it is first opened.
function folded(summary, makeContent, properties = {}) {
  const details = element("details", properties, element("summary", {}, summary));
  const fill = () => details.children.length > 1 || details.append(element("div", {}, makeContent()));
  if (details.open) fill();
  details.addEventListener("toggle", fill);
  return details;
}

// A long list grows on request, and always says how much of it is left.
function growingList(items, draw, first = PAGE_SIZE) {
  const shown = list([]);
  const more = element("button", { onclick: () => grow(10 * PAGE_SIZE) });
  function grow(count) {
    const start = shown.children.length;
    shown.append(...list(items.slice(start, start + count).map(draw)).children);
    const left = items.length - shown.children.length;
    Object.assign(more, { hidden: !left, textContent: `Show more (${left.toLocaleString("en")} left)` });
  }
  grow(first);
  return [shown, more];
}

function command(words) {
  const line = element("pre", {}, words.map(text).join(" "));
  async function onclick({ target }) {
    getSelection().selectAllChildren(line);
    const copying = navigator.clipboard?.writeText(line.textContent) ?? Promise.reject();
    target.textContent = await copying.then(() => "Copied", () => "Selected");
  }
  return element("div", { className: "command" }, line, element("button", { onclick }, "Copy"));
}

// One page of the items that a view has chosen.
function paged(view, items, noun, draw) {
  const pages = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.min(Math.max(parseInt(view.page) || 1, 1), pages);
  const count = element("p", { id: "count", role: "status" }, counted(items.length, noun));
  if (!items.length) {
    return [count, paragraph(`No ${noun} fits these filters. `, link({ view: view.view }, "Clear them"), ".")];
  }
  const turn = (to, label) => to >= 1 && to <= pages && [" ", link({ ...view, page: to }, label)];
  const pager = pages > 1 && paragraph(`Page ${page} of ${pages}.`, turn(page - 1, "Previous"), turn(page + 1, "Next"));
  return [count, pager, draw(items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)), pager && pager.cloneNode(true)];
}

// `choices` has, by the name in the address, a label and the values to choose from.
function filters(view, placeholder, choices) {
  const search = element("input", { type: "search", name: "search", value: view.search ?? "", placeholder });
  const menus = Object.entries(choices).map(([name, [label, values]]) => {
    const options = unique(["", ...values, view[name] ?? ""]).map((value) => element("option", { value }, value || "any"));
    return element("label", {}, label, Object.assign(element("select", { name }, options), { value: view[name] ?? "" }));
  });
  const form = element("form", { className: "filters", role: "search" }, element("label", {}, "Search", search), menus);
  const apply = (isTyping) => filterBy({ view: view.view, ...Object.fromEntries(new FormData(form)) }, isTyping);
  form.oninput = ({ target }) => target === search && apply(true);
  form.onchange = ({ target }) => target === search || apply(false);
  form.onsubmit = (event) => event.preventDefault();
  return form;
}

// Exact matches come first, then those at the start of a name, then any other.
function searched(items, search, namesOf) {
  const word = (search ?? "").trim().toLowerCase().replace(/^paddle\.(\w+\.)*/, "");
  const tests = [(name) => name === word, (name) => name.startsWith(word), (name) => name.includes(word)];
  const rankOf = (item) => {
    const names = namesOf(item).map((name) => name.toLowerCase()).flatMap((name) => [name, name.replace(/^api\./, "")]);
    return tests.findIndex((test) => names.some(test));
  };
  if (!word) return items;
  const ranked = items.map((item) => [rankOf(item), item]).filter(([rank]) => rank >= 0);
  return ranked.sort(([first], [second]) => first - second).map(([, item]) => item);
}
