// The list of all series: search, filter, sort, and open any one. Only the rows on show are ever in the page.
const PAGE = 25;
const MOST_SHOWN = 500;
const byId = (id) => document.getElementById(id);
const thousands = (count) => written(count, 0);
const badge = ([text, tone]) => html("span", { class: `badge ${tone}` }, text);

async function explore() {
  const list = await unpack(packed.list);
  const { columns, labels, verdicts } = list;
  const folded = labels.map((label) => label.toLowerCase());
  const number = (name) => (sid) => valueOf(list, name, sid);
  const link = (sid) => html("a", { href: `#series-${sid + 1}` }, labels[sid]);
  const verdict = (sid) => badge(verdicts[columns.verdict[sid]]);
  const status = (sid) => (columns.stopped[sid] ? "Late or stopped" : columns.signal[sid] ? "Signal" : "");
  // Heading, style, what to sort by, and what to show.
  const fields = [
    ["Rank", "number", (sid) => columns.rank[sid], (sid) => thousands(columns.rank[sid])],
    ["Series", "name", (sid) => sid, link],
    [packed.words.verdict, "text", (sid) => columns.verdict[sid], verdict],
    ...(packed.words.time ? [
      ["Now", "text", (sid) => -2 * columns.signal[sid] - columns.stopped[sid], status],
      [packed.words.time, "time", (sid) => list.positions[columns.time[sid]], (_, point) => capital(point.time)],
      ["Observed", "number", number("observed"), (_, point) => point.text.observed],
      [packed.words.limits, "number", number("upper"), (_, point) => point.text.limits],
    ] : []),
  ];
  const filters = [
    ["All series", columns.rank, (value) => value > 0],
    ["With a signal now", columns.signal, (value) => value === 1],
    ...verdicts.map(([text], code) => [text, columns.verdict, (value) => value === code]),
    ["Late or stopped", columns.stopped, (value) => value === 1],
  ].map(([text, values, test]) => ({ text, passes: Uint8Array.from(values, test) }));
  for (const filter of filters) filter.count = filter.passes.reduce((sum, passes) => sum + passes, 0);
  const offered = filters.filter((filter) => filter.count);
  let [order, shown, most] = [null, [], PAGE];

  function show() {
    const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const { passes } = offered[byId("filter").selectedIndex];
    const matches = passes.slice();
    for (const term of terms) {
      for (let sid = 0; sid < matches.length; sid++) if (matches[sid] && !folded[sid].includes(term)) matches[sid] = 0;
    }
    let found = 0;
    shown = [];
    for (let at = 0; at < order.length; at++) if (matches[order[at]] && found++ < most) shown.push(order[at]);
    byId("list").tBodies[0].replaceChildren(...shown.map((sid) => {
      const point = pointOf(list, sid);
      return html("tr", {}, ...fields.map(([, style, , cell]) => html("td", { class: style }, cell(sid, point))));
    }));
    const among = found < labels.length ? ` that match, among ${thousands(labels.length)}` : "";
    byId("showing").textContent = `Showing ${shown.length} of ${thousands(found)} series${among}`;
    byId("more").hidden = shown.length === found || most >= MOST_SHOWN;
    byId("open-all").hidden = !found;
  }

  function sort(heading, key) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const each of heading.parentNode.children) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    // A series without a value comes last either way.
    const keys = Float64Array.from(labels, (_, sid) => sign * key(sid)).map((value) => (Number.isNaN(value) ? Number.MAX_VALUE : value));
    order = Int32Array.from(labels.keys()).sort((one, other) => keys[one] - keys[other] || one - other);
    show();
  }

  async function open(sid) {
    const id = `series-${sid + 1}`;
    if (byId(id) || !(sid in labels)) return byId(id);
    const close = html("button", { type: "button" }, "Close");
    const card = html("article", { id, tabindex: -1 }, html("h3", {}, html("span", {}, labels[sid]), verdict(sid), close));
    close.onclick = () => card.remove();
    byId("opened").append(card);
    const absent = () => [html("p", { class: "caution" }, "This series is in the folder “data”, which must stay beside the report.")];
    card.append(...(await seriesOf(sid).then((series) => details(labels[sid], series, card.clientWidth), absent)));
    return card;
  }

  async function follow(address) {
    const card = await open(Number(address.match(/#series-(\d+)$/)?.[1]) - 1);
    card?.scrollIntoView();
    card?.focus({ preventScroll: true });
  }

  for (const [text, style, key] of fields) {
    const heading = html("th", { scope: "col", class: style }, html("button", { type: "button" }, text));
    heading.onclick = () => sort(heading, key);
    byId("list").tHead.rows[0].append(heading);
  }
  byId("filter").append(...offered.map(({ text, count }) => html("option", {}, `${text} (${thousands(count)})`)));
  byId("search").oninput = byId("filter").onchange = () => { most = PAGE; show(); };
  byId("more").onclick = () => { most += most < 100 ? 75 : 100; show(); };
  byId("open-all").onclick = () => shown.forEach(open);
  // A click is followed even where the address stays the same, as after a series was closed.
  document.addEventListener("click", ({ target }) => follow(target.closest("a")?.href ?? ""));
  addEventListener("hashchange", () => follow(location.hash));
  order = new Int32Array(labels.length);
  columns.rank.forEach((rank, sid) => { order[rank - 1] = sid; });
  byId("list").tHead.rows[0].cells[0].setAttribute("aria-sort", "ascending");
  show();
  byId("explorer").hidden = document.querySelector("a[href='#explorer']").hidden = false;
  follow(location.hash);
}

function details(label, series, width) {
  const { points, total, reason, why } = series;
  const headings = [["When", "time"], ["Observed", "number"], ["Expected", "number"], [packed.words.limits, "number"], ["Result", "text"], ["Note", "text"]];
  const row = (tag, texts) => html("tr", {}, ...texts.map((text, at) => html(tag, { class: headings[at][1] }, text)));
  const values = html("details", {}, html("summary", {}, "The values as a table"));
  values.addEventListener("toggle", () => {
    const body = html("tbody");
    for (const point of points.toReversed()) {
      const { observed, expected, limits } = point.text;
      body.append(row("td", [capital(point.time), observed, expected, limits, capital(stateOf(point)), point.note]));
    }
    const table = html("table", {}, html("thead", {}, row("th", headings.map(([text]) => text))), body);
    values.append(html("div", { class: "scroll values", tabindex: 0, role: "group", "aria-label": label }, table));
  }, { once: true });
  const cut = points.length < total ? `Showing the last ${thousands(points.length)} of ${thousands(total)} values; all are in limits.csv. ` : "";
  return [
    reason && html("p", { class: "caution" }, html("strong", {}, "Not assessed. "), reason),
    points.length && drawChart(label, series, width),
    (cut || why) && html("p", { class: "note" }, cut, why),
    points.length && values,
  ].filter(Boolean);
}

explore();
