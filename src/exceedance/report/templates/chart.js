// Draws a series that has no figure of its own, from the layers that charts/layers.py describes.
// Text only ever enters the page as text nodes.
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const DAY = 864e5;
const MARKS = {
  value: "m-2.2,0a2.2,2.2 0 1 0 4.4,0a2.2,2.2 0 1 0-4.4,0",
  above: "m0,-5l4.5,8h-9z",
  below: "m0,5l4.5,-8h-9z",
  nondetect: "m0,4l3.5,-7h-7z",
  "left-out": "m-3,-3l6,6m0,-6l-6,6",
  provisional: "m-2.8,0a2.8,2.8 0 1 0 5.6,0a2.8,2.8 0 1 0-5.6,0",
  resample: "m-6,-6h12v12h-12z",
};

function filled(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);
const svg = (tag, ...rest) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const stateOf = (point) => (point.judged ? point.status : point.role).replace("_", " ");

function extent(values, below, above) {
  const known = values.filter(Number.isFinite);
  const low = known.reduce((a, b) => Math.min(a, b), known[0] ?? 0);
  const high = known.reduce((a, b) => Math.max(a, b), known[0] ?? 1);
  const range = high - low || Math.abs(high) || 1;
  return [low >= 0 && above > below ? Math.max(0, low - below * range) : low - below * range, high + above * range];
}

function numberTicks([low, high], most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= most);
  const first = Math.ceil(low / step);
  const places = -Math.floor(Math.log10(step) + 1e-6);
  const marks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, count) => (first + count) * step);
  return marks.map((mark) => [mark, written(mark, places)]);
}

function dateTicks([low, high], most) {
  const day = (date) => `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
  if (high - low < 70) return numberTicks([low, high], Math.min(most, high - low)).map(([x]) => [x, day(new Date(x * DAY))]);
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200].find((months) => (high - low) / 30.4 / months <= most);
  const ticks = [];
  for (let month = Math.floor((1970 + low / 365.25 - 1) * 12 / step) * step; ; month += step) {
    const x = Date.UTC(Math.floor(month / 12), month % 12) / DAY;
    if (!(x <= high)) return ticks;
    if (x >= low) ticks.push([x, `${step < 12 ? `${MONTHS[month % 12]} ` : ""}${Math.floor(month / 12)}`]);
  }
}

// The stretches of neighbouring points that pass a test, as pairs of first and last index.
function runs(points, test) {
  const found = [];
  points.forEach((point, at) => {
    if (!test(point, at)) return;
    if (found.at(-1)?.[1] === at - 1) found.at(-1)[1] = at;
    else found.push([at, at]);
  });
  return found;
}

// A `low` chart is an overview, beside another that has the detail.
function drawChart(label, { points, unit, x: axis, pool, levels }, width, { low = false } = {}) {
  const [left, right, top, bottom] = [58, width - 14, 28, low ? 150 : width < 600 ? 220 : 290];
  const across = extent([...points.map((point) => point.x), ...pool.map(([at]) => at)], 0.015, 0.015);
  const heights = [...points.flatMap((point) => [point.observed, point.lower, point.upper]), ...pool.map(([, value]) => value)];
  // A standard far above every result would flatten the chart.
  const near = levels.filter((level) => level <= 3 * extent(heights, 0, 0)[1]);
  const upward = extent([...heights, ...near], 0.06, 0.12);
  const x = (value) => +(left + ((value - across[0]) / (across[1] - across[0])) * (right - left)).toFixed(1);
  const y = (value) => +(bottom - ((value - upward[0]) / (upward[1] - upward[0])) * (bottom - top)).toFixed(1);
  const edge = (at) => (at <= 0 ? left : at >= points.length ? right : x((points[at - 1].x + points[at].x) / 2));
  const box = (first, last) => ({ x: edge(first), y: top, width: edge(last + 1) - edge(first), height: bottom - top });
  const known = (point, name) => Number.isFinite(point[name]);
  const trace = (some, name, open) => some.map((point) => `${x(point.x)},${y(known(point, name) ? point[name] : open)}`);
  const outside = points.filter((point) => point.isIn("above") || point.isIn("below"));
  const description = `${label}: ${points.length} values, ${outside.length} of them flagged. The table below lists them.`;
  const chart = svg("svg", { class: "drawn", viewBox: `0 0 ${width} ${bottom + 42}`, role: "img", "aria-label": description });
  const legend = html("p", { class: "legend" });
  const explained = new Set([""]);
  const explain = (style, meaning) => {
    if (!explained.has(meaning)) legend.append(html("span", {}, html("i", { class: `key-${style}` }), meaning));
    explained.add(meaning);
  };
  const hatch = svg("pattern", { id: `hatch-${++drawChart.count}`, width: 5, height: 5, patternUnits: "userSpaceOnUse" });
  chart.append(filled(hatch, {}, svg("path", { d: "M0,5L5,0", stroke: "#9aa5b1", "stroke-width": 0.7 })));
  const stretches = (test) => runs(points, test).map(([first, last]) => points.slice(first, last + 1));
  const paths = (style, pieces) => (pieces.length ? [svg("path", { class: style, d: pieces.join("") })] : []);
  const shapes = {
    shade: ({ style }) => runs(points, (point) => point.isIn(style)).map((run) =>
      svg("rect", { class: style, ...box(...run), ...(style === "excluded" && { fill: `url(#${hatch.id})` }) })),
    band: ({ style, columns: [lower, upper] }) => paths(style, stretches((point) => known(point, lower) || known(point, upper)).map((some) => {
      // An open side runs to the edge of the plot, but that of the mean only to the expected line.
      const side = (name, limit) => trace(some, style === "band" || known(some[0], name) ? name : "expected", limit);
      return `M${[...side(upper, upward[1]), ...side(lower, upward[0]).reverse()].join("L")}z`;
    })),
    line: ({ style, columns: [name] }) => paths(style, stretches((point) => known(point, name)).map((some) => `M${trace(some, name).join("L")}`)),
    mark: ({ style }) => paths(style, points.filter((point) => known(point, "observed") && point.isIn(style)).map(
      (point) => `M${x(point.x)},${y(point.observed)}${MARKS[style]}`)),
  };
  const draw = (layer) => {
    const drawn = shapes[layer.shape](layer);
    chart.append(...drawn);
    if (drawn.length) explain(layer.style, layer.meaning);
  };

  axis.layers.filter((layer) => layer.shape === "shade").forEach(draw);
  for (const [value, text] of numberTicks(upward, low ? 4 : 6)) {
    chart.append(svg("line", { class: "rule", x1: left, x2: right, y1: y(value), y2: y(value) }));
    chart.append(svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, text));
  }
  for (const [value, text] of (axis.dates ? dateTicks : numberTicks)(across, Math.max(3, Math.floor(width / 110)))) {
    chart.append(svg("line", { class: "axis", x1: x(value), x2: x(value), y1: bottom, y2: bottom + 5 }));
    chart.append(svg("text", { x: x(value), y: bottom + 18, "text-anchor": "middle" }, text));
  }
  chart.append(svg("line", { class: "axis", x1: left, x2: right, y1: bottom, y2: bottom }), svg("text", { y: 14 }, unit));
  chart.append(svg("text", { x: (left + right) / 2, y: bottom + 37, "text-anchor": "middle" }, axis.title));
  axis.layers.filter((layer) => layer.shape === "band").forEach(draw);
  chart.append(...paths("pooled", pool.map(([at, value]) => `M${x(at)},${y(value)}h0`)));
  chart.append(...paths("standard", near.map((level) => `M${left},${y(level)}H${right}`)));
  axis.layers.filter((layer) => ["line", "mark"].includes(layer.shape)).forEach(draw);
  if (pool.length) explain("pooled", "Upgradient wells");
  if (near.length) explain("standard", `Standard: ${near.join(" to ")}`);

  const labelled = [];
  for (const point of outside.filter((each) => !low && each.status === "above" && known(each, "observed")).sort((a, b) => b.observed - a.observed)) {
    if (labelled.length === 8 || labelled.some((other) => Math.abs(x(other.x) - x(point.x)) < 56)) continue;
    labelled.push(point);
    const place = { x: Math.min(x(point.x), width - 4 * point.text.observed.length), y: y(point.observed) - 9 };
    chart.append(svg("text", { class: "above", ...place, "text-anchor": "middle" }, point.text.observed));
  }
  const tips = svg("g", { class: "tips" });
  points.forEach(({ time, text, note }, at) => {
    const parts = [`${capital(time)}: ${text.observed || "no value"}`, text.expected && `expected ${text.expected}`,
      text.limits && `limits ${text.limits}`, stateOf(points[at]), note];
    tips.append(svg("rect", box(at, at), svg("title", {}, parts.filter(Boolean).join("; "))));
  });
  const frame = html("div", { class: "chart", tabindex: 0, role: "group", "aria-label": label }, filled(chart, {}, tips));
  return html("figure", {}, legend, frame);
}
drawChart.count = 0;
