// A series' card, from what cards.py gives every series. Text only ever enters the page as text nodes.
const thousands = (count) => written(count, 0);
const badge = ([text, tone]) => html("span", { class: `badge ${tone}` }, text);
// The window gets a chart of its own where it is under this share of the series.
const ZOOMED = 0.5;

function tableOf(title, headings, styles, rows) {
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell, at) => html(tag, { class: styles[at] }, Array.isArray(cell) ? badge(cell) : cell)));
  const table = html("table", {}, html("caption", {}, title), html("thead", {}, row("th", headings)), html("tbody", {}, ...rows.map((cells) => row("td", cells))));
  return html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": title }, table);
}

function partOf(part) {
  if (part.rows) return html("div", { class: "table" }, tableOf(part.title, part.headings, part.styles, part.rows));
  return html("p", { class: part.style }, ...(part.lead ? [html("strong", {}, part.lead), " "] : []), part.text);
}

function chartsOf(label, series, width) {
  const { x: axis } = series;
  // What lies before a baseline of counts would only squeeze the rest.
  const start = packed.trims ? Math.max(series.points.findIndex((point) => point.role !== "excluded"), 0) : 0;
  const points = series.points.slice(start);
  if (!points.length) return [];
  const [from, to] = packed.window ?? [-Infinity, Infinity];
  const watched = points.filter((point) => ["monitored", "predicted"].includes(point.role) && point.x >= from && point.x <= to);
  const isZoomed = axis.timed && watched.length >= 8 && watched.length < ZOOMED * points.length && points.length > 90;
  const summed = points.filter((point) => Number.isFinite(point.cumulative_excess)).map(asCumulative);
  const plain = { ...series, pool: [], levels: [] };
  return [
    isZoomed && drawChart(label, { ...series, points: watched, unit: `${series.unit}, ${watched[0].time} to ${watched.at(-1).time}` }, width),
    drawChart(label, { ...series, points }, width, { low: isZoomed }),
    summed.length >= 6 && drawChart(label, {
      ...plain, points: summed, unit: `Excess added up since ${summed[0].time}`, x: { ...axis, layers: packed.cumulative },
    }, width, { low: true }),
  ].filter(Boolean);
}

function asCumulative(point) {
  const [observed, lower, upper] = ["", "_lower", "_upper"].map((end) => `cumulative_excess${end}`);
  const text = { observed: point.text[observed], limits: [point.text[lower], point.text[upper]].filter(Boolean).join(" to ") };
  return { ...point, observed: point[observed], lower: point[lower], upper: point[upper], text, note: "", isIn: () => false };
}

function valuesOf(label, series) {
  const values = html("details", {}, html("summary", {}, "The values as a table"));
  values.addEventListener("toggle", async () => {
    const { points, total } = await series();
    const rows = points.toReversed().map((point) => {
      const { observed, expected, limits } = point.text;
      return [capital(point.time), observed, capital(stateOf(point)), limits, expected, point.note];
    });
    const title = points.length < total ? `The last ${thousands(points.length)} of ${thousands(total)} values; all are in limits.csv` : label;
    const headings = ["When", "Observed", "Result", packed.words.limits, "Expected", "Note"];
    values.append(filled(tableOf(title, headings, ["time", "number", "text", "number", "number", "text"], rows), { class: "scroll values" }));
  }, { once: true });
  return values;
}

function fillCard(card, label, series) {
  card.querySelector("h3 span").after(...series.card.badges.map(badge));
  const figures = chartsOf(label, series, card.clientWidth);
  card.append(...series.card.opening.map(partOf), ...figures, ...series.card.parts.map(partOf));
  if (series.points.length) card.append(valuesOf(label, async () => series));
}

// A card that the page has already gains its values. On a phone its charts are drawn again, at the screen's width.
async function completeCard(card, label, sid) {
  card.append(valuesOf(label, () => seriesOf(sid)));
  if (!matchMedia("(max-width: 40rem)").matches || !packed.words.time) return;
  const figures = chartsOf(label, await seriesOf(sid), card.clientWidth);
  const given = card.querySelectorAll("figure[data-redrawn]");
  given[0]?.parentNode.before(html("div", { class: "on-screen" }, ...figures));
  for (const figure of given) figure.classList.add("on-paper");
}
