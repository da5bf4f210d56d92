// Failures and known defects, by cause. They come sorted, with the worst first.
function causesFor({ state, reach, path, check, operator, search }) {
  const isAsked = (test) => (!operator || text(test.operator) === operator)
    && (!path || test.paths.includes(path)) && (!check || test.checks.includes(check));
  const chosen = data.causes.filter((cause) =>
    fits(cause.state, state) && (!reach || cause.reach === reach) && cause.tests.some(isAsked));
  return searched(chosen, search, (cause) => [cause.name, cause.reason, ...cause.names]);
}

function causeCount(filter, label) {
  const view = { view: "causes", ...filter };
  return Object.assign(link(view, `${causesFor(view).length.toLocaleString("en")} ${label}`), { className: "count" });
}

const causeFilters = (view) => filters(view, "operator, cause or message", {
  state: ["Result", ORDER.filter((state) => data.causes.some((cause) => fits(cause.state, state)))],
  check: ["Check", CHECKS],
  path: ["Path", PATHS],
  reach: ["Reach", unique(data.causes.map((cause) => cause.reach)).sort()],
});

function causesView(view) {
  if (!data.causes.length) return paragraph("Nothing failed, and this run met no known defect.");
  return paged(view, causesFor(view), "cause", (causes) => causes.map((cause) => drawCause(cause)));
}

function causeView({ name }) {
  const causes = data.causes.filter((cause) => cause.name === name);
  return causes.length ? causes.map((cause) => drawCause(cause, "", true)) : paragraph(`This report has no cause ${name}.`);
}

function drawCause(cause, operator = "", open = false) {
  const tests = cause.tests.filter((test) => !operator || text(test.operator) === operator);
  const operators = unique(cause.tests.map((test) => text(test.operator))).filter(Boolean);
  const some = operators.slice(0, 3).join(", ") + (operators.length > 3 ? ", …" : "");
  const summary = [badge(cause.state), " ", element("b", {}, cause.name), " ", element("small", {}, `${counted(tests.length, "test")} ${some && `of ${some}`}`)];
  const content = () => [
    paragraph(cause.reason),
    operators.length > 0 && paragraph("Operators: ", joined(operators.map(operatorLink))),
    paragraph(element("small", {}, [cause.reach && `Reach: ${cause.reach}.`, cause.issue].join(" ")), " ", link({ view: "cause", name: cause.name }, "Link to this cause")),
    growingList(tests, (test) => folded(text(test.id), () => drawTest(test), { open: test === tests[0] }), 10),
  ];
  return folded(summary, content, { className: "cause", open });
}

const drawTest = (test) => [
  test.paths.length > 0 && paragraph(badge(text(test.state)), `: ${test.checks.join(", ")} on ${test.paths.join(", ")}`),
  element("pre", { className: "message" }, text(test.message)),
  text(test.state) !== "limitation" && element("div", { className: "rerun" }, "Run the test again:", command(test.rerun)),
  test.repro.length > 0 && element("div", { className: "repro" }, "Write a script that shows it without optest:", command(test.repro)),
];
