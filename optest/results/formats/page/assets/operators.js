// The list of operators, and the view of one. Every count of operators comes from `operatorsFor`.
const CHECKS = unique(data.columns.map(([check]) => check));
const PATHS = data.paths;
const COMPARED = ORDER.slice(0, ORDER.indexOf("passed") + 1);
const isInDoubt = (state) => ["unchecked", "limitation"].includes(state);

const columnsOf = (check, path) => [...data.columns.keys()].filter((column) =>
  (!check || data.columns[column][0] === check) && (!path || data.columns[column][1] === path));
const registered = (row, column) => row.registered[data.columns[column][0]];
// A cell is a dtype, its states with the worst first, and notes on what was not compared.
const cellsOf = (row, columns, dtype) => columns.flatMap((column) => row.cells[column]).filter(([its]) => !dtype || its === dtype);
const dtypesOf = (row, columns) =>
  unique([...columns.flatMap((column) => registered(row, column)), ...cellsOf(row, columns).map(([dtype]) => dtype)]);

// The state and the reason where the run has no result.
function untried(row, column, dtype) {
  const dtypes = registered(row, column).length ? registered(row, column) : row.dtypes;
  return dtype && dtypes.length && !dtypes.includes(dtype)
    ? ["unsupported", "the kernel for this check does not have the dtype"] : row.untried[column];
}

// A result is the `worst` state, and all the `states` that checks have. With no check, there are none.
function resultIn(row, columns, dtype) {
  const cells = cellsOf(row, columns, dtype);
  const states = unique(cells.flatMap(([, its]) => its));
  const worst = worstOf(cells.length ? states : columns.map((column) => untried(row, column, dtype)[0])) ?? "never tested";
  const isOpen = (name) => !["passed", "unsupported"].includes(worstOf(cells.filter(([its]) => its === name).flatMap(([, its]) => its)));
  const isPartly = worst === "passed" && (cells.some(([, [first]]) => isInDoubt(first)) || (!dtype && dtypesOf(row, columns).some(isOpen)));
  return { states, worst: isPartly ? "partly passed" : worst };
}

const resultsFor = remembered((key) => {
  const [check, path, dtype] = JSON.parse(key);
  const columns = columnsOf(check, path);
  return remembered((row) => resultIn(row, columns, dtype));
});
const resultOf = (row, check, path, dtype) => resultsFor(JSON.stringify([check, path, dtype]))(row);

// The checks side by side, or the paths of one check. Each is a heading, a check and a path.
function headingsFor({ check, path }) {
  const all = check ? PATHS.filter((each) => !path || each === path).map((each) => [each, check, each])
    : CHECKS.map((each) => [each, each, path]);
  return all.filter(([, ...column]) => columnsOf(...column).length);
}

// A row of the list: its state under each heading, and the worst of those that have a result.
function lineOf(row, view, headings = headingsFor(view)) {
  const results = headings.map(([, check, path]) => resultOf(row, check, path, view.dtype));
  const outside = view.check || view.path || view.dtype ? [] : row.outside;
  const made = [...outside, ...results.filter(({ states }) => states.length).map(({ worst }) => worst)];
  const shown = results.map(({ worst }) => worst);
  const worst = worstOf(made.length ? made : shown) ?? "never tested";
  const hasCrash = outside.some(isCrash) || results.some(({ states }) => states.some(isCrash));
  return { row, shown, hasCrash, worst: worst === "passed" && made.some(isInDoubt) ? "partly passed" : worst };
}

function differs(row, { right, wrong, missing, check, dtype }) {
  const isAsked = ([inCheck, inDtype, passes, fails]) =>
    fails === wrong && (!right || passes === right) && (!check || inCheck === check) && (!dtype || inDtype === dtype);
  const on = (path) => resultOf(row, check, path, dtype).worst;
  const isRight = (path) => (missing ? COMPARED : ["passed", "partly passed"]).includes(on(path));
  return (!wrong || row.disagreements.some(isAsked)) && (!missing || !COMPARED.includes(on(missing))) && (!right || wrong || isRight(right));
}

// The best fits of a search come first, and otherwise those that fail the gate.
function operatorsFor(view) {
  const headings = headingsFor(view);
  const lines = data.rows
    .filter((row) => (!view.kind || row.kind === view.kind) && (!view.only || row.tags.includes(view.only)) && differs(row, view))
    .map((row) => ({ ...lineOf(row, view, headings), rank: rankOfRow(row, wordOf(view)) }))
    .filter(({ worst, hasCrash }) => !view.state || (view.state === ANY_CRASH ? hasCrash : worst === view.state));
  const isBroken = ({ worst }) => ["new crash", "failed"].includes(worst);
  return byRank([...lines.filter(isBroken), ...lines.filter((line) => !isBroken(line))]);
}

const operatorCount = (filter, label) => countLink({ view: "operators", ...filter }, operatorsFor(filter).length, label);

// The filters that go along into the view of one operator or cause.
const carried = (view) => ({
  ...picked(view, ["check", "dtype", "search"]),
  path: view.path || view.wrong || view.missing,
  state: view.state === ANY_CRASH && ANY_CRASH,
});
const operatorLink = (name, view = {}, label = name) => link({ view: "operator", name, ...carried(view) }, label);

const WHERE = { check: ["Check", CHECKS], path: ["Path", PATHS], dtype: ["Dtype", data.dtypes] };
const operatorFilters = (view) => filters(view, "name, test id or message", { ...WHERE, state: ["Worst result", stateChoices(ORDER)] }, {
  kind: ["Kind", unique(data.rows.map((row) => row.kind)).sort()],
  only: ["Only", unique(data.rows.flatMap((row) => row.tags)).sort()],
  right: ["Right on", PATHS],
  wrong: ["but wrong on", PATHS],
  missing: ["but not compared on", PATHS],
});

function operatorsView(view) {
  const headings = headingsFor(view).map(([name]) => name);
  const hasWorst = headings.length !== 1;
  function draw({ row, rank, worst, shown }) {
    // A name has done its work once the operator is found, and would only hide its failures.
    const name = operatorLink(row.name, rank === IN_A_TEXT ? view : { ...view, search: "" });
    const remark = rank === IN_A_TEXT ? "found in a test id or a message" : some(row.legacy, 2);
    return [[name, " ", faint(remark)], ...(hasWorst ? [worst, ...shown] : [worst]).map(badge)];
  }
  return paged(view, operatorsFor(view), "operator", (lines) => [
    signsOf(lines.flatMap(({ worst, shown }) => [worst, ...shown])),
    table(["operator", ...(hasWorst ? ["worst"] : []), ...headings], lines.map(draw), hasWorst ? "matrix with-worst" : "matrix"),
  ]);
}

// A link that was made by hand may have a legacy name.
const rowNamed = (name) => ROWS.get(name) ?? data.rows.find((row) => row.legacy.includes(name));

function operatorHead(view) {
  const row = rowNamed(view.name);
  if (!row) return null;
  const lacking = (dtypes, among) => among.filter((dtype) => !dtypes.includes(dtype)).join(", ");
  const withLacking = (dtypes, among) => dtypes.length > 0
    && [dtypes.join(", "), ". ", lacking(dtypes, among) && element("b", {}, `It has no kernel for ${lacking(dtypes, among)}.`)];
  const inexact = row.dtypes.filter((dtype) => /float|complex/.test(dtype));
  return [
    element("h2", {}, row.name),
    element("div", { id: "about" }, terms([
      ["Legacy names", row.legacy.join(", ")],
      ["Python functions", row.functions.join(", ")],
      ["Kind", row.kind],
      ["Kernel", withLacking(row.dtypes, data.everyDtype)],
      ["Gradient kernel", withLacking(row.gradientDtypes, inexact)],
      ["No result, since", row.whyNoResult],
      ["It is among those", joined(row.tags.map((only) => link({ view: "operators", only }, only)), "; ")],
    ])),
    filters(view, "test id or message", { ...WHERE, state: ["Failures", stateChoices([])] }),
  ];
}

function operatorView(view) {
  const row = rowNamed(view.name);
  if (!row) return paragraph(`This report has no operator ${view.name ?? ""}. `, link({ view: "operators", search: view.name }, "Search for it"), ".");
  const asked = { ...carried(view), operator: row.name };
  const [causes, all] = [causesFor(asked), causesFor({ operator: row.name })];
  const hidden = all.length - causes.length;
  const checks = CHECKS.filter((check) => (!view.check || check === view.check) && columnsOf(check, view.path).length);
  return [
    all.length > 0 && element("h3", {}, "Failures and known defects"),
    causes.map((found) => drawCause(found, asked)),
    hidden > 0 && element("p", { id: "hidden" }, `The filters hide ${counted(hidden, "cause")}. `, operatorLink(row.name, {}, "Clear them"), "."),
    checks.map((check) => drawCheck(row, check, view)),
    row.unvaried.length > 0 && element("section", { id: "unvaried" },
      element("h3", {}, "Arguments that were never varied"), table(["operator", "argument", "it is", "why it may be"], row.unvaried)),
  ];
}

function drawCheck(row, check, { path, dtype }) {
  const columns = columnsOf(check, path);
  const used = dtypesOf(row, [...columns, ...columnsOf("output")]);
  const dtypes = dtype ? [dtype] : data.dtypes.filter((each) => used.includes(each));
  const lines = (dtypes.length ? dtypes : [""]).map((name) => [name, columns.map((column) => cellAt(row, column, name))]);
  const draw = ([name, cells]) => [name || "any", ...cells.map(([state]) => badge(state))];
  const [plain, variants] = [false, true].map((ofVariants) => reasons(lines, columns, ofVariants));
  return element("section", { id: `check-${check}` },
    element("h3", {}, `The ${check} check`),
    cellsOf(row, columns, dtype).length > 0 && [
      table(["dtype", ...columns.map((column) => data.columns[column][1])], lines.map(draw), "matrix short-names"),
      signsOf(lines.flatMap(([, cells]) => cells.map(([state]) => state)), check),
    ],
    plain.length > 0 && list(plain),
    variants.length > 0 && folded(`variants ${check}`, "Why some variants of this check were not compared", () => list(variants)));
}

// A state, and notes on what was not compared: each a state, a variant and a reason.
function cellAt(row, column, dtype) {
  const [cell] = cellsOf(row, [column], dtype);
  const [state, reason] = cell ? cell[1] : untried(row, column, dtype);
  return [state, cell ? cell[2] : [[state, "", reason]]];
}

// A line for each reason, with the paths and dtypes that it holds for.
function reasons(lines, columns, ofVariants) {
  const add = (map, key, value) => map.set(JSON.stringify(key), [...map.get(JSON.stringify(key)) ?? [], value]);
  const places = new Map();
  columns.forEach((column, at) => {
    const dtypes = new Map();
    for (const [dtype, cells] of lines) {
      for (const note of cells[at][1]) if (Boolean(note[1]) === ofVariants) add(dtypes, note, dtype);
    }
    for (const [note, its] of dtypes) add(places, [...JSON.parse(note), its.join(", ")], data.columns[column][1]);
  });
  return [...places].map(([key, paths]) => {
    const [state, variant, reason, inDtypes] = JSON.parse(key);
    return [badge(state), variant && ` (${variant})`, `: ${reason} `, faint(`On ${paths.join(", ")}${inDtypes && `, in ${inDtypes}`}.`)];
  });
}
