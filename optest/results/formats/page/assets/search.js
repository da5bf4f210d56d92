// How well an operator or a text fits a search. A lower rank is better.
const [MODERN, ANOTHER_NAME, AT_THE_START, IN_A_NAME, IN_A_TEXT, NOWHERE] = [0, 1, 2, 3, 4, 5];
const ROWS = new Map(data.rows.map((row) => [row.name, row]));

const lower = remembered((text) => text.toLowerCase());
const wordOf = (view) => (view.search ?? "").trim().toLowerCase();
const holds = (texts, word) => texts.some((text) => lower(text).includes(word));
const byRank = (ranked) => ranked.filter(({ rank }) => rank < NOWHERE).sort((one, other) => one.rank - other.rank);

// A function such as `paddle.sum` is never taken for a legacy name: there, `sum` is `add_n`.
function rankOfName(row, word) {
  const name = word.replace(/^paddle\.(\w+\.)*/, "");
  const isAFunction = name !== word;
  const own = [row.name, row.name.replace(/^api\./, "")];
  const modern = (isAFunction ? [...own, ...row.functions] : own).map(lower);
  const others = (isAFunction ? [] : [...row.legacy, ...row.functions]).map(lower);
  if (modern.includes(name)) return MODERN;
  if (others.includes(name)) return ANOTHER_NAME;
  if (modern.some((each) => each.startsWith(name))) return AT_THE_START;
  return holds([...modern, ...others], name) ? IN_A_NAME : NOWHERE;
}

const idOf = (failure) => failure.id.join("");
const textsOf = (failure) => [idOf(failure), ...failure.call.places];
const descriptionOf = ({ name, defect, notes }) => [name, defect?.reason ?? "", defect?.workaround ?? "", ...notes];

const failuresOf = remembered((name) => data.causes.flatMap((cause) =>
  cause.failures.filter((failure) => failure.operator === name).map((failure) => [cause, failure])));

// The ids of all its tests, the messages of its failures, and why something was not compared.
const textOfRow = remembered((row) => unique([
  row.whyNoResult,
  ...row.tests.flatMap(([start, labels]) => labels.map((label) => start + label)),
  ...unique(row.cells.flat()).flatMap(([, , notes]) => notes.map(([, , reason]) => reason)),
  ...failuresOf(row.name).flatMap(([cause, failure]) =>
    [...descriptionOf(cause), ...textsOf(failure), ...failure.parts.map((part) => part.message)]),
]).join("\n").toLowerCase());

function rankOfRow(row, word) {
  const rank = word ? rankOfName(row, word) : MODERN;
  return rank === NOWHERE && textOfRow(row).includes(word) ? IN_A_TEXT : rank;
}

// The failures of a cause that fit best. So a search for an operator shows only its own.
function searchedFailures(cause, failures, word) {
  if (!word || lower(cause.name) === word) return { rank: MODERN, failures };
  const rankOf = remembered((name) => (ROWS.has(name) ? rankOfName(ROWS.get(name), word) : NOWHERE));
  const best = unique(failures.map((failure) => rankOf(failure.operator))).sort()[0];
  if (best <= ANOTHER_NAME) return { rank: best, failures: failures.filter((failure) => rankOf(failure.operator) === best) };
  if (holds(descriptionOf(cause), word)) return { rank: Math.min(best, IN_A_TEXT), failures };
  const found = failures.map((failure) => (rankOf(failure.operator) < NOWHERE || holds(textsOf(failure), word)
    ? failure : { ...failure, parts: failure.parts.filter((part) => holds([part.message], word)) }));
  return { rank: Math.min(best, IN_A_TEXT), failures: found.filter((failure) => failure.parts.length) };
}
