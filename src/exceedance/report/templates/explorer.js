// The list of all series: search, filter, sort, and open any one. Only the rows on show are ever in the page.
const PAGE = 25;
const MOST_SHOWN = 500;
const byId = (id) => document.getElementById(id);
// Without accents or case, and with one space before each word, so that "male" does not find "female".
const searchable = (text) => ` ${text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase()}`.replace(/[\s·,()/]+/g, " ");

async function explore() {
  const list = await unpack(packed.list);
  const { columns, labels, states } = list;
  for (const card of document.querySelectorAll("#series article")) {
    const sid = Number(card.id.replace("series-", "")) - 1;
    completeCard(card, labels[sid], sid);
  }
  if (!byId("explorer")) return;

  const words = labels.map((label) => searchable(label) + searchable(label.replace(/[^\p{L}\p{N}\p{M}]+/gu, " ").replace(/(\p{L})(?=\d)/gu, "$1 ")));
  const number = (name) => (sid) => valueOf(list, name, sid);
  const link = (sid) => html("a", { href: `#series-${sid + 1}` }, labels[sid]);
  const stateIn = (name) => (sid) => (states[columns[name][sid]].key ? badge(states[columns[name][sid]].badge) : "");
  const hasStandards = columns.standard.some((code) => states[code].key);
  // Heading, style, what to sort by, and what to show.
  const fields = [
    ["Series", "name", (sid) => columns.natural[sid], link],
    [packed.words.state, "text", (sid) => columns.state[sid], stateIn("state")],
    ...(packed.words.time ? [
      [packed.words.time, "time", (sid) => list.positions[columns.time[sid]], (_, point) => capital(point.time)],
      ["Observed", "number", number("observed"), (_, point) => point.text.observed],
      [packed.words.limits, "number", number("upper"), (_, point) => point.text.limits],
    ] : []),
    ...(hasStandards ? [["Standard", "text", (sid) => columns.standard[sid], stateIn("standard")]] : []),
    ["Rank", "number", (sid) => columns.rank[sid], (sid) => thousands(columns.rank[sid])],
  ];
  const filters = [
    { key: "", text: "All series", passes: new Uint8Array(labels.length).fill(1) },
    ...states.map(({ key, badge: [text] }, code) => ({
      key, text, passes: Uint8Array.from(columns.state, (own, sid) => key !== "" && (own === code || columns.standard[sid] === code)),
    })),
  ];
  for (const filter of filters) filter.count = filter.passes.reduce((sum, passes) => sum + passes, 0);
  const offered = filters.filter((filter) => filter.count);
  let [order, shown, most] = [null, [], PAGE];

  function show() {
    const terms = searchable(byId("search").value).split(" ").filter(Boolean);
    const matches = offered[byId("filter").selectedIndex].passes.slice();
    for (const term of terms) {
      // Scripts that have no spaces can match anywhere.
      const sought = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]/u.test(term) ? ` ${term}` : term;
      for (let sid = 0; sid < matches.length; sid++) if (matches[sid] && !words[sid].includes(sought)) matches[sid] = 0;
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
    const card = html("article", { id, tabindex: -1 }, html("h3", {}, html("span", {}, labels[sid]), close));
    close.onclick = () => {
      card.remove();
      (byId("list").querySelector(`a[href="#${id}"]`) ?? byId("search")).focus();
    };
    byId("opened").append(card);
    const absent = () => card.append(html("p", { class: "caution" }, "This series is in the folder “data”, which must stay beside the report."));
    await seriesOf(sid).then((series) => fillCard(card, labels[sid], series), absent);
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
  byId("filter").append(...offered.map(({ key, text, count }) => html("option", { value: key }, `${text} (${thousands(count)})`)));
  byId("search").oninput = byId("filter").onchange = () => { most = PAGE; show(); };
  byId("more").onclick = () => { most += most < 100 ? 75 : 100; show(); };
  byId("open-all").onclick = () => shown.forEach(open);
  for (const tile of document.querySelectorAll(".tiles a")) {
    tile.onclick = () => {
      byId("search").value = "";
      byId("filter").value = tile.dataset.state;
      byId("filter").onchange();
    };
  }
  // A click is followed even where the address stays the same, as after a series was closed.
  document.addEventListener("click", ({ target }) => follow(target.closest("a")?.href ?? ""));
  addEventListener("hashchange", () => follow(location.hash));
  order = new Int32Array(labels.length);
  columns.rank.forEach((rank, sid) => { order[rank - 1] = sid; });
  byId("list").tHead.rows[0].lastChild.setAttribute("aria-sort", "ascending");
  show();
  byId("explorer").hidden = document.querySelector("nav a[href='#explorer']").hidden = false;
  follow(location.hash);
}

explore();
