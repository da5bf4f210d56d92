// Failures and known defects, by cause. All that is shown of a cause comes from the failures that
// fit the filters, so no operator gets the crash of another one.
const statesOf = (failures) => unique(failures.flatMap((failure) => failure.parts.map((part) => part.state)));

function fittingFailures(cause, { check, path, dtype, state, operator, test }) {
  const fits = (part) => (!check || part.check === check) && (!dtype || part.dtype === dtype)
    && (!path || part.paths.includes(path)) && (state !== ANY_CRASH || isCrash(part.state));
  const onThePath = (part) => (path ? { ...part, paths: [path] } : part);
  return cause.failures
    .filter((failure) => (!operator || failure.operator === operator) && (!test || idOf(failure) === test))
    .map((failure) => ({ ...failure, parts: failure.parts.filter(fits).map(onThePath) }))
    .filter((failure) => failure.parts.length);
}

function narrowed(cause, view) {
  const found = searchedFailures(cause, fittingFailures(cause, view), wordOf(view));
  return { cause, ...found, worst: worstOf(statesOf(found.failures)) };
}

// The triggers of a known defect in these operators, and the worst that they do to a user.
function triggersIn(defect, operators) {
  const own = defect.triggers.filter((trigger) => trigger.operators.some((name) => operators.includes(name)));
  return own.length ? own : defect.triggers;
}
const effectOf = (triggers) => data.effects.find((effect) => triggers.some((trigger) => trigger.effect === effect));

function causesFor(view) {
  const fits = ({ cause: { defect }, failures, worst }) => worst
    && (!view.state || view.state === ANY_CRASH || worst === view.state)
    && (!view.reach || defect?.reach === view.reach)
    && (!view.effect || (defect && effectOf(triggersIn(defect, operatorsOf(failures))) === view.effect));
  return byRank(data.causes.map((cause) => narrowed(cause, view)).filter(fits));
}

const causeCount = (filter, label) => countLink({ view: "causes", ...filter }, causesFor(filter).length, label);
const operatorsOf = (failures) => unique(failures.map((failure) => failure.operator)).filter(Boolean);
const FAILURES = data.causes.flatMap((cause) => cause.failures);
const CAUSE_STATES = ORDER.filter((state) => statesOf(FAILURES).includes(state));

const causeFilters = (view) => filters(view, "operator, test id or message", { ...WHERE, state: ["Worst result", stateChoices(CAUSE_STATES)] }, {
  operator: ["Operator", operatorsOf(FAILURES).sort()],
  effect: ["Effect", data.effects],
  reach: ["Reach", unique(data.causes.map((cause) => cause.defect?.reach).filter(Boolean)).sort()],
});

function causesView(view) {
  if (!data.causes.length) return paragraph("Nothing failed, and this run met no known defect.");
  return paged(view, causesFor(view), "cause", (causes) => causes.map((found) => drawCause(found, view)));
}

const causeNamed = (id) => data.causes.find((cause) => cause.id === id);
const causeAddress = (cause, view) => ({ view: "cause", name: cause.id, ...picked(view, ["operator", "test"]), ...carried(view) });

function causeHead(view) {
  const cause = causeNamed(view.name);
  return cause && !view.test && filters(view, "test id or message",
    { ...WHERE, operator: ["Operator", operatorsOf(cause.failures).sort()], state: ["Failures", stateChoices([])] });
}

function causeView(view) {
  const cause = causeNamed(view.name);
  if (!cause) return paragraph(`This report has no cause ${view.name ?? ""}.`);
  const found = narrowed(cause, view);
  const hidden = cause.failures.length - found.failures.length;
  return [
    found.worst && drawCause(found, view, true),
    hidden > 0 && element("p", { id: "hidden" },
      `This cause has ${counted(hidden, "other test")}. `, link(causeAddress(cause, {}), "Show them all"), "."),
  ];
}

function drawCause({ cause, failures, worst }, view, open = false) {
  const operators = operatorsOf(failures);
  const extent = counted(failures.length, data.observed ? "failure" : "test") + (operators.length ? ` of ${some(operators, 3)}` : "");
  const summary = [badge(worst), " ", element("b", { class: "name" }, cause.name), " ", faint(extent),
    cause.defect && element("span", { class: "reason" }, cause.defect.reason)];
  const drawTest = (failure) => folded(`test ${cause.id} ${idOf(failure)} ${failure.operator}`, idOf(failure),
    () => drawFailure(cause, failure, view), { class: "failure", open: failure === failures[0] });
  const content = () => [
    terms([
      ["Operators", joined(operators.map((name) => operatorLink(name, { ...view, search: "" })))],
      ["At", some(unique(failures.flatMap((failure) => failure.call.places)), 20)],
      ["Found in this run", cause.notes.length > 0 && list(cause.notes)],
      ...(cause.defect ? aboutTheDefect(cause, operators) : []),
    ]),
    paragraph(link(causeAddress(cause, view), "Link to this cause")),
    growingList(`tests ${cause.id}`, failures, drawTest, 10),
  ];
  return folded(`cause ${cause.id}`, summary, content, { class: "cause", open });
}

// What the catalogue says, so that a reader who has only this file can act.
function aboutTheDefect({ id, defect }, operators) {
  const triggers = triggersIn(defect, operators);
  const witnesses = () => defect.witnesses.map((call) => element("pre", {}, call));
  const facts = [effectOf(triggers) && `Effect: ${effectOf(triggers)}.`, defect.reach && `Reach: ${defect.reach}.`, `Paddle ${defect.versions.join(", ")}.`];
  return [
    ["Workaround", defect.workaround || "None is known."],
    ["Trigger", triggers.length > 0 && element("div", { class: "triggers" }, list(triggers.map(({ text }) => text)))],
    ["Listed as", joined(facts, " ")],
    ["Upstream", defect.issue && element("a", { href: defect.issue, rel: "noreferrer" }, defect.issue)],
    ["Witness", defect.witnesses.length > 2 ? folded(`witnesses ${id}`, counted(defect.witnesses.length, "call"), witnesses) : witnesses()],
    ["Script", defect.script && folded(`script ${id}`, "A script that shows the defect, and needs only Paddle", () => toCopy(defect.script), { class: "script" })],
  ];
}

function drawFailure(cause, failure, view) {
  const [test, [first], { times, smaller }] = [idOf(failure), failure.parts, failure.call];
  const drawPart = ({ state, check, variant, dtype, paths, message }) => element("div", { class: "part" },
    paragraph(badge(state), check && `: ${check}${variant && ` (${variant})`} on ${paths.join(", ")}${dtype && `, in ${dtype}`}`),
    message && element("pre", { class: "message" }, message));
  const repro = ["optest", "repro", first.results, `--test=${test}`, `--check=${first.check}`, `--path=${first.paths[0]}`];
  return [
    paragraph(joined([
      failure.operator && operatorLink(failure.operator, { ...view, search: "" }),
      times > 1 && `made ${number(times)} times`,
      smaller && `checked at smaller sizes: ${smaller}`,
      link(causeAddress(cause, { ...view, operator: failure.operator, test }), "Link to this failure"),
    ], " · ")),
    failure.parts.map(drawPart),
    first.rerun.length > 0 && element("div", { class: "rerun" }, "Run it again:", command(first.rerun.map((pieces) => pieces.join(test)))),
    first.results && element("div", { class: "repro" }, "Write a script that shows it without optest:", command(repro)),
  ];
}
