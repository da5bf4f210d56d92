// The verdict, the overview, and the views that are only lists.
const TERMS = {
  gate: "The verdict on a run, as `optest gate` gives it.",
  operator: "A kernel, with its twins and gradients. Only those of the kind `dense` count towards coverage.",
  covered: "At least one check of the operator was compared and is right.",
  cause: "The one defect behind several failures. The lists name it for a known defect. For a new failure it is a guess.",
  reach: "`public`: the public API meets the defect. `internal`: it takes a legacy or internal entry point. `convention`: the right result is a matter of convention.",
  "white list": "The operators whose translation to PIR must be right.",
  variant: "Another way to run the same case, such as with inputs that are views.",
};

// The states of which no two count the same thing. "crashed" takes in the known crashes, and is red.
const hasNewCrash = data.causes.some((cause) => cause.state === "crashed");
const APART = ORDER.filter((state) => state !== (hasNewCrash ? "known crash" : "crashed"));

function drawTop() {
  const { passes, headline, reasons, warnings } = data.verdict;
  const verdict = element("section", { id: "verdict", className: { true: "passes", false: "fails" }[passes] ?? "" },
    element("strong", {}, headline),
    reasons.length > 0 && growingList(reasons, (reason) => element("pre", {}, reason), 3),
    warnings.length > 0 && folded(counted(warnings.length, "remark"), () => growingList(warnings, (each) => element("pre", {}, each))));
  return [
    element("h1", {}, `optest: ${data.title}`),
    element("small", { id: "facts" }, data.facts),
    verdict,
    data.selection && element("p", { id: "selection" }, data.selection),
  ];
}

const card = (title, items) => element("div", { className: "card" }, element("h3", {}, title), list(items.filter(Boolean)));
const dense = (only, label = only) => operatorCount({ kind: "dense", only }, label);

function overviewView() {
  const states = APART.filter((state) => data.causes.some((cause) => fits(cause.state, state)));
  const causes = states.map((state) => [sign(state), causeCount({ state }, state)]);
  const wrong = (right, path) => [right, path].every((each) => PATHS.includes(each))
    && operatorCount({ right, wrong: path }, `right on ${right}, wrong on ${path}`);
  const kinds = unique(data.rows.map((row) => row.kind)).filter((kind) => kind !== "dense").sort();
  return [
    element("div", { className: "cards" },
      card("Causes of failures", causes.length ? causes : ["Nothing failed."]),
      card(data.selection ? "Coverage of the selected operators" : "Coverage of operators", [
        operatorCount({ kind: "dense" }, "in all"),
        ...["covered forward", "not covered forward", "covered backward", "not covered backward"].map((only) => dense(only)),
        dense("with a dtype that was not compared"),
        !data.selection && dense("without a case"),
        !data.selection && dense("that cannot have a case"),
      ]),
      card("The move to PIR", [
        ...Object.values(data.stages).map((tag) => dense(tag)),
        wrong("legacy", "translated"), wrong("legacy", "pir"), wrong("eager", "pir"),
        operatorCount({ right: "legacy", missing: "pir" }, "compared on legacy, not on pir"),
      ]),
      card("Not counted as operators", [
        ...kinds.map((kind) => operatorCount({ kind }, kind)),
        ...Object.entries(data.extras).map(([name, { rows }]) =>
          Object.assign(link({ view: "list", name }, `${rows.length} ${name}`), { className: "count" })),
      ])),
    element("h2", {}, "Operators by their worst result"),
    statesTable(),
  ];
}

function statesTable() {
  const count = ([check, path], state) => operatorCount({ kind: "dense", check, path, state });
  const occurs = (state) => data.columns.some((column) => count(column, state).textContent !== "0");
  const states = APART.filter(occurs);
  const cell = (made) => made.textContent === "0" ? "" : made;
  const line = (column) => [column.join(" on "), ...states.map((state) => cell(count(column, state)))];
  return table(["check", ...states.map((state) => [sign(state), element("br", {}), state])], data.columns.map(line));
}

function listView({ name }) {
  if (!Object.hasOwn(data.extras, name)) return paragraph(`This report has no list ${name}.`);
  const { head, rows } = data.extras[name];
  return [element("h2", { id: "count" }, `${rows.length} ${name}`), table(head, rows)];
}

function changesView() {
  if (!data.changes) return paragraph("Give `optest report` a --baseline to see what has changed.");
  const section = ({ heading, extent, lines }) =>
    [element("h3", {}, `${heading}: ${extent}`), growingList(lines, (line) => element("pre", {}, line))];
  return [element("h2", {}, `Changes since ${data.baseline}`), data.changes.map(section)];
}

function legendView() {
  const terms = (title, pairs) => [element("h2", {}, title),
    element("dl", {}, pairs.map(([term, meaning]) => [element("dt", {}, term), element("dd", {}, meaning)]))];
  return [
    terms("Results, worst first", ORDER.map((state) => [badge(state), STATES[state][1]])),
    terms("Paths", Object.entries(data.meanings.paths)),
    terms("Checks", Object.entries(data.meanings.checks)),
    terms("Other terms", Object.entries(TERMS)),
  ];
}
