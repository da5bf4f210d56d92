// The verdict, the first view of a run or of a model, and the views that are only lists.
const TERMS = {
  gate: "The verdict on a run, as `optest gate` gives it.",
  operator: "A kernel, with its twins and gradients. Only those of the kind `dense` count towards coverage.",
  covered: "At least one check of the operator was compared and is right.",
  "worst result": "The worst among the checks that fit the other filters. It is `never tested` only if there is no such check.",
  crashed: "This filter finds every crash, whether it is new, known or not gating.",
  cause: "The one defect behind several failures. The lists name it for a known defect. For a new failure it is a guess.",
  trigger: "The calls that meet a known defect, and how they fail.",
  witness: "A small call that meets a known defect.",
  reach: "`public`: the public API meets the defect. `internal`: it takes a legacy or internal entry point. `convention`: the right result is a matter of convention.",
  "white list": "The operators whose translation to PIR must be right.",
  variant: "Another way to run the same case, such as with inputs that are views.",
};
const LISTS = new Map(Object.entries(data.lists));

const drawTop = () => [
  element("h1", {}, `optest: ${data.title}`),
  element("a", { id: "verdict", href: address({ view: "overview" }), class: { true: "passes", false: "fails" }[data.verdict.passes] },
    element("strong", {}, data.verdict.headline), data.selection && !data.observed && [" ", faint("Partial run")]),
];

// A line of the gate or of the changes, with links to the operators and the failures that it is about.
function drawLine({ pieces, causes, test }) {
  const toCause = (name) => link({ view: "cause", name, test }, causes.length > 1 ? name : `Show the failure${test ? "" : "s"}`);
  return [
    element("pre", {}, pieces.map(([text, name]) => (name ? operatorLink(name, {}, text) : text))),
    joined(causes.map(toCause)),
  ];
}

function drawReasons() {
  const { reasons, remarks } = data.verdict;
  return element("section", { id: "reasons" },
    data.selection && element("p", { id: "selection" }, data.selection),
    reasons.length > 0 && growingList("reasons", reasons, drawLine, 3),
    remarks.length > 0 && folded("remarks", counted(remarks.length, "remark"), () => growingList("remarks", remarks, drawLine)));
}

const card = (title, items) => items.some(Boolean) && element("div", { class: "card" }, element("h3", {}, title), list(items));
const listCount = (name) => LISTS.has(name) && countLink({ view: "list", name }, LISTS.get(name).lines.length, name);
const hasRows = (filter) => operatorsFor(filter).length > 0;

const overviewView = () => [drawReasons(), data.observed ? drawFindings() : drawCounts(), element("p", { id: "facts" }, faint(data.facts))];

function drawFindings() {
  const { totals, wholeModel } = data.observed;
  const [findings, limitations] = [false, true].map((is) => causesFor({}).filter(({ worst }) => (worst === "limitation") === is));
  const gaps = "not judged, or only in part";
  return [
    element("p", { id: "totals" }, totals.join(" "), " ", joined(["distinct calls", gaps].map(listCount), " · ")),
    element("section", { id: "findings" }, findings.map((found) => drawCause(found, {}, findings.length <= 5))),
    wholeModel.length > 0 && element("section", { id: "whole-model" }, element("h2", {}, "The whole model"),
      terms(wholeModel.map(([path, state, why]) => [path, [badge(state), why && `: ${why}`]]))),
    LISTS.has(gaps) && element("section", { id: "not-judged" }, element("h2", {}, "Not judged, and so not known to be right"),
      growingList("gaps", LISTS.get(gaps).lines, ([, call, why, at]) => [call, `: ${why} `, faint(at && `At ${at}.`)], 10)),
    limitations.length > 0 && [element("h2", {}, "No findings, but limitations or conventions"), limitations.map((found) => drawCause(found, {}))],
  ];
}

function drawCounts() {
  const states = CAUSE_STATES.filter((state) => causesFor({ state }).length);
  const causes = states.map((state) => [sign(state), causeCount({ state }, state)]);
  const tagged = (kind) => (only) => operatorCount({ kind, only }, only);
  const ifAny = (kind, tags) => tags.filter((only) => hasRows({ kind, only })).map(tagged(kind));
  const coverage = (kind) => hasRows({ kind }) ? [
    operatorCount({ kind }, "in all"),
    ...["covered forward", "not covered forward", "covered backward", "not covered backward"].map(tagged(kind)),
  ] : [];
  const gaps = ["without a case", "that cannot have a case", "skipped or failed before any check", "with a dtype that was not compared"];
  const wrong = (right, path) => [right, path].every((each) => PATHS.includes(each))
    && operatorCount({ right, wrong: path }, `right on ${right}, wrong on ${path}`);
  const kinds = unique(data.rows.map((row) => row.kind)).filter((kind) => !["dense", "sparse"].includes(kind)).sort();
  const unvaried = "arguments that were never varied";
  return [
    element("div", { class: "cards" },
      card("Causes of failures", causes.length ? causes : ["Nothing failed."]),
      card(data.selection ? "Coverage of the selected operators" : "Coverage of operators", coverage("dense")),
      card("Sparse kernels", [...coverage("sparse"), ...ifAny("sparse", gaps.slice(0, 3))]),
      card("Gaps", [...ifAny("dense", [...gaps, "without a symbolic shape rule"]), listCount(unvaried)]),
      card("The move to PIR", [
        ...data.stages.map(tagged("dense")),
        wrong("legacy", "translated"), wrong("legacy", "pir"), wrong("eager", "pir"),
        ["legacy", "pir"].every((path) => PATHS.includes(path)) && operatorCount({ right: "legacy", missing: "pir" }, "compared on legacy, not on pir"),
      ]),
      card("Not counted as operators", [
        ...kinds.map((kind) => operatorCount({ kind }, kind)),
        ...[...LISTS.keys()].filter((name) => name !== unvaried).sort().map(listCount),
      ])),
    hasRows({ kind: "dense" }) && [element("h2", {}, "Operators by their worst result"), statesTable()],
  ];
}

function statesTable() {
  const worsts = data.columns.map(([check, path]) => operatorsFor({ kind: "dense", check, path }).map(({ worst }) => worst));
  const states = ORDER.filter((state) => worsts.some((its) => its.includes(state)));
  const line = ([check, path], column) => [`${check} on ${path}`, ...states.map((state) => {
    const count = worsts[column].filter((each) => each === state).length;
    return count > 0 && countLink({ view: "operators", kind: "dense", check, path, state }, count);
  })];
  return [signsOf(states), table(["check", ...states.map(badge)], data.columns.map(line), "matrix counts")];
}

const listHead = (view) => LISTS.has(view.name) && [element("h2", {}, view.name), filters(view, "any text", {})];

function listView(view) {
  if (!LISTS.has(view.name)) return paragraph(`This report has no list ${view.name ?? ""}.`);
  const { head, lines } = LISTS.get(view.name);
  const draw = ([row, first, ...others]) => [row ? operatorLink(row, {}, first) : first, ...others];
  const found = lines.filter((line) => holds(line, wordOf(view)));
  return paged(view, found, "line", (shown) => table(head, shown.map(draw)), picked(view, ["view", "name"]));
}

function changesView() {
  if (!data.changes) return paragraph("Give `optest report` a --baseline to see what has changed.");
  const section = ([heading, lines]) => [element("h3", {}, heading), growingList(heading, lines, drawLine)];
  return [element("h2", {}, `Changes since ${data.baseline}`), data.changes.map(section)];
}

const legendView = () => [
  ["Results, worst first", ORDER.map((state) => [badge(state), STATES[state][1]])],
  ["Paths", Object.entries(data.meanings.paths)],
  ["Checks", Object.entries(data.meanings.checks)],
  ["Other terms", Object.entries(TERMS)],
].map(([title, pairs]) => [element("h2", {}, title), terms(pairs)]);
