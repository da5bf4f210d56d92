// The list of operators, and the view of one. Every count of operators comes from `operatorsFor`.
const CHECKS = unique(data.columns.map(([check]) => check));
const PATHS = data.paths;
const COMPARED = ORDER.slice(0, ORDER.indexOf("passed") + 1);

const columnsOf = (check, path) => [...data.columns.keys()].filter((column) =>
  (!check || data.columns[column][0] === check) && (!path || data.columns[column][1] === path));
const registered = (row, column) => row.registered[data.columns[column][0]] ?? [];
const dtypesOf = (row, columns) =>
  unique(columns.flatMap((column) => [...registered(row, column), ...Object.keys(row.cells[column])]));

// A state, and notes on what was not compared: each a state, a variant and a reason.
function cellOf(row, column, dtype) {
  if (Object.hasOwn(row.cells[column], dtype)) {
    const [state, ...notes] = row.cells[column][dtype];
    return [text(state), notes.map((note) => data.notes[note].map(text))];
  }
  const dtypes = registered(row, column);
  const [state, reason] = dtype && dtypes.length && !dtypes.includes(dtype)
    ? ["unsupported", "the kernel for this check does not have the dtype"]
    : data.notes[row.untried[column]].map(text);
  return [state, [[state, "", reason]]];
}

function stateOf(row, check, path, dtype) {
  row.states ??= new Map();
  const key = [check, path, dtype].join();
  if (!row.states.has(key)) {
    const columns = columnsOf(check, path);
    const dtypes = dtype ? [dtype] : dtypesOf(row, columns);
    const cells = (dtypes.length ? dtypes : [""]).map((name) => columns.map((column) => cellOf(row, column, name)[0]));
    const each = cells.map((states) => worstOf(states) ?? "unsupported");
    const hasGap = each.some((state) => !["passed", "unsupported"].includes(state))
      || cells.flat().some((state) => ["unchecked", "limitation"].includes(state));
    const isPartly = worstOf(each) === "passed" && hasGap;
    row.states.set(key, isPartly ? "partly passed" : worstOf(each));
  }
  return row.states.get(key);
}

// The checks side by side, or the paths of one check. Each is a heading, a check and a path.
function headingsFor({ check, path }) {
  const pairs = check ? PATHS.filter((each) => !path || each === path).map((each) => [each, check, each])
    : CHECKS.map((each) => [each, each, path]);
  return pairs.filter(([, ...column]) => columnsOf(...column).length);
}

function differs(row, { right, wrong, missing, check, dtype }) {
  const isAsked = ([inCheck, inDtype, passes, fails]) =>
    fails === wrong && (!right || passes === right) && (!check || inCheck === check) && (!dtype || inDtype === dtype);
  const isCompared = (path) => COMPARED.includes(stateOf(row, check, path, dtype));
  const isRight = (path) => ["passed", "partly passed"].includes(stateOf(row, check, path, dtype));
  return (!wrong || row.disagreements.some(isAsked))
    && (!missing || !isCompared(missing))
    && (!right || wrong || (missing ? isCompared : isRight)(right));
}

function operatorsFor(view) {
  const headings = headingsFor(view);
  const statesOf = (row) => headings.map(([, check, path]) => stateOf(row, check, path, view.dtype));
  const isBroken = (row) => statesOf(row).some((state) => ["crashed", "failed"].includes(state));
  const chosen = data.rows.filter((row) =>
    (!view.kind || row.kind === view.kind) && (!view.only || row.tags.includes(view.only))
    && statesOf(row).some((state) => fits(state, view.state)) && differs(row, view));
  const brokenFirst = [...chosen.filter(isBroken), ...chosen.filter((row) => !isBroken(row))];
  return searched(brokenFirst, view.search, (row) => [row.name, ...row.legacy]);
}

function operatorCount(filter, label = "") {
  const view = { view: "operators", ...filter };
  const count = operatorsFor(view).length.toLocaleString("en");
  return Object.assign(link(view, count, label && ` ${label}`), { className: "count" });
}

const operatorFilters = (view) => filters(view, "kernel, legacy or API name", {
  check: ["Check", CHECKS],
  path: ["Path", PATHS],
  dtype: ["Dtype", data.dtypes],
  state: ["Worst result", ORDER],
  kind: ["Kind", unique(data.rows.map((row) => row.kind)).sort()],
  only: ["Only", unique(data.rows.flatMap((row) => row.tags)).sort()],
  right: ["Right on", PATHS],
  wrong: ["but wrong on", PATHS],
  missing: ["but not compared on", PATHS],
});

function operatorsView(view) {
  const headings = headingsFor(view);
  const line = (row) => [
    [operatorLink(row.name), " ", element("small", {}, row.legacy.slice(0, 2).join(", "))],
    ...headings.map(([, check, path]) => badge(stateOf(row, check, path, view.dtype))),
  ];
  const draw = (rows) => table(["operator", ...headings.map(([name]) => name)], rows.map(line));
  return paged(view, operatorsFor(view), "operator", draw);
}

function operatorView({ name }) {
  const row = data.rows.find((each) => each.name === name);
  if (!row) return paragraph(`This report has no operator ${name}. `, link({ view: "operators", search: name }, "Search for it"), ".");
  const causes = causesFor({ operator: name });
  return [
    element("h2", {}, name),
    list([
      `Kind: ${row.kind}`,
      ...row.legacy.length ? [`Legacy names: ${row.legacy.join(", ")}`] : [],
      ...row.tags.length ? [["It is among: ", joined(row.tags.map((only) => link({ view: "operators", only }, only)))]] : [],
    ]),
    causes.length > 0 && [element("h3", {}, "Failures and known defects"), causes.map((cause) => drawCause(cause, name))],
    CHECKS.map((check) => drawCheck(row, check)),
  ];
}

function drawCheck(row, check) {
  const columns = columnsOf(check);
  const dtypes = data.dtypes.filter((dtype) => dtypesOf(row, [...columns, ...columnsOf("output")]).includes(dtype));
  const shown = dtypes.length ? dtypes : [""];
  const line = (dtype) => [dtype || "any", ...columns.map((column) => badge(cellOf(row, column, dtype)[0]))];
  const [plain, variants] = [false, true].map((ofVariants) => reasons(row, columns, shown, ofVariants));
  return element("section", { id: `check-${check}` },
    element("h3", {}, `The ${check} check`),
    table(["dtype", ...columns.map((column) => data.columns[column][1])], shown.map(line)),
    plain.length > 0 && list(plain),
    variants.length > 0 && folded("Why some variants of this check were not compared", () => list(variants)));
}

// A line for each reason, with the paths and dtypes that it holds for.
function reasons(row, columns, dtypes, ofVariants) {
  const places = new Map();
  for (const column of columns) {
    const notes = dtypes.flatMap((dtype) => cellOf(row, column, dtype)[1].map((note) => [note, dtype]));
    const wanted = notes.filter(([[, variant]]) => Boolean(variant) === ofVariants);
    for (const [note, found] of Map.groupBy(wanted, ([each]) => JSON.stringify(each))) {
      const key = JSON.stringify([...JSON.parse(note), found.map(([, dtype]) => dtype).join(", ")]);
      places.set(key, [...places.get(key) ?? [], data.columns[column][1]]);
    }
  }
  return [...places].map(([key, paths]) => {
    const [state, variant, reason, inDtypes] = JSON.parse(key);
    const where = `On ${paths.join(", ")}${inDtypes && `, in ${inDtypes}`}.`;
    return [badge(state), variant && ` (${variant})`, `: ${reason} `, element("small", {}, where)];
  });
}
