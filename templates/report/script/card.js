// One run in full.

function tagLabel(tag, runs = 0) {
  const words = runs ? `${figure(runs)} ${runs === 1 ? tag.one : tag.many}` : tag.alone;
  const attributes = { class: `tag ${tag.mark}`, "data-kind": tag.kind, title: data.marks[tag.mark].meaning };
  return [html("span", attributes, `${data.marks[tag.mark].sign} ${words}`), " "];
}
const tagLabels = (entry) => entry.detail.tags.map((tag) => tagLabel(tag));

function firstElements({ first, axes }) {
  const named = (position, axis) => (axes?.[axis] ? `${axes[axis].toLowerCase()}=${position}` : position);
  const row = (cell, ...texts) => html("tr", "", texts.map((text, column) => html(cell, column ? "n" : "", text)));
  const due = ({ expected, allowed }) => (allowed ? `${expected} (allowed: ${allowed.join(" to ")})` : expected);
  const rows = first.map((item) => row("td", item.index.map(named).join(" "), due(item), item.actual ?? "never written"));
  return html("table", "", html("thead", "", row("th", "first at", "expected", "got")), html("tbody", "", rows));
}

function finding(item) {
  const defect = defects.get(item.defect);
  const known = defect && [" Known defect: ", link(addressWith({ at: `defect-${defect.id}` }), defect.title), "."];
  const message = item.message ?? "This page had no room for the details, which results.json has";
  return html("div", "finding",
    html("p", "", `${message}.`, known),
    item.picture?.rows.length > 0 && picture(item.picture),
    item.first?.length > 0 && firstElements(item));
}

function copyable(text) {
  const command = html("pre", "command", text);
  const button = html("button", { class: "copy", type: "button", "aria-live": "polite" }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP, or in a frame, has no clipboard.
      button.textContent = "Selected";
    }
  };
  return html("div", "replay", command, button);
}

function card(entry, seenIn, heading = "h3") {
  const { choices, tags, findings, reason, facts } = entry.detail;
  const failed = choices.includes("fail") ? "failed " : "";
  const pairs = parameters(entry).map(([key, value]) => [html("span", "", html("i", "", `${key} `), shortened(value, 200)), " "]);
  const shrunk = entry.shrunkOn && `This case was shrunk on ${entry.shrunkOn.label}, and the findings are from there.`;
  return html("article", `card ${tags[0].mark}`,
    html(heading, "title", tagLabels(entry), code(entry.kernel), " ", html("small", "", `${failed}on ${entry.column.build}`)),
    html("dl", "",
      definition("case", html("div", "case", pairs), shrunk),
      reason && definition("reason", html("pre", "", reason)),
      findings.map((item) => definition(data.terms[item.kind].name, finding(item))),
      facts.map(([label, text]) => definition(label, text)),
      seenIn && definition("seen in", seenIn),
      definition("replay", copyable(replayCommand(entry)))));
}
