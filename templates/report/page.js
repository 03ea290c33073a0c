"use strict";
// Stored text reaches the page only as text nodes and attribute values, never as markup.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);
const RUNS_AT_ONCE = 50;
const CARDS_AT_FIRST = 12;
const HATCH_PITCH = 5;
const OPEN_ROWS = 24;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}
const html = (tag, className, ...children) => fill(document.createElement(tag), className ? { class: className } : {}, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const link = (href, text) => fill(html("a"), { href }, [text]);
const figure = (value) => (value < 0 ? "–" : value.toLocaleString("en-US"));

// Runs

const ROW_LENGTH = 6;
function unpack(kernel, column, row, at = 0) {
  const [caseNumber, mark, detail, cost, stack, scratch] = row.slice(at, at + ROW_LENGTH);
  return { kernel, column, caseNumber, mark, detail, cost, stack, scratch };
}

const runs = [];
data.cells.forEach((cell, position) => {
  const kernel = Math.floor(position / data.columns.length);
  for (let at = 0; at < cell.length; at += ROW_LENGTH) runs.push(unpack(kernel, position % data.columns.length, cell, at));
});
runs.sort((a, b) => a.mark - b.mark);

const markOf = (run) => data.marks[run.mark][0];
const fieldsOf = (run) => data.cases[run.caseNumber].map((number) => data.fields[number]);

function splitField(field) {
  const [, key, value] = field.match(/^("(?:[^"\\]|\\.)*"): (.*)$/s);
  return [JSON.parse(key), value.startsWith('"') ? JSON.parse(value) : value];
}
const parameters = (run) => fieldsOf(run).map(splitField).filter(([key]) => key !== "kernel");

function replayCommand(run) {
  const quoted = `{${fieldsOf(run).join(", ")}}`.replaceAll("'", `'"'"'`);
  return `${data.columns[run.column].replay} '${quoted}'`;
}

function tag(run) {
  const [name, sign, word] = data.marks[run.mark];
  return html("span", `tag ${name}`, `${sign} ${{ harmful: "known defect", "over-read": "known over-read" }[name] ?? word}`);
}

// The picture of a wrong output

function picture({ axes, size, borders, rows }) {
  const cells = [rows.length, rows[0].length];
  const side = Math.max(6, Math.min(24, Math.floor(170 / cells[0]), Math.floor(320 / cells[1])));
  const [height, width] = cells.map((count) => count * side);
  const steps = size.map((length) => Math.ceil(length / data.mapCells));
  const extent = [height, width];
  // Where the outputs that no padding reaches begin and end, in pixels.
  const [[top, bottom], [left, right]] = borders.map(([leading, trailing], axis) => {
    const at = (position) => Math.max(0, Math.min(extent[axis], (position / steps[axis]) * side));
    return [at(leading), trailing ? at(size[axis] - trailing) : extent[axis]];
  });
  const padded = borders.flat().some(Boolean);
  const interior = bottom > top && right > left && { x: left, y: top, width: right - left, height: bottom - top };
  const inset = side / 5;
  const box = (x, y) => `M${x * side + inset} ${y * side + inset}h${side - 2 * inset}v${side - 2 * inset}h${2 * inset - side}z`;
  const wrong = rows.flatMap((row, y) => [...row].map((cell, x) => (cell === "x" ? box(x, y) : "")));
  const lines = [
    ...Array.from({ length: cells[0] + 1 }, (_, y) => `M0 ${y * side}h${width}`),
    ...Array.from({ length: cells[1] + 1 }, (_, x) => `M${x * side} 0v${height}`),
  ];
  const hatch = Array.from({ length: (width + height) / HATCH_PITCH + 1 }, (_, n) => `M${n * HATCH_PITCH} 0l${-height} ${height}`);
  const [down, across] = [axes[0] || "rows", axes[1] || "columns"];
  const key = (name, text) => html("span", "", html("i", `key ${name}`), text);
  return html("figure", "",
    svg("svg", { width, height, role: "img", "aria-label": "Where the output is wrong" },
      svg("rect", { class: "padded", width, height }),
      svg("path", { class: "hatch", d: hatch.join("") }),
      interior && svg("rect", { class: "right", ...interior }),
      svg("path", { class: "lines", d: lines.join("") }),
      svg("path", { class: "wrong", d: wrong.join("") })),
    html("figcaption", "",
      html("span", "", `${down} ↓ ${size[0]}, ${across} → ${size[1]}`),
      steps.some((step) => step > 1) && html("span", "", `A cell covers ${steps.join(" × ")}`),
      key("wrong", "has a wrong value"),
      key("right", "right"),
      padded && key("padded", "window overlaps the padding")));
}

// One run in full

function firstElements({ first, axes }) {
  const place = (index) => index.map((position, axis) => (axes?.[axis] ? `${axes[axis].toLowerCase()}=` : "") + position).join(" ");
  const row = (cell, ...texts) => html("tr", "", texts.map((text, column) => html(cell, column ? "n" : "", text)));
  return html("table", "", html("thead", "", row("th", "first at", "expected", "got")),
    html("tbody", "", first.map((item) => row("td", place(item.index), item.expected, item.actual ?? "never written"))));
}

function finding(item) {
  const number = data.defects.findIndex((defect) => defect.name === item.defect);
  const known = number >= 0 && [" Known defect: ", link(`#defect-${number}`, data.defects[number].title), "."];
  const message = item.message ?? "There was no room on this page for the rest, which results.json has";
  return html("div", "finding", html("p", "", `${message}.`, known),
    item.picture?.rows.length > 0 && picture(item.picture), item.first?.length > 0 && firstElements(item));
}

function replay(run) {
  const command = html("pre", "command", replayCommand(run));
  const button = html("button", "copy", "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(command);
    await navigator.clipboard?.writeText(command.textContent);
    button.textContent = navigator.clipboard ? "Copied" : "Selected";
  };
  return html("div", "replay", command, button);
}

function card(run, note) {
  const { findings = [], reason, facts = [] } = data.details[run.detail] ?? {};
  const term = (label, ...content) => [html("dt", "", label), html("dd", "", ...content)];
  const shortened = (value) => (value.length > 200 ? `${value.slice(0, 200)}…` : value);
  const pairs = parameters(run).map(([key, value]) => [html("span", "", html("i", "", `${key} `), shortened(value)), " "]);
  return html("article", `card ${markOf(run)}`,
    html("h3", "", tag(run), " ", html("code", "", data.kernels[run.kernel]), " ", html("small", "", `on ${data.columns[run.column].build}`)),
    html("dl", "",
      term("case", html("div", "case", pairs)),
      reason && term("reason", html("pre", "", reason)),
      findings.map((item) => term(item.kind, finding(item))),
      facts.map(([label, text, href]) => term(label, href ? link(href, text) : text)),
      note && term("seen in", note),
      term("replay", replay(run))));
}

function runRow(run) {
  const column = data.columns[run.column];
  const brief = parameters(run).map(([key, value]) => (key === "name" ? html("b", "", `${value} `) : `${key} ${value.slice(0, 60)}  `));
  const cost = run.cost < 0 ? "–" : `${figure(run.cost)} ${column.cycles ? "cycles" : "instr."}`;
  const row = html("tr", "", html("td", "", tag(run)), html("td", "", html("code", "", data.kernels[run.kernel])), html("td", "", column.label),
    html("td", "brief", brief), [cost, figure(run.stack), figure(run.scratch)].map((text) => html("td", "n", text)));
  let detail;
  row.tabIndex = 0;
  row.onclick = () => {
    if (detail?.isConnected) return detail.remove();
    detail ??= html("tr", "detail", fill(html("td"), { colspan: 7 }, [card(run)]));
    row.after(detail);
  };
  row.onkeydown = (event) => event.key === "Enter" && row.click();
  return row;
}

// Search and filters

function lazily(make) {
  const made = [];
  return (number) => (made[number] ??= make(number));
}
const fieldText = lazily((number) => splitField(data.fields[number]).join(" ").toLowerCase());
const caseText = lazily((number) => data.cases[number].map(fieldText).join(" "));
const detailText = lazily((number) => {
  const { findings = [], reason = "", facts = [] } = data.details[number] ?? {};
  return [reason, ...facts.flat(), ...findings.flatMap((item) => [item.kind, item.message, item.defect])].join(" ").toLowerCase();
});

function currentFilter() {
  const query = byId("search").value.trim().toLowerCase();
  // A kernel's whole name means that kernel, and not those whose names begin with it.
  const exact = data.kernels.findIndex((name) => name.toLowerCase() === query);
  const words = query.split(/\s+/).filter(Boolean);
  const column = byId("target").value === "" ? null : Number(byId("target").value);
  const mark = byId("outcome").value;
  const hasWords = (...texts) => words.every((word) => texts.some((text) => text.includes(word)));
  return {
    column,
    mark,
    active: Boolean(query || mark || column !== null),
    names: (kernel) => (exact < 0 ? hasWords(data.kernels[kernel].toLowerCase()) : kernel === exact),
    says: (text) => hasWords(text.toLowerCase()),
    finds: (run) => (exact < 0 ? !query || hasWords(caseText(run.caseNumber), detailText(run.detail)) : run.kernel === exact),
    admits: (run) => (column === null || run.column === column) && (!mark || markOf(run) === mark),
  };
}

// Shows the nodes that `wanted` picks, the first few of them on screen and all of them in print.
function shortList(nodes, container) {
  const button = html("button", "more");
  button.onclick = () => {
    for (const node of nodes) node.classList.remove("beyond");
    button.hidden = true;
  };
  container?.after(button);
  return (wanted) => {
    let shown = 0;
    nodes.forEach((node, number) => {
      node.hidden = !wanted(node, number);
      node.classList.toggle("beyond", !node.hidden && ++shown > CARDS_AT_FIRST);
    });
    button.hidden = shown <= CARDS_AT_FIRST;
    button.textContent = `Show all ${shown}`;
  };
}

const exampleOf = (group) => unpack(group.kernel, group.column, group.row);
const failureCards = data.failures.map((group) => card(exampleOf(group), group.note));
byId("failure-cards")?.append(...failureCards);
if (data.groups > failureCards.length) {
  byId("failure-cards").before(html("p", "hint", `Here are ${failureCards.length} of ${figure(data.groups)} kinds of failure.`));
}
all(".defect details").forEach((details, number) => details.append(card(exampleOf(data.defects[number].example))));

const showFailures = shortList(failureCards, byId("failure-cards"));
const showCosts = shortList(all(".cost"), document.querySelector(".grid"));
const kernelNumbers = new Map(data.kernels.map((name, number) => [name, number]));
const kernelOf = (node) => kernelNumbers.get(node.dataset.kernel);
const sections = all(".matrix tbody");

function fold(section, folded) {
  section.classList.toggle("folded", folded);
  section.querySelector("button").setAttribute("aria-expanded", !folded);
}

function filterMatrix(filter, found) {
  const inColumn = (number) => filter.column === null || number === filter.column;
  const shown = new Set();
  all(".matrix thead th").slice(1).forEach((heading, number) => (heading.hidden = !inColumn(number)));
  for (const section of sections) {
    const rows = all("[data-kernel]", section);
    for (const row of rows) {
      const cells = all("td", row);
      cells.forEach((cell, number) => (cell.hidden = !inColumn(number)));
      const marked = cells.some((cell) => !cell.hidden && (!filter.mark || cell.className === filter.mark));
      row.hidden = !found.has(kernelOf(row)) && !(marked && filter.names(kernelOf(row)));
      if (!row.hidden) shown.add(kernelOf(row));
    }
    section.hidden = rows.every((row) => row.hidden);
    fold(section, !filter.active && section !== sections[0] && shown.size > OPEN_ROWS && !section.querySelector(".fail, .error, .harmful"));
  }
  return shown;
}

let matching = [];
function moreRuns() {
  const shown = all("#run-rows > :not(.detail)").length;
  byId("run-rows").append(...matching.slice(shown, shown + RUNS_AT_ONCE).map(runRow));
  byId("more-runs").hidden = shown + RUNS_AT_ONCE >= matching.length;
}

function applyFilter() {
  const filter = currentFilter();
  matching = runs.filter((run) => filter.admits(run) && filter.finds(run));
  const kernels = filterMatrix(filter, new Set(matching.map((run) => run.kernel)));
  const concerns = (group, mark, text) =>
    (filter.column === null || group.columns.includes(filter.column)) && (!filter.mark || filter.mark === mark) &&
    (group.kernels.some(filter.names) || filter.finds(exampleOf(group)) || (text && filter.says(text)));
  showFailures((_, number) => concerns(data.failures[number], markOf(exampleOf(data.failures[number]))));
  data.defects.forEach(({ example, title }, number) => {
    const node = byId(`defect-${number}`);
    node.hidden = !concerns(example, node.classList.contains("harmful") ? "harmful" : "over-read", title);
  });
  showCosts((node) => kernels.has(kernelOf(node)));
  for (const table of all(".layers")) table.hidden = filter.column !== null && Number(table.dataset.column) !== filter.column;
  for (const section of all("#failures, #defects, #costs")) section.hidden = !section.querySelector(".card:not([hidden], details *)");

  const omitted = data.listed - runs.length;
  byId("run-count").textContent = `${figure(matching.length)} of ${figure(runs.length)} runs, the worst first. Select one to see it in full.` +
    (omitted ? ` To keep this page small, ${figure(omitted)} more are only in results.json.` : "");
  byId("filtered").hidden = !filter.active;
  byId("filtered").replaceChildren(`Filtered to ${kernels.size} of ${data.kernels.length} kernels and `,
    link("#runs", `${figure(matching.length)} of ${figure(runs.length)} runs`), ". The verdict above is of them all.");
  byId("run-rows").replaceChildren();
  moreRuns();
}

byId("filters").oninput = applyFilter;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("filters").onreset = () => setTimeout(applyFilter);
byId("more-runs").onclick = moreRuns;
document.querySelector(".matrix").onclick = ({ target }) => {
  const [cell, row, section] = ["td", "[data-kernel]", "tbody"].map((selector) => target.closest(selector));
  if (!row) return section && fold(section, !section.classList.contains("folded"));
  byId("search").value = row.dataset.kernel;
  byId("target").value = cell ? cell.cellIndex - 1 : "";
  byId("outcome").value = "";
  applyFilter();
  if (cell) byId("runs").scrollIntoView();
};

// Paper has nothing to click.
let opened = [];
addEventListener("beforeprint", () => (opened = all("section > details:not([open])")).forEach((details) => (details.open = true)));
addEventListener("afterprint", () => opened.forEach((details) => (details.open = false)));

document.body.classList.add("live");
applyFilter();
