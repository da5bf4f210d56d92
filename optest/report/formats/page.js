"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const SIGNS = {
  crashed: "‼", failed: "✕", known: "K", passed: "✓",
  unchecked: "?", off: "○", unsupported: "–", "never tested": "·",
};
const PIR_STATES = {
  listed: "passed", "ready to promote": "unchecked", failing: "failed", untested: "never tested",
};
const checks = [...new Set(data.columns.map(([check]) => check))];
const startsCheck = (column) => data.columns[column - 1]?.[0] !== data.columns[column][0];
const classOf = (state) => state.replace(" ", "-");

// Strings among the children become text nodes, so no name or message is ever parsed as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const mark = (state) => element("b", { className: `mark ${classOf(state)}` }, SIGNS[state]);

function bar(parts) {
  const total = parts.reduce((sum, [, count]) => sum + count, 0);
  const segments = parts.filter(([, count]) => count).map(([state, count, name = state]) => {
    const share = count / total;
    const label = share > 0.1 ? `${SIGNS[state]} ${count}` : share > 0.03 ? SIGNS[state] : "";
    const segment = element("span", { className: classOf(state), title: `${count} ${name}` }, label);
    segment.style.flexGrow = count;
    return segment;
  });
  const ariaLabel = segments.map((segment) => segment.title).join(", ");
  return element("div", { className: "bar", role: "img", ariaLabel }, ...segments);
}

const card = (title, ...children) =>
  element("div", { className: "card" }, element("h2", {}, title), ...children);

function drawTotals() {
  for (const [name, [done, total]] of Object.entries(data.totals)) {
    const figure = element("p", {}, element("strong", {}, done), ` of ${total} operators`);
    const parts = [["passed", done, "covered"], ["never tested", total - done, "not covered"]];
    byId("totals").append(card(`Compared ${name}`, figure, bar(parts)));
  }
  const stages = Object.entries(data.pir);
  const [[, listed], ...rest] = stages;
  const others = rest.map(([stage, count]) => `${count} ${stage}`).join(", ");
  byId("totals").append(card(
    "The move to PIR",
    element("p", {}, element("strong", {}, listed), " listed ", element("small", {}, others)),
    bar(stages.map(([stage, count]) => [PIR_STATES[stage], count, stage])),
  ));
}

function drawPasses() {
  const lines = Object.entries(data.passes).map(([name, state]) =>
    element("li", {}, element("code", {}, name), `: ${state}`));
  byId("passes").append(element("ul", {}, ...lines));
  byId("passes").hidden = !lines.length;
}

function drawBars() {
  const order = ["passed", ...data.states.filter((state) => state !== "passed")];
  for (const wanted of ["output", "grad"]) {
    const lines = data.columns.flatMap(([check, path], column) => check !== wanted ? [] : element(
      "div", { className: "labelled" }, element("small", {}, path),
      bar(order.map((state) => [state, data.bars[column][state] ?? 0])),
    ));
    byId("bars").append(card(`${wanted}: operators by their worst result`, ...lines));
  }
  byId("legend").append(...order.map((state) => element("span", {}, mark(state), state)));
}

function drawHead() {
  const heading = (check) => element(
    "th", { colSpan: data.columns.filter(([each]) => each === check).length }, check,
  );
  const path = ([, name], column) => element(
    "th", { title: name, className: startsCheck(column) ? "first" : "" },
    name === "translated" ? "transl." : name,
  );
  byId("matrix").tHead.append(
    element("tr", {}, element("th", {}), ...checks.map(heading)),
    element("tr", {}, element("th", {}), ...data.columns.map(path)),
  );
}

function statesOf(row, dtype) {
  if (!dtype) return row.states.map((number) => data.states[number]);
  const found = row.cells.map((cells) => cells.find(([name]) => data.strings[name] === dtype));
  return found.some(Boolean) ? found.map((cell) => data.states[cell?.[1]] ?? "unsupported") : [];
}

function drawRow(row, states) {
  const cells = states.map((state, column) => {
    const title = `${row.name}, ${data.columns[column].join(" on ")}: ${state}`;
    const onclick = (event) => showDetails(row, column, event.target);
    const properties = { className: classOf(state), title, ariaLabel: title, onclick };
    const button = element("button", properties, SIGNS[state]);
    return element("td", { className: startsCheck(column) ? "first" : "" }, button);
  });
  const legacy = element("small", {}, row.legacy.join(", "));
  return element("tr", {}, element("th", { scope: "row" }, row.name, " ", legacy), ...cells);
}

function drawMatrix() {
  const [search, state, dtype, group] = ["search", "state", "dtype", "group"].map((id) => byId(id).value);
  const word = search.trim().toLowerCase();
  const isBroken = (states) => states.includes("failed") || states.includes("crashed");
  const shown = data.rows
    .filter((row) => [row.name, ...row.legacy].some((name) => name.toLowerCase().includes(word)))
    .filter((row) => !group || row.group === group)
    .map((row) => [row, statesOf(row, dtype)])
    .filter(([, states]) => states.length && (!state || states.includes(state)))
    .sort(([, first], [, second]) => isBroken(second) - isBroken(first));
  byId("matrix").tBodies[0].replaceChildren(...shown.map((pair) => drawRow(...pair)));
  byId("shown").value = `${shown.length} of ${data.rows.length} rows`;
}

function drawExample([dtype, [status, gating, ...numbers]]) {
  const [variant, reason, command] = numbers.map((number) => data.strings[number]);
  const state = data.states[status];
  const label = [state, dtype, variant, gating ? "" : "not gating"].filter(Boolean).join(", ");
  return element(
    "article", {}, mark(state), label,
    element("pre", {}, reason), element("pre", { className: "command" }, command),
  );
}

function showDetails(row, column, button) {
  const wanted = byId("dtype").value;
  const cells = row.cells[column]
    .map(([name, state, counts = {}, examples = []]) =>
      ({ dtype: data.strings[name], state: data.states[state], counts, examples }))
    .filter(({ dtype }) => !wanted || dtype === wanted);
  const summary = cells.map(({ dtype, state, counts }) => {
    const numbers = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
    return element("p", {}, mark(state), `${dtype}: ${numbers.join(", ") || state}`);
  });
  const examples = cells
    .flatMap(({ dtype, examples }) => examples.map((example) => [dtype, example]))
    .sort(([, first], [, second]) => first[0] - second[0]);
  hideDetails();
  button.classList.add("chosen");
  byId("details").hidden = false;
  byId("details").replaceChildren(
    element("button", { onclick: hideDetails }, "Close"),
    element("h2", {}, `${row.name}: ${data.columns[column].join(" on ")}`),
    ...(summary.length ? summary : ["No check of this kind was made."]),
    ...examples.map(drawExample),
  );
}

function hideDetails() {
  document.querySelector(".chosen")?.classList.remove("chosen");
  byId("details").hidden = true;
}

function offer(id, values) {
  byId(id).append(...[...new Set(values)].map((value) => element("option", { value }, value)));
}

document.title = byId("title").textContent = `optest: ${data.title}`;
byId("subtitle").textContent = data.subtitle;
byId("alerts").append(...data.alerts.map((alert) => element("li", {}, alert)));
offer("state", data.states);
offer("dtype", data.rows.flatMap((row) => row.cells.flat().map(([name]) => data.strings[name])).sort());
offer("group", data.rows.map((row) => row.group).sort());
byId("filters").addEventListener("input", drawMatrix);
byId("filters").addEventListener("change", ({ target }) => target.id === "search" || drawMatrix());
document.addEventListener("keydown", ({ key }) => key === "Escape" && hideDetails());
drawTotals();
drawBars();
drawPasses();
drawHead();
drawMatrix();
