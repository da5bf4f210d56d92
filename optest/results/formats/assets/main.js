// The address says what is shown, so links, reload and Back work.
const VIEWS = {
  overview: { label: "Overview", draw: overviewView },
  causes: { label: "Failures and defects", draw: causesView, filters: causeFilters },
  operators: { label: "Operators", draw: operatorsView, filters: operatorFilters },
  changes: { label: data.changes && "Changes", draw: changesView },
  legend: { label: "Legend", draw: legendView },
  operator: { draw: operatorView },
  cause: { draw: causeView },
  list: { draw: listView },
};
const main = document.getElementById("main");
let wasTyping = false;

function presentView() {
  const view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return { ...view, view: Object.hasOwn(VIEWS, view.view) ? view.view : "overview" };
}

const drawResults = (view) => element("div", { id: "results" }, VIEWS[view.view].draw(view));

function draw() {
  const view = presentView();
  const tabs = Object.entries(VIEWS).filter(([, { label }]) => label).map(([name, { label }]) =>
    Object.assign(link({ view: name }, label), { ariaCurrent: name === view.view ? "page" : null }));
  document.getElementById("views").replaceChildren(...tabs);
  main.replaceChildren(element("div", {}, VIEWS[view.view].filters?.(view), drawResults(view)));
  document.title = [view.name ?? VIEWS[view.view].label, `optest: ${data.title}`].join(" · ");
  wasTyping = false;
}

// The filters stay as they are, and keep the focus. A word that is typed is one step for Back.
function filterBy(view, isTyping) {
  history[isTyping && wasTyping ? "replaceState" : "pushState"](null, "", address(view));
  wasTyping = isTyping;
  document.getElementById("results").replaceWith(drawResults(view));
}

addEventListener("hashchange", () => {
  draw();
  main.focus({ preventScroll: true });
  if (main.getBoundingClientRect().top < 0) document.getElementById("views").scrollIntoView();
});
document.getElementById("top").append(element("div", {}, drawTop()));
draw();
