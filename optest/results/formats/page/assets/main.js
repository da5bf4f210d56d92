// The address says what is shown, so links, reload and Back work. A view's `head` has its filters.
const VIEWS = new Map(Object.entries({
  overview: { label: data.observed ? "Findings" : "Overview", draw: overviewView },
  causes: { label: !data.observed && "Failures and defects", draw: causesView, head: causeFilters },
  operators: { label: "Operators", draw: operatorsView, head: operatorFilters },
  changes: { label: data.changes && "Changes", draw: changesView },
  legend: { label: "Legend", draw: legendView },
  operator: { draw: operatorView, head: operatorHead },
  cause: { draw: causeView, head: causeHead },
  list: { draw: listView, head: listHead },
}));
const main = document.getElementById("main");
let wasTyping = false;

function presentView() {
  const view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return { ...view, view: VIEWS.has(view.view) ? view.view : "overview" };
}

const drawResults = (view) => element("div", { id: "results" }, VIEWS.get(view.view).draw(view));

function fill(parent, ...children) {
  parent.textContent = "";
  parent.append(...element("div", {}, children).childNodes);
}

function draw() {
  const view = presentView();
  const { head, label } = VIEWS.get(view.view);
  place = history.state ?? newPlace();
  wasTyping = false;
  fill(document.getElementById("views"), [...VIEWS].map(([name, tab]) =>
    tab.label && element("a", { href: address({ view: name }), "aria-current": name === view.view && "page" }, tab.label)));
  fill(main, head?.(view), drawResults(view));
  document.title = [view.name || label, `optest: ${data.title}`].filter(Boolean).join(" · ");
  scrollTo(0, place.scroll);
}

// The filters stay as they are, and keep the focus. A word that is typed is one step for Back.
function filterBy(view, isTyping) {
  place = newPlace();
  history[isTyping && wasTyping ? "replaceState" : "pushState"](place, "", address(view));
  wasTyping = isTyping;
  document.getElementById("results").replaceWith(drawResults(view));
}

let scrolling;
addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(keepPlace, 300);
});
addEventListener("click", ({ target }) => {
  if (!target.closest("a")) return;
  place.followed = target.closest("a").getAttribute("href");
  keepPlace();
});
addEventListener("hashchange", () => {
  clearTimeout(scrolling);
  draw();
  const followed = [...main.querySelectorAll("a")].find((each) => each.getAttribute("href") === place.followed);
  (followed ?? main).focus({ preventScroll: true });
});
history.scrollRestoration = "manual";
fill(document.getElementById("top"), drawTop());
draw();
